// The root message of a thread.

import type { Button } from "@slack/types";
import type { Listing } from "../../../catalog/types.ts";
import { dollars } from "../../../dollars.ts";
import type { Progress } from "../../../drafter/contract.ts";
import { progressText } from "../../../drafter/progress.ts";
import type { Team } from "../../../recipe/team.ts";
import { clip } from "../../../recipe/words.ts";
import { isWritten } from "../../../recipe/written.ts";
import type { StoredRecipe } from "../../../store/recipes.ts";
import { askerOf, type Outcome, type Revision, type Thread, type Turn } from "../../../store/records.ts";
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
} from "../../blocks/blocks.ts";
import { overwriteWarnings } from "../../blocks/changes.ts";
import type { Cost } from "../../blocks/cost.ts";
import { findingLists } from "../../blocks/findings.ts";
import { inPlainWords } from "../../blocks/plain-words.ts";
import type { Status } from "../../blocks/status.ts";
import { statusButtons, statusText } from "../../blocks/status.ts";
import { recipeSummary } from "../../blocks/summary.ts";
import { named, ping, words } from "../../blocks/text.ts";
import { resultText } from "./outcomes.ts";
import { detailsButton, HOW_A_PLAYBOOK_CHANGES } from "./written.ts";

/** What a card needs to know beside its thread and revision. */
export interface CardFacts {
  team: Team;
  now: Date;
  /** Why Recipebot cannot run it by itself, if it cannot. */
  cannotRun?: string;
  status?: Status;
  similar?: Listing;
  /** What the catalog now holds under the name that the thread saved. */
  entry?: Pick<StoredRecipe, "version" | "archived">;
  isAwaiting?: boolean;
  isNameTaken?: boolean;
  cost?: Cost;
}

export function saveButton(thread: Thread, revision: Revision): Button {
  const confirm = {
    title: "Save for the whole workspace?",
    text: "This conversation is private, but the catalog is not: everyone in the workspace, and their agents, will see this recipe.",
    yes: "Save",
  };
  return button(
    "Save",
    { do: "save", thread: thread.id, revision: revision.number, confirmed: thread.private || undefined },
    { primary: revision.validationErrors.length === 0, confirm: thread.private ? confirm : undefined },
  );
}

export const testButton = (at: { thread: string; revision: number }): Button =>
  button("Test run", { do: "test", ...at });

export const takeTheirsButton = ({ id }: Thread, { clash, number }: Revision): Button | undefined =>
  clash && button(`Use ${clash.side} for these`, { do: "take-theirs", thread: id, revision: number });

export const nameTakenWarning = ({ recipe }: Revision) =>
  paragraph(
    `⚠️ The name \`${clip(recipe.name, 70)}\` is taken. Before you save, choose another with Refine or Edit by hand.`,
  );

/** Failures that lie in the words. After any other, the same words can work once a cap resets or a setting is put right. */
const NEEDS_OTHER_WORDS = ["INVALID_INPUT", "MODEL_REFUSED", "MODEL_REPLY_TOO_LONG"];

const runInstead = (name: string): Button => button(`Run ${name}`, { do: "run-now", name });

/** What can help after a turn that made nothing. */
export function nextStepButtons({ id: thread, head }: Thread, turn: Turn, outcome: Outcome): Button[] {
  const code = outcome.kind === "failed" ? outcome.code : undefined;
  const wasAsked = turn.request.kind === "ask";
  const mayRephrase = head === 0 || (wasAsked && outcome.kind !== "unchanged");
  return present(
    outcome.kind === "refused" && outcome.servedBy !== undefined && runInstead(outcome.servedBy),
    wasAsked &&
      code &&
      !NEEDS_OTHER_WORDS.includes(code) &&
      button("Try again", { do: "retry", thread, turn: turn.number }, { primary: true }),
    mayRephrase && button("Rephrase", { do: "refine", thread, revision: head, turn: turn.number }),
    head === 0 && button("Start from a pattern", { do: "patterns", thread }),
  );
}

/** The root while there is no recipe to show: what is happening, or why nothing came of it. */
export function beforeDraft(thread: Thread, turn: Turn, state: Progress | Outcome): Message {
  const asked = turn.request.kind === "ask" && askerOf(turn).id === thread.author ? turn.request.text : thread.about;
  const opening = rich(
    line(ping(thread.author), words(asked ? " asked for a recipe:" : " started a draft.")),
    quote(asked, 1500),
  );
  const moved = context(thread.moved);
  if ("stage" in state) return message("Drafting a recipe…", opening, moved, context(`⏳ ${progressText(state)}…`));

  const again =
    turn.request.kind === "ask" && turn.request.asker ? `${named(turn.by.id)} tried it again, and was told: ` : "";
  const text = again + ("text" in state || "reason" in state ? resultText(state) : "Nothing has been drafted yet.");
  return message(text, opening, moved, paragraph(text), actions(nextStepButtons(thread, turn, state)));
}

function howItRuns({ recipe }: Revision, { cannotRun }: CardFacts): string {
  if (cannotRun) return cannotRun;
  if (isWritten(recipe)) return HOW_A_PLAYBOOK_CHANGES;
  return `Test run tries it, and sends nothing. Once it is saved, ${recipe.start.kind === "manual" ? "Run now runs it" : "Turn on lets it start by itself"}.`;
}

/** How the catalog stands to the version that the thread saved. */
function savedState({ status, saved }: Thread, { entry }: CardFacts): "current" | "replaced" | "archived" | undefined {
  if (status !== "saved" || !saved) return undefined;
  if (entry && entry.version > saved.version) return "replaced";
  return entry?.archived ? "archived" : "current";
}

function savedText(thread: Thread, { base }: Revision, facts: CardFacts): string {
  const { saved } = thread;
  switch (savedState(thread, facts)) {
    case "current":
      return `✅ Saved as version ${saved?.version}`;
    case "replaced":
      return `Version ${saved?.version}, replaced by a newer one`;
    case "archived":
      return `Version ${saved?.version}, now archived`;
  }
  if (facts.isAwaiting) return "⏳ Waiting for an approver";
  const from = saved && base?.name === saved.name ? Math.max(saved.version, base.version) : (saved ?? base)?.version;
  return from ? `Unsaved draft, from version ${from}` : "Unsaved draft";
}

export function card(thread: Thread, revision: Revision, facts: CardFacts, busy?: string): Message {
  const { recipe, number } = revision;
  const at = { thread: thread.id, revision: number };
  const title = clip(recipe.title, 150);
  if (thread.status === "discarded") {
    const text = `The draft “${title}” was discarded.`;
    return message(text, paragraph(text), context(busy), actions(button("Reopen", { do: "restore", ...at })));
  }
  const saved = savedState(thread, facts);
  const { similar, cost } = facts;
  const worded = (text: string) => inPlainWords(text, recipe);
  // That warning is the worst case for a month.
  const warnings = revision.warnings.filter(({ code }) => !cost || code !== "CRON_TOO_FREQUENT");
  const status = saved === "current" ? facts.status : undefined;
  const owner = status?.on?.version === status?.version ? status?.on?.owner : undefined;
  return message(
    `${saved ? { current: "Saved", replaced: "Replaced", archived: "Archived" }[saved] : "Draft"}: ${title}`,
    header(title),
    status && paragraph(facts.cannotRun && !status.on ? facts.cannotRun : statusText(status)),
    context(clip(recipe.name, 70), savedText(thread, revision, facts), `Revision ${number}`),
    context(thread.moved),
    paragraph(worded(recipe.description), 400),
    recipeSummary(recipe, facts.team, facts.now, { owner, cost }),
    rich(
      quote(
        [clip(revision.reasoning, 400), revision.change && `Latest change: ${revision.change}`]
          .map((text) => worded(text ?? ""))
          .filter(Boolean)
          .join("\n"),
        600,
      ),
    ),
    list("Assumptions", revision.assumptions.map(worded), 700),
    list("Questions", revision.questions.map(worded), 700),
    !saved && overwriteWarnings(revision),
    facts.isNameTaken && nameTakenWarning(revision),
    findingLists({ ...revision, warnings }, revision.questions),
    context(similar && `💡 ${similar.name} in the catalog may already do this: ${clip(similar.description, 150)}`),
    actions(similar && runInstead(similar.name)),
    context(!saved && howItRuns(revision, facts)),
    context(`Started by ${named(thread.author)}`, thread.costUsd && `Drafting cost ${dollars(thread.costUsd)}`),
    context(busy),
    actions(
      detailsButton(thread.id, revision),
      button("Refine", { do: "refine", ...at }),
      !saved && saveButton(thread, revision),
      !saved && takeTheirsButton(thread, revision),
      (!saved || status) && !isWritten(recipe) && testButton(at),
      status && statusButtons(status),
      saved === "current" && button("Download", { do: "download", ...at }),
      saved === "replaced" && button("Open the newest", { do: "show", name: recipe.name }),
      saved === "archived" && button("History", { do: "history", name: recipe.name }),
      menu([
        ["Edit by hand", { do: "hand", ...at }],
        ["View as playbook", { do: "playbook", ...at }],
        [isWritten(recipe) ? "View as Markdown" : "View as JSON", { do: "json", ...at }],
        ["Revisions", { do: "revisions", ...at }],
        !saved && ["Discard", { do: "discard", ...at }],
      ]),
    ),
  );
}
