// The answers that go into a thread, under the card.

import type { KnownBlock } from "@slack/types";
import type { Finding } from "../../recipe/checks/context.ts";
import { clip, listed } from "../../recipe/words.ts";
import type { Diff, Outcome, Revision, Thread, Turn, Version } from "../../store/records.ts";
import type { Commands } from "../intents.ts";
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
} from "./blocks.ts";
import { saveButton, wayOut } from "./card.ts";
import { diffLists, findingLists } from "./summary.ts";
import { bold, named, words } from "./text.ts";

/** A request that came through a form is nowhere in the thread yet, so its answer repeats it. */
function request({ request, by }: Turn): KnownBlock | undefined {
  if (request.kind !== "ask" || request.typed) return undefined;
  return rich(line(words(`${named(by.id)} asked:`)), quote(request.text, 1500));
}

export function revisedReply(thread: Thread, turn: Turn, revision: Revision, diff?: Diff): Message {
  const at = { thread: thread.id, revision: revision.number };
  const asked = turn.request.kind === "ask";
  const title = `Revision ${revision.number}`;
  return message(
    `${title}: ${clip([...(diff?.changes ?? []), ...(diff?.removals ?? [])].join("; ") || revision.recipe.title, 300)}`,
    request(turn),
    context(title, asked ? `Asked for by ${named(revision.by)}` : `${revision.cause}  ·  ${named(revision.by)}`),
    (asked || turn.request.kind === "redo") && paragraph(revision.change ?? revision.reasoning, 500),
    diff ? diffLists(diff) : paragraph("The draft is on the card at the top of this thread."),
    asked && list("Questions", revision.questions, 700),
    findingLists(revision),
    actions(
      button("Refine", { do: "refine", ...at }),
      saveButton(thread, revision),
      revision.parent !== undefined && button("Undo", { do: "undo", ...at }),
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
      wayOut(turn, outcome, hasDraft),
      byHand && button("Edit by hand", { do: "hand", thread: thread.id, revision: thread.head }),
    ),
  );
}

interface Saving extends Version {
  revision: Revision;
  by: string;
  approver?: string;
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
  const renamed = revision.base && revision.base.name !== name && revision.base.name;
  const unattended = revision.recipe.start.kind !== "manual";
  return message(
    text,
    rich(line(bold("✅ "), words(`${text} Saving does not start it. To run it:`)), {
      type: "rich_text_list",
      style: "bullet",
      elements: [
        `Tell an agent that is connected to Recipebot: “Load the ${name} recipe with get_recipe and follow it.”`,
        refusal
          ? `Download gives it as an Agent Skill, to commit to a repository as \`.claude/skills/${name}/\`. It cannot run on GitHub Actions: ${clip(`${refusal.message} ${refusal.fix}`, 500)}`
          : `To have GitHub Actions run it${unattended ? " by itself" : ""}: Download, unzip at the root of a repository, and commit \`.github/\` to its default branch.`,
      ].map((step) => ({ type: "rich_text_section", elements: words(step) })),
    }),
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
