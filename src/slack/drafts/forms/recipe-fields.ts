// The fields that every recipe has, whether it is being made from a pattern or edited by hand.
import { toName } from "../../../recipe/name.ts";
import type { Recipe, Start } from "../../../recipe/schema.ts";
import { evidentCost } from "../../blocks/cost.ts";
import type { Field, Values } from "../../blocks/fields.ts";
import { startOf } from "./start-fields.ts";

export const titleField = ({ title }: Recipe): Field => ({
  path: "title",
  label: "Title",
  kind: "line",
  value: title,
  required: true,
});

export const catalogFields = ({ name, description, triggers }: Recipe): Field[] => [
  { path: "name", label: "Name", kind: "line", value: name, required: true, hint: "What people and agents ask for" },
  { path: "description", label: "Description", kind: "text", value: description, required: true },
  {
    path: "triggers",
    label: "Triggers",
    kind: "lines",
    value: triggers,
    required: true,
    hint: "Phrases that find it in the catalog, one a line. They do not start it.",
  },
];

/** A project brings its own. */
export function repoFields({ project, repos }: Recipe): Field[] {
  const hint = "Where on GitHub it works, one a line, like acme/api";
  return project && !repos ? [] : [{ path: "repos", label: "Repositories", kind: "lines", value: repos, hint }];
}

/** Only those that are set, or could matter. */
export function limitFields(recipe: Recipe): Field[] {
  const { budget, maxConcurrent, steps } = recipe;
  const isPaid = evidentCost(recipe) !== "free";
  const limit = (path: string, label: string, value: number | undefined, matters: boolean): Field[] =>
    matters || value !== undefined ? [{ path, label, kind: "number", value }] : [];
  return [
    ...limit("budget.costUsd", "Most dollars a run", budget?.costUsd, isPaid),
    ...limit("budget.minutes", "Most minutes a run", budget?.minutes, isPaid),
    ...limit(
      "maxConcurrent",
      "Most items at a time",
      maxConcurrent,
      steps.some(({ kind }) => kind === "each"),
    ),
  ];
}

/** Through JSON, to drop what was left empty. */
export const withoutEmpty = (value: object): unknown => JSON.parse(JSON.stringify(value));

/** Turns the start's boxes into one `start`, and a name as typed into a name. */
export function asRecipeValues(boxes: Values, before: Start): Values {
  const values = new Map([...boxes].filter(([path]) => !path.startsWith("start.")));
  values.set("start", withoutEmpty(startOf(boxes, before)));
  const name = values.get("name");
  if (typeof name === "string") values.set("name", toName(name) || name);
  return values;
}
