import type { KnownBlock, RichTextElement, RichTextList } from "@slack/types";
import { channelsIn } from "../../recipe/reach.ts";
import { describeStart, nextRuns } from "../../recipe/schedule.ts";
import type { Recipe, Step, StepOf } from "../../recipe/schema.ts";
import { allSteps } from "../../recipe/steps.ts";
import { reposOf, type Team } from "../../recipe/team.ts";
import { clip, counted } from "../../recipe/words.ts";
import { isWritten } from "../../recipe/written.ts";
import { fitting, line, present, rich } from "./blocks.ts";
import { type Cost, costText, evidentCost, limitsText } from "./cost.ts";
import { briefly, inPlainWords, soleMeaning, whoIs } from "./plain-words.ts";
import { bold, italic, literal, moment, named, words } from "./text.ts";
import { writtenSummary } from "./written-summary.ts";

const STEPS_ROOM = 2400;

const TOOL_WORDS = new Map([
  ["slack.read", "reads Slack"],
  ["github.read", "reads GitHub"],
  ["github.write", "writes on GitHub"],
  ["files.read", "reads files"],
  ["files.write", "edits files"],
]);

function itemsOf({ over }: StepOf<"each">): string {
  if ("items" in over) return over.items.join(", ");
  if ("glob" in over) return `the files ${over.glob}`;
  return "input" in over ? `{{inputs.${over.input}}}` : `{{steps.${over.step}}}`;
}

function toolText(name: string, prompt: string): string {
  // "#12" is far more often an issue's number than a channel.
  const channels = name === "slack.read" ? channelsIn(prompt).filter((one) => !/^#\d+$/.test(one)) : [];
  const where = channels.length > 0 ? ` (${[...new Set(channels)].map(named).join(", ")})` : "";
  return (TOOL_WORDS.get(name) ?? `uses ${name}`) + where;
}

function detailOf(step: Step, recipe: Recipe): string {
  const who = (text: string) => whoIs(text, recipe);
  switch (step.kind) {
    case "agent":
      return (step.tools ?? []).map((name) => toolText(name, step.prompt)).join(", ");
    case "each":
      return `for each of ${who(itemsOf(step))}`;
    case "gate": {
      const retry = step.retry ? `retries up to ${counted(step.retry.times, "time")}, then ` : "";
      return `a check; failing, it ${retry}stops the run${step.onFail ? ` and tells ${who(step.onFail.to)}` : ""}`;
    }
    case "approval":
      return `needs a yes from ${step.approvers.map(who).join(", ")}${step.onFail ? `; without it, tells ${who(step.onFail.to)}` : ""}`;
    case "notify": {
      const text = soleMeaning(step.message, recipe) ?? `“${briefly(inPlainWords(step.message, recipe), 300)}”`;
      return `to ${who(step.to)}: ${text}`;
    }
    case "recipe":
      return `runs \`${step.recipe}\``;
  }
}

function stepLists(recipe: Recipe): [RichTextList[], number] {
  const rows = allSteps(recipe).map(({ step, lane }) => {
    const details = [
      briefly(detailOf(step, recipe), step.kind === "each" ? 160 : 500),
      step.when && `only if ${briefly(inPlainWords(step.when, recipe), 120)}`,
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

function placeOf(recipe: Recipe, team: Team): string {
  const repos = reposOf(recipe, team).join(", ");
  return recipe.project ? `project ${clip(recipe.project, 100)}${repos && `: ${repos}`}` : repos;
}

const labelled = (label: string, text: string, max = 250): RichTextElement[] =>
  text ? [...bold(`\n${label}  `), ...words(briefly(text, max))] : [];

interface Known {
  /** Who has turned this very version on. Next times are promised only then. */
  owner?: string;
  cost?: Cost;
}

/** When a recipe starts, what it does and what it may cost. */
export function recipeSummary(recipe: Recipe, team: Team, now: Date, known: Known = {}): KnownBlock[] {
  if (isWritten(recipe)) return writtenSummary(recipe);
  const { owner, cost = evidentCost(recipe) } = known;
  const next = nextRuns(recipe.start, now, 3).flatMap((at) => [
    ...literal(" · "),
    ...moment(at, "{date_short} {time}"),
  ]);
  const inputs = (recipe.inputs ?? []).map(({ name, default: usual }) =>
    usual ? `${name} (${whoIs(usual, recipe)})` : name,
  );
  const [steps, more] = stepLists(recipe);
  return present(
    rich(
      line(
        bold("Starts  "),
        words(briefly(inPlainWords(describeStart(recipe.start), recipe), 300)),
        next.length > 0 && [...bold(owner ? "\nNext  " : "\nWould run  "), ...next.slice(1), ...italic("  your time")],
        // A card is not drawn anew as time passes.
        next.length > 0 && owner && [...italic(", as of "), ...moment(now, "{date_short}")],
        labelled("Inputs", inputs.join(", ")),
        labelled("Repositories", placeOf(recipe, team)),
        cost && labelled("Cost", costText(recipe, cost, now)),
        labelled("Limits", limitsText(recipe, team, now, cost)),
        labelled("If it fails", `Recipebot tells ${owner ? named(owner) : whoIs("{{run.user}}", recipe)}`),
      ),
    ),
    rich(line(bold("Steps")), steps, more && line(italic(`… and ${more} more: see View as playbook.`))),
  );
}
