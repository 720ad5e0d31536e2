// Reads what a request points at, before the model is paid, and keeps it with the thread.

import { MAX_MATERIAL, MAX_MATERIAL_PIECES, type Material } from "../../../drafter/contract.ts";
import { type ClaimedTurn, changeThread } from "../../../drafts/claimed-turn.ts";
import { toStore } from "../../../drafts/threads.ts";
import { clip } from "../../../recipe/words.ts";
import type { Slack } from "../../slack.ts";
import { moveToDm } from "./root.ts";
import { createSourceReader } from "./sources.ts";

/** A request of fewer words, such as "automate this", says too little without what it points at. */
const WORDS_TO_STAND_ALONE = 8;

interface Gathered {
  /** Each finishes "Not read:". */
  unread: string[];
  /** The kinds of credential that were taken out of the request and its material. */
  redacted: string[];
  /** Whether so little is left that the model should not be asked. */
  isPointless: boolean;
}

/** As much of the pieces as the model is shown, the first ones first. */
function fit(pieces: Material[], unread: string[]): Material[] {
  let room = MAX_MATERIAL;
  return pieces.flatMap(({ from, text }, index) => {
    const kept = room > 1 && index < MAX_MATERIAL_PIECES ? clip(text, room) : "";
    room -= kept.length;
    if (kept !== text)
      unread.push(`${kept && "the rest of "}${from}: the limit is ${MAX_MATERIAL.toLocaleString("en")} characters`);
    return kept ? { from, text: kept } : [];
  });
}

/** Doing it twice, as after a crash or for Try again, adds nothing twice. */
export async function gatherMaterial(slack: Slack, claimed: ClaimedTurn): Promise<Gathered> {
  const { request } = claimed.turn;
  if (request.kind !== "ask")
    return { unread: [], redacted: (request.kind === "write" && request.redacted) || [], isPointless: false };
  const { sources = [], redacted = [], text } = request;
  if (sources.length === 0) return { unread: [], redacted, isPointless: false };

  const reader = createSourceReader(slack, claimed);
  if (!claimed.thread.root && (await reader.needsDm(sources)))
    await moveToDm(claimed, claimed.thread.author, "it draws on a message from a private conversation");
  // Credentials go before the cut, which could make one unrecognisable.
  const { value, found } = toStore(await reader.read(sources));
  const { pieces, unread } = value;
  const isNew = (old: Material) => !pieces.some((piece) => clip(piece.text, old.text.length) === old.text);
  await changeThread(claimed, { material: fit([...pieces, ...(claimed.thread.material ?? []).filter(isNew)], unread) });
  return {
    unread,
    redacted: [...new Set([...redacted, ...found])],
    isPointless: pieces.length === 0 && unread.length > 0 && text.split(/\s+/).length < WORDS_TO_STAND_ALONE,
  };
}
