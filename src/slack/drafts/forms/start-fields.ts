// The boxes that say when a recipe starts.

import { WEEKDAYS } from "../../../recipe/cron-words.ts";
import { isSlackEvent } from "../../../recipe/events.ts";
import { countryNamed, placeOf } from "../../../recipe/holidays.ts";
import { same } from "../../../recipe/json.ts";
import { describeStart } from "../../../recipe/schedule.ts";
import { type EventStart, MAX_COUNTRY, type ScheduleStart, type Start } from "../../../recipe/schema.ts";
import { clip } from "../../../recipe/words.ts";
import type { Choice, Field, Values } from "../../blocks/fields.ts";
import { picker, zonePicker } from "./pickers.ts";
import { type Plan, planOf, planSchema, timingOf, usualPlan } from "./schedule-plan.ts";

/** Where the checks report each part, so that a finding lands at its box. */
const PATHS = {
  repeat: "start.repeat",
  days: "start.days",
  time: "start.time",
  weeks: "start.every.count",
  from: "start.every.from",
  date: "start.workingDay",
  minutes: "start.interval.minutes",
  until: "start.interval.until",
  cron: "start.cron",
} satisfies Record<keyof Plan, string>;
const [ZONE, RULE, COUNTRY] = ["start.timezone", "start.holidays.rule", "start.holidays.country"];

const choicesOf = (labels: Record<string, string>): Choice[] =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

const REPEATS = choicesOf({
  weekly: "Daily or weekly",
  weeks: "Every few weeks",
  monthly: "Monthly",
  often: "Several times a day",
  minutely: "Every minute, to try it out",
  custom: "Custom",
});
const DAYS = [1, 2, 3, 4, 5, 6, 0].map((value) => ({ value, label: WEEKDAYS[value] ?? "" }));
const RULES = choicesOf({
  run: "Run as usual",
  skip: "Skip it",
  next: "Move it to the next working day",
  previous: "Move it to the working day before",
});

function datesWith(date: string): Choice[] {
  const days = Array.from({ length: 28 }, (_, at) => String(at + 1));
  const ends = choicesOf({ L: "Last day", W1: "First working day", "W-1": "Last working day" });
  const labelOf = (value: string) =>
    ({ "1W": "First weekday", LW: "Last weekday" })[value] ??
    value
      .replace(/^W-(\d+)/, "Working day $1 from the end")
      .replace(/^W(\d)/, "Working day $1")
      .replace(/^\d/, "Day $&");
  const others = [...new Set(["W2", "W3", "W4", "W5", ...days, date])].filter(
    (one) => !ends.some(({ value }) => value === one),
  );
  return [...ends, ...others.map((value) => ({ value, label: labelOf(value) }))];
}

function eventFields(start: EventStart): Field[] {
  const only = { path: PATHS.repeat, values: ["event"] };
  const channel: Field = { path: "start.channel", label: "In channel", kind: "channel", value: start.channel, only };
  const hint = "Its name, like :ticket:. Left empty, any emoji counts.";
  const emoji: Field = { path: "start.emoji", label: "Emoji", kind: "line", value: start.emoji, hint, only };
  return [
    ...(isSlackEvent(start) || start.channel ? [picker(channel, { start, steps: [] })] : []),
    ...(start.on === "slack.reaction" || start.emoji ? [emoji] : []),
    { path: "start.where", label: "Start only if", kind: "line", value: start.where, hint: CONDITION_HINT, only },
  ];
}

export const CONDITION_HINT = "A condition in plain words. Claude judges it, which costs a little each time.";

export function startFields(start: Start, timezone = "UTC"): Field[] {
  const schedule = start.kind === "schedule" ? start : undefined;
  const plan = { ...usualPlan(new Date().toISOString().slice(0, 10)), ...(schedule && planOf(schedule)) };
  const under = (...values: Plan["repeat"][]) => ({ required: true, only: { path: PATHS.repeat, values } });
  const part = (name: keyof Plan, ...when: Plan["repeat"][]) => ({
    path: PATHS[name],
    value: plan[name],
    ...under(...when),
  });
  const timed = ["weekly", "weeks", "monthly", "often"] as const;
  const event = start.kind === "event" && { value: "event", label: describeStart({ kind: "event", on: start.on }) };
  const now = schedule && plan.repeat === "custom" ? ` Now: ${describeStart(schedule)}.` : "";
  const country = { path: RULE, values: ["skip", "next", "previous"] };
  return [
    {
      path: PATHS.repeat,
      label: "When",
      kind: "choice",
      required: true,
      value: schedule ? plan.repeat : start.kind,
      choices: [...(event ? [event] : []), { value: "manual", label: "On demand" }, ...REPEATS],
    },
    ...(start.kind === "event" ? eventFields(start) : []),
    { ...part("weeks", "weeks"), label: "Every how many weeks", kind: "number" },
    { ...part("from", "weeks"), label: "Starting on", kind: "date" },
    { ...part("days", "weekly", "weeks", "often"), label: "Days", kind: "choice", many: true, choices: DAYS },
    { ...part("date", "monthly"), label: "Day of the month", kind: "choice", choices: datesWith(plan.date) },
    { ...part("time", ...timed), label: "Time", kind: "time" },
    { ...part("minutes", "often"), label: "Then every how many minutes", kind: "number" },
    { ...part("until", "often"), label: "Until", kind: "time" },
    {
      ...part("cron", "custom"),
      label: "Custom schedule",
      kind: "line",
      hint: `In cron: minute, hour, day, month, weekday. 30 9 * * 1-5 is Monday to Friday at 09:30.${now}`,
    },
    zonePicker(
      { path: ZONE, label: "Time zone", value: schedule?.timezone ?? timezone, ...under(...timed, "custom") },
      timezone,
    ),
    {
      path: RULE,
      label: "On a public holiday",
      kind: "choice",
      choices: RULES,
      value: schedule?.holidays?.rule ?? "run",
      ...under(...timed, "custom"),
    },
    {
      path: COUNTRY,
      label: "Whose holidays",
      kind: "line",
      required: true,
      value: schedule?.holidays?.country,
      hint: "A country, like Germany or US, or a region's code, like DE-BY or GB-ENG",
      only: country,
    },
  ];
}

function timingFrom(values: Values, before?: ScheduleStart) {
  const plan = planSchema.parse(
    Object.fromEntries(Object.entries(PATHS).map(([name, path]) => [name, values.get(path)])),
  );
  const was = before && { ...plan, ...planOf(before) };
  const { cron, every, workingDay, interval } = before ?? {};
  // The boxes do not show all of a custom schedule, nor how its author spelled any other.
  if (was?.repeat === "custom" && plan.repeat === "custom") return { cron: plan.cron, every, workingDay, interval };
  return was && same(timingOf(was), timingOf(plan)) ? { cron, every, workingDay, interval } : timingOf(plan);
}

/** An unknown name is cut to a code's length, so that the check calls it unknown and not too long. */
function countryFrom(values: Values): string {
  const typed = String(values.get(COUNTRY) ?? "");
  const code = typed.toUpperCase();
  return placeOf(code) ? code : (countryNamed(typed) ?? clip(code, MAX_COUNTRY));
}

/** The `start` that the boxes give. What they do not show of `before` is kept. It still has to be checked. */
export function startOf(values: Values, before: Start): object {
  const repeat = values.get(PATHS.repeat);
  if (repeat === "manual") return { kind: "manual" };
  const boxed = (name: string) => values.has(`start.${name}`) && { [name]: values.get(`start.${name}`) };
  if (repeat === "event") return { ...before, ...boxed("channel"), ...boxed("emoji"), ...boxed("where") };
  const schedule = before.kind === "schedule" ? before : undefined;
  const { cron, ...calendar } = timingFrom(values, schedule);
  const rule = values.get(RULE);
  const holidays = rule === "run" ? undefined : { ...schedule?.holidays, country: countryFrom(values), rule };
  return { kind: "schedule", cron, timezone: values.get(ZONE), ...calendar, holidays };
}
