// What is said about a turn, beside the change to the card.

import type { TeamCatalog } from "../../../catalog/check-context.ts";
import type { ClaimedTurn } from "../../../drafts/claimed-turn.ts";
import type { Activation } from "../../../store/activations.ts";
import { listActivations } from "../../../store/activations.ts";
import type { Outcome, Revision, Version } from "../../../store/records.ts";
import type { Db } from "../../../store/tables.ts";
import { findRevision } from "../../../store/threads.ts";
import type { Toolbox } from "../../../tools/toolbox.ts";
import type { Message } from "../../blocks/blocks.ts";
import { actions, button, message, notice, paragraph } from "../../blocks/blocks.ts";
import { statusButtons, statusLine } from "../../blocks/status.ts";
import { named } from "../../blocks/text.ts";
import { findStatus } from "../../find-status.ts";
import type { Commands } from "../../intents.ts";
import { postOnce } from "../../send/post.ts";
import { tell } from "../../send/tell.ts";
import type { Slack } from "../../slack.ts";
import type { Asked } from "../views/approval.ts";
import { decisionReply, endingText } from "../views/approval.ts";
import { saveButton } from "../views/card.ts";
import { redoButton, resultText } from "../views/outcomes.ts";
import { plainReply, revisedReply, savedReply } from "../views/replies.ts";
import { askApprovers, findAsked } from "./approvals.ts";
import { cannotRun } from "./cannot-run.ts";
import { isNameTaken } from "./card-facts.ts";
import { downloadNewest } from "./download.ts";
import { isQuiet, placementOf } from "./placement.ts";
import { threadOrDm } from "./root.ts";

export interface Announcing extends TeamCatalog {
  slack: Slack;
  commands: Commands;
  toolbox: Toolbox;
}

async function readRevision({ db, thread }: ClaimedTurn, number: number): Promise<Revision> {
  const found = await findRevision(db, thread.id, number);
  if (!found) throw new Error(`Revision ${number} is missing`);
  return found;
}

const runningAnOlder = async (db: Db, { name, version }: Version): Promise<Activation[]> =>
  (await listActivations(db)).filter((on) => (on.name === name ? on.version < version : on.calls.includes(name)));

async function changedReply(
  db: Db,
  { name, action }: Extract<Outcome, { kind: "changed" }>,
  result: string,
): Promise<Message> {
  const status = await findStatus(db, name);
  const history = button("History", { do: "history", name });
  if (!status) return notice(result, history);
  const buttons =
    action === "turn-on"
      ? statusButtons(status)
      : [history, button("Download", { do: "download-saved", name }), ...statusButtons(status)];
  return message(result, paragraph(result), statusLine(status), actions(buttons));
}

/** `asked` is the request for approval that the turn decided, if it did. */
async function replyTo(known: Announcing, claimed: ClaimedTurn, outcome: Outcome, asked?: Asked): Promise<Message> {
  const { db, thread, turn } = claimed;
  const { commands } = known;
  const result = resultText(outcome).replaceAll("`/recipe ", `\`${commands.recipe} `);
  if (asked && outcome.kind !== "saved" && outcome.kind !== "changed") return notice(result);
  switch (outcome.kind) {
    case "revised": {
      const before = await findRevision(db, thread.id, outcome.revision - 1);
      const revision = await readRevision(claimed, outcome.revision);
      const facts = { before, isNameTaken: await isNameTaken(known.catalog, db, thread, revision) };
      return revisedReply(thread, turn, outcome, revision, facts);
    }
    case "unchanged":
    case "refused":
    case "failed":
      return thread.channel || (isQuiet(thread) && turn.request.kind !== "write")
        ? plainReply(thread, turn, outcome)
        : notice(outcome.text);
    case "chatter":
      return notice(isQuiet(thread) ? outcome.text : `${outcome.text} (The draft is unchanged.)`);
    case "blocked":
      return notice(result, redoButton(turn, outcome));
    case "unconfirmed": {
      const text = "Nothing is saved yet. This conversation is private, and the whole workspace will see the recipe.";
      return notice(text, saveButton(thread, await readRevision(claimed, outcome.revision)));
    }
    case "too-late":
      return notice(`This request had already ended, so nothing was done. ${endingText(outcome.ending)}`);
    case "saved": {
      const revision = await readRevision(claimed, outcome.revision);
      const people = { by: (asked ?? turn).by.id, approver: asked && turn.by.id };
      return savedReply(
        thread,
        {
          ...outcome,
          ...people,
          revision,
          cannotRun: cannotRun(known, revision.recipe),
          stillOn: await runningAnOlder(db, outcome),
        },
        commands,
      );
    }
    case "changed":
      return changedReply(db, outcome, result);
    default:
      return notice(`${named(turn.by.id)} ${outcome.kind} this draft.`);
  }
}

export async function announce(known: Announcing, claimed: ClaimedTurn, outcome: Outcome): Promise<void> {
  const { slack, team } = known;
  const { db, thread, turn } = claimed;
  const { request } = turn;
  const { reply } = placementOf(claimed, outcome);
  if (!reply) return;
  const name = `turn:${thread.id}:${turn.number}:${thread.moves ?? 0}`;
  if (outcome.kind === "awaiting") return askApprovers(slack, team, claimed, name, { ...turn, outcome });
  if (outcome.kind === "download" && request.kind === "download") {
    const recipeName = request.name ?? (await readRevision(claimed, request.revision ?? 0)).recipe.name;
    return downloadNewest(slack, known, claimed, name, recipeName);
  }
  if (reply === "private") return tell(slack, turn.by.id, turn.from, await replyTo(known, claimed, outcome));

  const asked =
    request.kind === "decide" ? await findAsked(db, { threadId: thread.id, turn: request.turn }) : undefined;
  const details = await replyTo(known, claimed, outcome, asked);
  const destination = await threadOrDm(slack, thread, (asked ?? turn).by.id);
  await postOnce(slack, claimed, name, destination, asked ? decisionReply(asked, turn, details) : details);
}
