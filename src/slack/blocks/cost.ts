import { dollars } from "../../dollars.ts";
import { mostRunsPerMonth } from "../../recipe/schedule.ts";
import type { Recipe } from "../../recipe/schema.ts";
import { calledBy } from "../../recipe/steps.ts";
import type { Team } from "../../recipe/team.ts";
import { counted } from "../../recipe/words.ts";
import { needsModel } from "../../runs/pin.ts";
import type { Run } from "../../store/run-records.ts";

/** What is known of a run's cost beyond its cap: that it needs no model, or what one came to. */
export type Cost = "free" | Pick<Run, "kind" | "costUsd">;

/** As far as the recipe alone can tell: one that it calls may need a model. */
export const evidentCost = (recipe: Recipe): Cost | undefined =>
  calledBy(recipe).length > 0 || needsModel({ recipe, called: [] }) ? undefined : "free";

export function costText({ start }: Recipe, cost: Cost, now: Date): string {
  if (cost === "free") return "Free to run";
  const runs = mostRunsPerMonth(start, now);
  const month = runs ? `, which makes about ${dollars(cost.costUsd * runs)} in a month of ${counted(runs, "run")}` : "";
  return `${cost.kind === "test" ? "A test run" : "A run"} cost ${dollars(cost.costUsd)}${month}`;
}

/** The worst case for a month is shown only until something better is known. */
export function limitsText({ budget, maxConcurrent, start }: Recipe, team: Team, now: Date, cost?: Cost): string {
  const usd = budget?.costUsd ?? team.runs.defaultUsd;
  const runs = !cost && mostRunsPerMonth(start, now);
  return [
    cost !== "free" &&
      `${dollars(usd)} a run${budget?.costUsd ? "" : " (the default)"}${runs ? `, at most ${dollars(usd * runs)} a month` : ""}`,
    budget?.minutes && counted(budget.minutes, "minute"),
    maxConcurrent && `${maxConcurrent} at a time`,
  ]
    .filter(Boolean)
    .join(" · ");
}
