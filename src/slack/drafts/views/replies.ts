// The answers that go into a thread, under the card.

import type { KnownBlock } from "@slack/types";
import type { Finding } from "../../../recipe/checks/context.ts";
import { findingText } from "../../../recipe/checks/findings.ts";
import { linesOf } from "../../../recipe/diff.ts";
import { clip, listed } from "../../../recipe/words.ts";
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
import { findingLists } from "../../blocks/summary.ts";
import { bold, named, words } from "../../blocks/text.ts";
import type { Commands } from "../../intents.ts";
import { nextStepButtons, saveButton, takeTheirsButton } from "./card.ts";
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
  before?: Revision,
): Message {
  const at = { thread: thread.id, revision: revision.number };
  const asked = turn.request.kind === "ask";
  const title = `Revision ${revision.number}`;
  const hasMore = [before, revision.clash].some((other) => other && isCut(other.recipe, revision.recipe));
  return message(
    `${title}: ${clip((diff && linesOf(diff).join("; ")) || revision.recipe.title, 300)}`,
    request(turn),
    context(title, asked ? `Asked for by ${named(revision.by)}` : `${revision.cause}  ·  ${named(revision.by)}`),
    (asked || turn.request.kind === "redo") && paragraph(revision.change ?? revision.reasoning, 500),
    diff ? briefLists(diff) : paragraph("The draft is on the card at the top of this thread."),
    overwriteWarnings(revision),
    list("Taken off the card, since these may no longer hold", dropped, 700),
    asked && list("Questions", revision.questions, 700),
    findingLists(revision),
    actions(
      button("Refine", { do: "refine", ...at }),
      saveButton(thread, revision),
      takeTheirsButton(thread, revision),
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

interface Saving extends Version {
  revision: Revision;
  by: string;
  approver?: string;
  formerName?: string;
  /** Why it cannot run on GitHub Actions, if it cannot. */
  refusals: Finding[];
}

export function savedReply(
  thread: Thread,
  { name, version, revision, ...saving }: Saving,
  commands: Commands,
): Message {
  const text = `Saved \`${name}\` as version ${version}.`;
  const [refusal] = saving.refusals;
  const renamed = saving.formerName;
  const unattended = revision.recipe.start.kind !== "manual";
  return message(
    text,
    rich(line(bold("✅ "), words(`${text} Saving does not start it. To run it:`)), {
      type: "rich_text_list",
      style: "bullet",
      elements: [
        `Tell an agent that is connected to Recipebot: “Load the ${name} recipe with get_recipe and follow it.”`,
        refusal
          ? `Download gives it as an Agent Skill, to commit to a repository as \`.claude/skills/${name}/\`. It cannot run on GitHub Actions: ${clip(findingText(refusal), 500)}`
          : `To have GitHub Actions run it${unattended ? " by itself" : ""}: Download, unzip at the root of a repository, and commit \`.github/\` to its default branch.`,
      ].map((step) => ({ type: "rich_text_section", elements: words(step) })),
    }),
    version > 1 && paragraph(exportedCopyNote("download this version and commit it")),
    context(
      `Saved by ${named(saving.by)}`,
      saving.approver && `Approved by ${named(saving.approver)}`,
      `${commands.recipe} show ${name}`,
      renamed && `${renamed} is still in the catalog; archive it from ${commands.recipe} history ${renamed}`,
    ),
    actions(button("Download", { do: "download", thread: thread.id, revision: revision.number })),
  );
}

export const credentialNotice = (kinds: string[]): Message =>
  notice(
    `Your message held ${listed(kinds)}. Recipebot took it out before storing the request or showing it to the model. Delete it from Slack if it is still there, and replace the credential.`,
  );
