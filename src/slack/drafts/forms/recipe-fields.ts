// The fields that every recipe has, whether it is being made from a pattern or edited by hand.
import { toName } from "../../../recipe/name.ts";
import type { Recipe, Start } from "../../../recipe/schema.ts";
import type { Field, Values } from "../../blocks/form.ts";

type Head = Partial<Omit<Recipe, "steps">>;

export const nameFields = ({ name, title, description, triggers }: Head): Field[] => [
  { path: "name", label: "Name", kind: "line", value: name, required: true, hint: "What people and agents ask for" },
  { path: "title", label: "Title", kind: "line", value: title, required: true },
  { path: "description", label: "Description", kind: "text", value: description, required: true },
  {
    path: "triggers",
    label: "Triggers",
    kind: "lines",
    value: triggers,
    required: true,
    hint: "Phrases that find it in the catalog, one a line",
  },
];

export function runFields({ start, budget, maxConcurrent }: Head, timezone = "UTC"): Field[] {
  const schedule = start?.kind === "schedule" ? start : undefined;
  const otherwise = start?.kind === "event" ? `it starts on ${start.on}` : "it runs on demand";
  return [
    {
      path: "start.cron",
      label: "Schedule",
      kind: "line",
      value: schedule?.cron,
      hint: `Minute, hour, day, month, weekday: 30 9 * * 1-5 is Monday to Friday at 09:30. Left empty, ${otherwise}.`,
    },
    { path: "start.timezone", label: "Time zone", kind: "line", value: schedule?.timezone ?? timezone, required: true },
    { path: "budget.costUsd", label: "Most dollars a run", kind: "number", value: budget?.costUsd },
    { path: "budget.minutes", label: "Most minutes a run", kind: "number", value: budget?.minutes },
    { path: "maxConcurrent", label: "Most items at a time", kind: "number", value: maxConcurrent },
  ];
}

/** Turns the two schedule boxes into one `start`, and a name as typed into a name. */
export function asRecipeValues(boxes: Values, before?: Start): Values {
  const values = new Map(boxes);
  const [cron, timezone, name] = ["start.cron", "start.timezone", "name"].map((path) => values.get(path));
  values.delete("start.cron");
  values.delete("start.timezone");
  const unscheduled = before?.kind === "event" ? before : { kind: "manual" };
  values.set("start", cron === undefined ? unscheduled : { kind: "schedule", cron, timezone });
  if (typeof name === "string") values.set("name", toName(name) || name);
  return values;
}
