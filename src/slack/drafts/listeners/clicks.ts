import { mayPublish } from "../../../catalog/publish.ts";
import type { Threads } from "../../../drafts/threads.ts";
import { approvalsOf } from "../../../store/approvals.ts";
import type { Request } from "../../../store/records.ts";
import { askerOf } from "../../../store/records.ts";
import { findTurn } from "../../../store/turns.ts";
import { type Message, notice } from "../../blocks/blocks.ts";
import type { DraftIntent } from "../../intents.ts";
import type { Click } from "../../requests/clicks.ts";
import { openModal, showScreen } from "../../requests/clicks.ts";
import { patternsScreen } from "../views/help.ts";
import { applyMessage } from "./apply.ts";
import { formFor } from "./open-form.ts";
import { showRevision } from "./revision-screens.ts";
import { cannotSee, type DraftListening, GONE, JUST_ASKED, NOT_IN_IT, startEdit } from "./start.ts";

const TITLES = {
  playbook: "Playbook",
  json: "Source",
  revisions: "Revisions",
  "revision-changes": "All changes",
};

/** Stores the turn that a click asks for. Resolves to what to tell the person, if the thread will not. */
async function storeTurn(
  threads: Threads,
  { by, from, body }: Click,
  thread: string,
  request: Request,
  key = `click:${body.trigger_id}`,
) {
  const result = await threads.request(thread, { key, by, from, request });
  if (result === "no-thread") return GONE;
  if (result === "duplicate" && request.kind === "decide") return notice("This request has already been decided.");
  if (result === "duplicate" && request.kind === "ask")
    return notice("This has already been tried again. See the newest answer.");
  if (result === "duplicate" && request.kind === "download") return JUST_ASKED;
  return body.view ? notice("The answer will be in the thread.") : undefined;
}

/** An approver decides and reads what was put to them, wherever the draft is. */
async function isForApprover({ db, approvers }: DraftListening, intent: DraftIntent, person: string): Promise<boolean> {
  if (intent.do === "accept" || intent.do === "decline") return true;
  if (intent.do !== "playbook" || !approvers.includes(person)) return false;
  const requests = await approvalsOf(db, intent.thread);
  const turns = await Promise.all(requests.map(({ threadId, turn }) => findTurn(db, threadId, turn)));
  return turns.some((turn) => turn?.request.kind === "save" && turn.request.revision === intent.revision);
}

export async function onDraftClick(
  drafting: DraftListening,
  click: Click,
  intent: DraftIntent,
): Promise<Message | undefined> {
  const { slack, db, threads } = drafting;
  const { key, by, from, body } = click;
  const thread = "thread" in intent && !(await isForApprover(drafting, intent, by.id)) && intent.thread;
  const seen = { channel: body.channel?.id, revision: "revision" in intent ? intent.revision : undefined };
  if (thread && (await cannotSee(slack, db, by.id, thread, seen))) return NOT_IN_IT;
  const startThread = async (request: Request, answer?: Message) =>
    (await threads.start({ key, by, from, request })) === "duplicate" ? JUST_ASKED : answer;
  switch (intent.do) {
    case "save":
      return storeTurn(threads, click, intent.thread, {
        kind: "save",
        revision: intent.revision,
        confirmed: intent.confirmed,
      });
    case "take-theirs":
    case "undo":
    case "restore":
    case "redo":
      return storeTurn(threads, click, intent.thread, { kind: intent.do, revision: intent.revision });
    case "download":
      return storeTurn(threads, click, intent.thread, { kind: "download", revision: intent.revision }, key);
    case "download-saved":
      return startThread({ kind: "download", name: intent.name }, notice("Recipebot will send you the files in a DM."));
    case "apply":
      return applyMessage(drafting, click, intent);
    case "discard":
      return storeTurn(threads, click, intent.thread, { kind: "discard" });
    case "retry": {
      const failed = await findTurn(db, intent.thread, intent.turn);
      if (failed?.request.kind !== "ask") return GONE;
      const asker = askerOf(failed);
      const again = {
        kind: "ask",
        text: failed.request.text,
        replaces: failed.request.replaces,
        sources: failed.request.sources,
        asker: asker.id === by.id ? undefined : asker,
      } as const;
      return storeTurn(threads, click, intent.thread, again, `retry:${intent.thread}:${intent.turn}`);
    }
    case "accept":
    case "decline": {
      if (!mayPublish(drafting.approvers, by.id))
        return notice("Only an approver can decide this, and you are not one now.");
      const decision = { kind: "decide", turn: intent.turn, accept: intent.do === "accept" } as const;
      return storeTurn(threads, click, intent.thread, decision, `decide:${intent.thread}:${intent.turn}`);
    }
    case "change": {
      const { do: kind, ...change } = intent;
      return startThread({ kind, ...change }, body.view && notice("Recipebot will message you the answer."));
    }
    case "edit":
      return (
        (await startEdit(drafting, { key, by, from }, intent.name)) ??
        (body.view && notice("The draft is opening in a new thread."))
      );
    case "refine":
    case "hand":
    case "pattern":
    case "describe": {
      await click.ack();
      const form = await formFor(drafting, intent, by, from);
      return form ? openModal(slack, body, form) : GONE;
    }
    case "patterns":
      return showScreen(
        slack,
        click,
        "Start from a pattern",
        async () => patternsScreen(drafting.patterns, intent.thread),
        false,
      );
    default:
      return showScreen(slack, click, TITLES[intent.do], () => showRevision(drafting, intent));
  }
}
