import type { KnownBlock, RichTextList } from "@slack/types";
import { dollars } from "../../dollars.ts";
import type { Findings } from "../../recipe/checks/context.ts";
import { findingText } from "../../recipe/checks/findings.ts";
import { describeStart, mostRunsPerMonth, nextRuns } from "../../recipe/schedule.ts";
import type { Recipe, Step, StepOf } from "../../recipe/schema.ts";
import { allSteps } from "../../recipe/steps.ts";
import type { Team } from "../../recipe/team.ts";
import { clip, counted } from "../../recipe/words.ts";
import { fitting, line, list, present, rich } from "./blocks.ts";
import { bold, italic, literal, moment, named, words } from "./text.ts";

const STEPS_ROOM = 2400;

function itemsOf({ over }: StepOf<"each">): string {
  if ("items" in over) return over.items.join(", ");
  if ("glob" in over) return `the files ${over.glob}`;
  return "input" in over ? `the input ${over.input}` : `what ${over.step} found`;
}

const recipient = (to: string): string => (to === "{{run.user}}" ? "whoever runs it" : named(to));

function detailOf(step: Step): string {
  const using = (tools?: string[]) => (tools?.length ? `uses ${tools.join(", ")}` : "");
  switch (step.kind) {
    case "agent":
      return using(step.tools);
    case "each":
      return `for each of ${itemsOf(step)}`;
    case "gate": {
      const retry = step.retry ? `retries up to ${counted(step.retry.times, "time")}, then ` : "";
      return `a check; failing, it ${retry}stops the run${step.onFail ? ` and tells ${recipient(step.onFail.to)}` : ""}`;
    }
    case "approval":
      return `needs a yes from ${step.approvers.map(named).join(", ")}${step.onFail ? `; without it, tells ${recipient(step.onFail.to)}` : ""}`;
    case "notify":
      return `to ${recipient(step.to)}`;
    case "recipe":
      return `runs \`${step.recipe}\``;
  }
}

function stepLists(recipe: Recipe): [RichTextList[], number] {
  const rows = allSteps(recipe).map(({ step, lane }) => {
    const details = [
      clip(detailOf(step), step.kind === "each" ? 160 : 500),
      step.when && `only if ${clip(step.when, 120)}`,
    ].filter(Boolean);
    return { lane, text: [clip(step.title, 120), details.join("; ")].filter(Boolean).join(" — ") || step.id };
  });
  const [shown, more] = fitting(rows, STEPS_ROOM, (row) => row.text.length);
  const lists: RichTextList[] = [];
  let numbered = 0;
  for (const { lane, text } of shown) {
    const indent = lane ? 1 : 0;
    const start: RichTextList = { type: "rich_text_list", style: lane ? "bullet" : "ordered", indent, elements: [] };
    if (lists.at(-1)?.indent !== indent) lists.push(lane ? start : Object.assign(start, { offset: numbered }));
    lists.at(-1)?.elements.push(...present(line(words(text))));
    if (!lane) numbered += 1;
  }
  return [lists, more];
}

function limitsOf({ budget, maxConcurrent, start, project }: Recipe, team: Team, now: Date): string {
  const usd = budget?.costUsd ?? team.runs.defaultUsd;
  const runs = mostRunsPerMonth(start, now);
  return [
    `${dollars(usd)} a run${budget?.costUsd ? "" : " (the default)"}${runs ? `, at most ${dollars(usd * runs)} a month` : ""}`,
    budget?.minutes && counted(budget.minutes, "minute"),
    maxConcurrent && `${maxConcurrent} at a time`,
    project && `project ${clip(project, 100)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** When a recipe starts, what it does and what it may cost. Its next times are promised only if this version is on. */
export function recipeSummary(recipe: Recipe, team: Team, now: Date, isOn = false): KnownBlock[] {
  const next = nextRuns(recipe.start, now, 3).flatMap((at) => [
    ...literal(" · "),
    ...moment(at, "{date_short} {time}"),
  ]);
  const inputs = recipe.inputs?.map((input) => (input.default ? `${input.name} (${input.default})` : input.name));
  const [steps, more] = stepLists(recipe);
  return present(
    rich(
      line(
        bold("Starts  "),
        words(clip(describeStart(recipe.start), 300)),
        next.length > 0 && [...bold(isOn ? "\nNext  " : "\nWould run  "), ...next.slice(1), ...italic("  your time")],
        // A card is not drawn anew as time passes.
        next.length > 0 && isOn && [...italic(", as of "), ...moment(now, "{date_short}")],
        inputs?.length && [...bold("\nInputs  "), ...words(clip(inputs.join(", "), 250))],
        bold("\nLimits  "),
        words(limitsOf(recipe, team, now)),
      ),
    ),
    rich(line(bold("Steps")), steps, more && line(italic(`… and ${more} more: see View as playbook.`))),
  );
}

export const findingLists = ({ validationErrors, warnings }: Findings): KnownBlock[] =>
  present(
    list("⛔ Errors to fix before saving", validationErrors.map(findingText), 1200),
    list("⚠️ Warnings", warnings.map(findingText), 1000),
  );
