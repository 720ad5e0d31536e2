import { EVERY_WEEK, type ParsedCron, parseCron } from "../../recipe/cron.ts";
import { zoneInItsCase, zoneName } from "../../recipe/zones.ts";
import type { Refuse } from "./refusals.ts";

interface Schedule {
  cron: string;
  timezone: string;
}

const MIN_GAP_MINUTES = 5;
const CLOCK = /^[\d*,/-]+$/;
/** The part of cron that all readers agree on: no names, no 7 for Sunday, no steps over days. */
const PORTABLE = [CLOCK, CLOCK, /^[\d,-]+$/, CLOCK, /^[0-6](?:[,-][1-6])*$/];

function portable({ fields, pattern, minutes, hours, days, months }: ParsedCron): string {
  const weekdays = pattern.dayOfWeek.flatMap((weeks, day) => (weeks ? [day] : []));
  const spelt = [minutes, hours, pattern.starDOM ? "*" : days, months, pattern.starDOW ? "*" : weekdays];
  return fields.map((field, index) => (PORTABLE[index]?.test(field) ? field : String(spelt[index]))).join(" ");
}

export function githubSchedule({ cron, timezone }: Schedule) {
  const parsed = parseCron(cron);
  // UTC is GitHub's default.
  const zone = zoneName(timezone) === "UTC" ? undefined : zoneInItsCase(timezone);
  return { cron: parsed && portable(parsed), timezone: zone };
}

function isPlain({ pattern, nearest }: ParsedCron): boolean {
  const someWeeks = pattern.dayOfWeek.some((weeks) => weeks !== 0 && weeks !== EVERY_WEEK);
  return !(someWeeks || pattern.lastDayOfMonth || pattern.lastWeekday || nearest.length > 0);
}

function isTooOften({ minutes, hours }: ParsedCron): boolean {
  const times = hours.flatMap((hour) => minutes.map((minute) => hour * 60 + minute));
  return times.some((time, index) => (times[index + 1] ?? (times[0] ?? 0) + 24 * 60) - time < MIN_GAP_MINUTES);
}

export function checkGithubSchedule({ cron }: Schedule, refuse: Refuse): void {
  const parsed = parseCron(cron);
  const no = (code: string, message: string, fix: string) => refuse(code, "start.cron", message, fix);
  if (!parsed) return;
  if (!isPlain(parsed))
    no("CRON", `GitHub has no schedule like \`${cron}\`: it lacks L, W and #.`, "Use fixed days of the week or month.");
  else if (isTooOften(parsed))
    no(
      "TOO_OFTEN",
      `\`${cron}\` has starts less than 5 minutes apart, which GitHub does not allow.`,
      "Run it less often.",
    );
}
