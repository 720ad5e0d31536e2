// What is said only of a playbook that a person wrote.

import type { Button } from "@slack/types";
import { clip } from "../../../recipe/words.ts";
import { isWritten } from "../../../recipe/written.ts";
import type { Revision, Writing } from "../../../store/records.ts";
import { MOST_DOWNLOADS } from "../../../tools/slack/message.ts";
import { button, type Message, notice } from "../../blocks/blocks.ts";
import type { Commands } from "../../intents.ts";

export const HOW_A_PLAYBOOK_CHANGES =
  "To replace its text, upload a file in this thread. Once it is saved, Run now runs it.";

export const howToWrite = ({ recipe }: Commands): Message =>
  notice(
    `To keep a text word for word as a playbook, send it to Recipebot's DM as a Markdown or text file, or paste it into the form of \`${recipe} new\`. Nothing has been kept or spent.`,
  );

/** Leads to the form, while the playbook lacks something that the form asks for. */
export const detailsButton = (thread: string, { recipe, number, validationErrors }: Revision): Button | false =>
  isWritten(recipe) &&
  validationErrors.some(({ path }) => path !== "body") &&
  button("Name and describe it", { do: "hand", thread, revision: number }, { primary: true });

interface Choice {
  writings: Writing[];
  /** The draft whose text the message may replace. */
  playbook?: { thread: string; title: string };
  isInThread: boolean;
}

export function writingOffer({ writings, playbook, isInThread }: Choice, at: { channel: string; ts: string }): Message {
  const anew = { do: "apply", ...at } as const;
  const what = writings.length > 1 ? `these ${writings.length} files` : (writings[0]?.file?.name ?? "this text");
  if (!playbook) {
    const most = writings.length > MOST_DOWNLOADS ? ` Only the first ${MOST_DOWNLOADS} are read.` : "";
    return notice(
      `Recipebot can keep ${what} word for word, as a playbook for people and agents to follow, which costs nothing. Or it can have the model draft a recipe, which can start by itself. Nothing has been done yet.${most}`,
      button(writings.length > 1 ? "Keep each as a playbook" : "Keep as a playbook", { ...anew, as: "playbook" }),
      button("Draft a recipe from it", anew),
    );
  }
  const there = { ...anew, thread: playbook.thread };
  return notice(
    `Should ${what} replace the whole text of “${clip(playbook.title, 100)}”? Nothing has been done yet.`,
    button("Replace the text", { ...there, as: "playbook" }),
    isInThread ? button("Apply as a change", there) : button("Keep as a new playbook", { ...anew, as: "playbook" }),
  );
}
