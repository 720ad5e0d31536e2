import { readSchedule, type Schedule } from "../../recipe/calendar.ts";
import { EVERY_WEEK, type ParsedCron } from "../../recipe/cron.ts";
import type { ScheduleStart } from "../../recipe/schema.ts";
import { zoneInItsCase, zoneName } from "../../recipe/zones.ts";
import type { Refuse } from "./refusals.ts";

const BEYOND_CRON = [
  ["every", "count days or weeks from a date"],
  ["workingDay", "count working days"],
  ["holidays", "avoid public holidays"],
] as const;

const MIN_GAP_MINUTES = 5;
const CLOCK = /^[\d*,/-]+$/;
/** The part of cron that all readers agree on: no names, no 7 for Sunday, no steps over days. */
const PORTABLE = [CLOCK, CLOCK, /^[\d,-]+$/, CLOCK, /^[0-6](?:[,-][1-6])*$/];

function portable({ fields, pattern, minutes, hours, days, months }: ParsedCron): string {
  const weekdays = pattern.dayOfWeek.flatMap((weeks, day) => (weeks ? [day] : []));
  const spelt = [minutes, hours, pattern.starDOM ? "*" : days, months, pattern.starDOW ? "*" : weekdays];
  return fields.map((field, index) => (PORTABLE[index]?.test(field) ? field : String(spelt[index]))).join(" ");
}

/** An interval's times, as one cron for all the hours that have the same minutes. */
function cronsOf({ cron, interval, times }: Schedule): string[] {
  if (!interval) return [portable(cron)];
  const hours = new Map<string, number[]>();
  for (const hour of new Set(times.map((time) => Math.floor(time / 60)))) {
    const minutes = String(times.filter((time) => Math.floor(time / 60) === hour).map((time) => time % 60));
    hours.set(minutes, [...(hours.get(minutes) ?? []), hour]);
  }
  const days = portable(cron).split(" ").slice(2);
  return Array.from(hours, ([minutes, some]) => [minutes, some, ...days].join(" "));
}

export function githubSchedule(start: ScheduleStart) {
  const schedule = readSchedule(start);
  // UTC is GitHub's default.
  const timezone = zoneName(start.timezone) === "UTC" ? undefined : zoneInItsCase(start.timezone);
  return schedule ? cronsOf(schedule).map((cron) => ({ cron, timezone })) : [];
}

function isPlain({ pattern, nearest }: ParsedCron): boolean {
  const someWeeks = pattern.dayOfWeek.some((weeks) => weeks !== 0 && weeks !== EVERY_WEEK);
  return !(someWeeks || pattern.lastDayOfMonth || pattern.lastWeekday || nearest.length > 0);
}

const isTooOften = ({ times }: Schedule): boolean =>
  times.some((time, index) => (times[index + 1] ?? (times[0] ?? 0) + 24 * 60) - time < MIN_GAP_MINUTES);

export function checkGithubSchedule(start: ScheduleStart, refuse: Refuse): void {
  const schedule = readSchedule(start);
  if (!schedule) return;
  const { cron, interval } = start;
  for (const [field, what] of BEYOND_CRON) {
    if (start[field] === undefined) continue;
    const message = `GitHub's schedules cannot ${what}, as \`${field}\` does.`;
    refuse("CALENDAR", `start.${field}`, message, "Remove it, or turn the recipe on in Slack.");
  }
  if (!isPlain(schedule.cron)) {
    const message = `GitHub has no schedule like \`${cron}\`: it lacks L, W and #.`;
    refuse("CRON", "start.cron", message, "Use fixed days of the week or month.");
  } else if (isTooOften(schedule)) {
    const message = `${interval ? "The interval" : `\`${cron}\``} has starts less than 5 minutes apart, which GitHub does not allow.`;
    refuse("TOO_OFTEN", interval ? "start.interval" : "start.cron", message, "Run it less often.");
  }
}
