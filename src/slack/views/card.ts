// The root message of a thread.

import type { Button } from "@slack/types";
import type { Listing } from "../../catalog/entry.ts";
import { canRetry } from "../../drafter/can-retry.ts";
import type { Progress } from "../../drafter/contract.ts";
import { progressText } from "../../drafter/progress.ts";
import type { Finding } from "../../recipe/checks/context.ts";
import { dollars } from "../../recipe/money.ts";
import type { Team } from "../../recipe/team.ts";
import { clip } from "../../recipe/words.ts";
import type { Outcome, Revision, Thread, Turn } from "../../store/records.ts";
import {
  actions,
  button,
  context,
  header,
  line,
  list,
  type Message,
  menu,
  message,
  paragraph,
  present,
  quote,
  rich,
} from "./blocks.ts";
import { findingLists, recipeSummary } from "./summary.ts";
import { named, ping, words } from "./text.ts";

/** What a card needs to know beside its thread and revision. */
export interface Surroundings {
  team: Team;
  now: Date;
  /** Why it cannot run on GitHub Actions, if it cannot. */
  refusals: Finding[];
  similar?: Listing;
}

export function saveButton(thread: Thread, revision: Revision): Button {
  const confirm = {
    title: "Save for the whole workspace?",
    text: "This conversation is private, but the catalog is not: everyone in the workspace, and their agents, will see this recipe.",
    yes: "Save",
  };
  return button(
    "Save",
    { do: "save", thread: thread.id, revision: revision.number },
    { primary: revision.validationErrors.length === 0, confirm: thread.private ? confirm : undefined },
  );
}

/** What can help after a turn that made nothing. */
export function wayOut(turn: Turn, outcome: Outcome, hasDraft: boolean): Button[] {
  const thread = turn.threadId;
  const retry = outcome.kind === "failed" && turn.request.kind === "ask" && canRetry(outcome.code);
  return present(
    retry && button("Try again", { do: "retry", thread, turn: turn.number }, { primary: true }),
    !hasDraft && button("Start from a pattern", { do: "patterns", thread }),
  );
}

/** The root while there is no recipe to show: what is happening, or why nothing came of it. */
export function beforeDraft(thread: Thread, turn: Turn, state: Progress | Outcome): Message {
  const asked = turn.request.kind === "ask" ? turn.request.text : thread.about;
  const opening = rich(
    line(ping(thread.author), words(asked ? " asked for a recipe:" : " started a draft.")),
    quote(asked, 1500),
  );
  const moved = context(thread.moved);
  if ("stage" in state) return message("Drafting a recipe…", opening, moved, context(`⏳ ${progressText(state)}…`));

  const text = "text" in state ? state.text : "Nothing has been drafted yet.";
  const rephrase = button("Rephrase", { do: "refine", thread: thread.id, revision: 0 });
  const needsNoModel = state.kind === "failed" && state.code === "API_KEY_MISSING";
  return message(text, opening, moved, paragraph(text), actions(wayOut(turn, state, false), !needsNoModel && rephrase));
}

function howItRuns({ recipe }: Revision, refusals: Finding[]): string {
  const [refusal] = refusals;
  if (refusal)
    return `Once saved, an agent runs it when asked. It cannot run on GitHub Actions: ${clip(refusal.message, 250)}`;
  const how = recipe.start.kind === "manual" ? "from" : "by itself on";
  return `Once saved, an agent runs it when asked, or it runs ${how} GitHub Actions after you commit its workflow.`;
}

function standing({ saved, awaiting, status }: Thread, { number, base }: Revision): string {
  if (status === "saved" && saved) return `✅ Saved as version ${saved.version}`;
  if (awaiting === number) return "⏳ Waiting for an approver";
  const from = saved ?? base;
  return from ? `Unsaved draft, from version ${from.version}` : "Unsaved draft";
}

export function card(thread: Thread, revision: Revision, around: Surroundings, busy?: string): Message {
  const { recipe, number } = revision;
  const at = { thread: thread.id, revision: number };
  const title = clip(recipe.title, 150);
  if (thread.status === "discarded") {
    const text = `The draft “${title}” was discarded.`;
    return message(text, paragraph(text), context(busy), actions(button("Reopen", { do: "restore", ...at })));
  }
  const saved = thread.status === "saved";

  const { similar } = around;
  return message(
    `${saved ? "Saved" : "Draft"}: ${title}`,
    header(title),
    context(clip(recipe.name, 70), standing(thread, revision), `Revision ${number}`),
    context(thread.moved),
    paragraph(recipe.description, 400),
    recipeSummary(recipe, around.team, around.now),
    rich(
      quote(
        [clip(revision.reasoning, 400), revision.change && `Latest change: ${revision.change}`]
          .filter(Boolean)
          .join("\n"),
        600,
      ),
    ),
    list("Assumptions", revision.assumptions, 700),
    list("Questions", revision.questions, 700),
    findingLists(revision),
    context(similar && `💡 ${similar.name} in the catalog may already do this: ${clip(similar.description, 150)}`),
    context(!saved && howItRuns(revision, around.refusals)),
    context(`Started by ${named(thread.author)}`, thread.costUsd && `Drafting cost ${dollars(thread.costUsd)}`),
    context(busy),
    actions(
      button("Refine", { do: "refine", ...at }),
      saved ? button("Download", { do: "download", ...at }) : saveButton(thread, revision),
      menu([
        ["Edit by hand", { do: "hand", ...at }],
        ["View as playbook", { do: "playbook", ...at }],
        ["View as JSON", { do: "json", ...at }],
        ["Revisions", { do: "revisions", ...at }],
        !saved && ["Discard", { do: "discard", ...at }],
      ]),
    ),
  );
}
