// Outcomes in words.

import type { Button } from "@slack/types";
import { refusalText } from "../../../catalog/refusal-text.ts";
import type { DraftRefusal, Outcome, Turn } from "../../../store/records.ts";
import { button } from "../../blocks/blocks.ts";

function draftRefusalText(reason: DraftRefusal): string {
  switch (reason.why) {
    case "no-draft":
      return "There is no draft to edit yet. Describe one, or start from a pattern.";
    case "nothing-earlier":
      return "There is nothing earlier to go back to.";
    case "nothing-newer":
      return "This draft already builds on the newest version. Save it from the card.";
    case "not-an-editor":
      return "Only someone who wrote or refined this draft can discard it. Ask one of them in the thread.";
    case "discarded":
      return "This draft was discarded, so nothing was saved. Reopen it first.";
    case "already-waiting":
      return "This is already waiting for an approver.";
    case "no-revision":
      return `There is no revision ${reason.revision}. Pick one from Revisions in the card's menu.`;
    case "moved-on":
      return `The draft has moved on since revision ${reason.revision}. To go back, use Revisions in the card's menu.`;
    case "old-revision":
      return `Nothing was saved: that was revision ${reason.revision}, and the draft is now at revision ${reason.head}. Read the card at the top of the thread, and save from there.`;
    case "closed":
      return `This draft is already ${reason.status}.`;
    case "already-saved":
      return `Revision ${reason.revision} is already saved, as \`${reason.name}\` version ${reason.version}.`;
  }
}

export function redoButton(
  { threadId, request }: Turn,
  outcome: Extract<Outcome, { kind: "blocked" }>,
): Button | false {
  const isBehind = "reason" in outcome ? outcome.reason.why === "behind" : outcome.redo !== undefined;
  if (!isBehind || request.kind !== "save") return false;
  const intent = { do: "redo", thread: threadId, revision: request.revision } as const;
  return button("Redo my edits on top of it", intent, { primary: true });
}

export const exportedCopyNote = (remedy: string): string =>
  `A copy that was downloaded or exported earlier goes on running as it was, until you ${remedy}.`;

/** What came of a change to the catalog, or of a request for one. */
export function resultText(outcome: Outcome): string {
  switch (outcome.kind) {
    case "saved":
      return `\`${outcome.name}\` is saved as version ${outcome.version}.`;
    case "changed":
      return {
        archive: `\`${outcome.name}\` is archived: it does not run, and agents no longer see it. Its history is kept. ${exportedCopyNote("delete it from its repository")}`,
        "turn-on": `\`${outcome.name}\` is turned on, at version ${outcome.version}.`,
        unarchive: `\`${outcome.name}\` is back in the catalog.`,
        restore: `\`${outcome.name}\` is restored, as version ${outcome.version}. ${exportedCopyNote("download this one and commit it")}`,
      }[outcome.action];
    case "blocked":
      if ("text" in outcome) return outcome.text;
      return "action" in outcome.reason ? refusalText(outcome.reason) : draftRefusalText(outcome.reason);
    default:
      return "text" in outcome ? outcome.text : "The catalog is unchanged.";
  }
}
