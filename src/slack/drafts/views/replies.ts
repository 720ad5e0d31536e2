// The answers that go into a thread, under the card.

import type { KnownBlock } from "@slack/types";
import { linesOf } from "../../../recipe/diff.ts";
import { listed } from "../../../recipe/words.ts";
import { isWritten } from "../../../recipe/written.ts";
import type { Activation } from "../../../store/activations.ts";
import { askerOf, type Outcome, type Revision, type Thread, type Turn, type Version } from "../../../store/records.ts";
import {
  actions,
  button,
  context,
  line,
  list,
  type Message,
  message,
  notice,
  paragraph,
  quote,
  rich,
} from "../../blocks/blocks.ts";
import { briefLists, isCut, overwriteWarnings } from "../../blocks/changes.ts";
import { findingLists } from "../../blocks/findings.ts";
import { briefly, inPlainWords, withMentions } from "../../blocks/plain-words.ts";
import { turnOffButton, turnOnButton } from "../../blocks/status.ts";
import { bold, named, words } from "../../blocks/text.ts";
import type { Commands } from "../../intents.ts";
import { nameTakenWarning, nextStepButtons, saveButton, takeTheirsButton, testButton } from "./card.ts";
import { exportedCopyNote } from "./outcomes.ts";

/** A request that came through a form is nowhere in the thread yet, so its answer repeats it. */
function request(turn: Turn): KnownBlock | undefined {
  const { request, by } = turn;
  if (request.kind !== "ask" || request.typed) return undefined;
  const again = request.asker ? `, and ${named(by.id)} tried it again` : "";
  return rich(line(words(`${named(askerOf(turn).id)} asked${again}:`)), quote(request.text, 1500));
}

export function revisedReply(
  thread: Thread,
  turn: Turn,
  { diff, dropped = [] }: Extract<Outcome, { kind: "revised" }>,
  revision: Revision,
  { before, isNameTaken }: { before?: Revision; isNameTaken?: boolean },
): Message {
  const at = { thread: thread.id, revision: revision.number };
  const asked = turn.request.kind === "ask";
  const title = `Revision ${revision.number}`;
  const hasMore = [before, revision.clash].some((other) => other && isCut(other.recipe, revision.recipe));
  return message(
    `${title}: ${briefly(inPlainWords((diff && linesOf(diff).join("; ")) || revision.recipe.title, revision.recipe), 300)}`,
    request(turn),
    context(title, asked ? `Asked for by ${named(revision.by)}` : `${revision.cause}  ·  ${named(revision.by)}`),
    (asked || turn.request.kind === "redo") &&
      paragraph(inPlainWords(revision.change ?? revision.reasoning, revision.recipe), 500),
    diff ? briefLists(diff, revision.recipe) : paragraph("The draft is on the card at the top of this thread."),
    overwriteWarnings(revision),
    isNameTaken && nameTakenWarning(revision),
    list("Taken off the card, since these may no longer hold", dropped, 700),
    asked && list("Questions", revision.questions.map(withMentions), 700),
    findingLists(revision, revision.questions),
    actions(
      button("Refine", { do: "refine", ...at }),
      saveButton(thread, revision),
      takeTheirsButton(thread, revision),
      !isWritten(revision.recipe) && testButton(at),
      revision.parent !== undefined && button("Undo", { do: "undo", ...at }),
      hasMore && button("All changes", { do: "revision-changes", ...at }),
    ),
  );
}

/** The answer to a turn that left the draft as it was. */
export function plainReply(thread: Thread, turn: Turn, outcome: Outcome & { text: string }): Message {
  const hasDraft = thread.head > 0;
  const text = outcome.text.trim() || "That changes nothing.";
  const byHand = outcome.kind === "failed" && outcome.code === "API_KEY_MISSING" && hasDraft;
  return message(
    text,
    request(turn),
    paragraph(text),
    context(hasDraft && `Nothing changed: the draft is still at revision ${thread.head}.`),
    actions(
      nextStepButtons(thread, turn, outcome),
      byHand && button("Edit by hand", { do: "hand", thread: thread.id, revision: thread.head }),
    ),
  );
}

const MOST_CALLERS = 10;

interface Saving extends Version {
  revision: Revision;
  by: string;
  approver?: string;
  formerName?: string;
  cannotRun?: string;
  /** The recipes that are on with an earlier version of this one: itself, and those that call it. */
  stillOn: Activation[];
}

export function savedReply(
  thread: Thread,
  { name, version, revision, ...saving }: Saving,
  commands: Commands,
): Message {
  const text = `Saved \`${name}\` as version ${version}.`;
  const { formerName: renamed, cannotRun, stillOn } = saving;
  const { kind } = revision.recipe.start;
  const itself = stillOn.find((on) => on.name === name);
  const callers = stillOn.filter((on) => on !== itself);
  const next = itself
    ? `Version ${itself.version} is still what runs. ${kind === "manual" ? "This one does not start by itself, so turn that off if you no longer want it." : "Turn on shows what differs, and switches to this one."}`
    : `Saving does not start it: press ${kind === "manual" ? "Run now" : "Turn on"}.`;
  return message(
    text,
    rich(line(bold("✅ "), words(`${text} ${cannotRun && !itself ? cannotRun : next}`))),
    callers.length > 0 &&
      paragraph(
        `${listed(callers.map((on) => `\`${on.name}\``))} still ${callers.length > 1 ? "run" : "runs"} the old version, until turned on again.`,
      ),
    context(
      `An agent that is connected to Recipebot can follow it too: “Load the ${name} recipe with get_recipe and follow it.”`,
    ),
    version > 1 && context(exportedCopyNote("download this version and commit it")),
    context(
      `Saved by ${named(saving.by)}`,
      saving.approver && `Approved by ${named(saving.approver)}`,
      `${commands.recipe} show ${name}`,
      renamed && `${renamed} is still in the catalog; archive it from ${commands.recipe} history ${renamed}`,
    ),
    actions(
      !cannotRun && kind !== "manual" && turnOnButton(name),
      itself && kind === "manual" && turnOffButton(name),
      !cannotRun && kind !== "event" && button("Run now", { do: "run-now", name }),
      callers.slice(0, MOST_CALLERS).map((on) => turnOnButton(on.name, `Turn on ${on.name}`)),
      button("Download", { do: "download", thread: thread.id, revision: revision.number }),
    ),
  );
}

export const credentialNotice = (kinds: string[]): Message =>
  notice(
    `Your message held ${listed(kinds)}. Recipebot took it out before storing the request or showing it to the model. Delete it from Slack if it is still there, and replace the credential.`,
  );
