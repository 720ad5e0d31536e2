import { Cron } from "croner";
import { mostDaysPerMonth, type ParsedCron, parseCron } from "./cron.ts";
import { describeCron } from "./cron-words.ts";
import type { EVENTS, Start } from "./schema.ts";
import { oneLine } from "./words.ts";
import { type ClockChange, clockChanges, isTimezone } from "./zones.ts";

export { isTimezone };

const EVENT_WORDS = new Map<string, string>(
  Object.entries({
    "slack.message": "a Slack message is posted",
    "slack.reaction": "someone reacts to a Slack message",
    "slack.member_joined": "someone joins in Slack",
    "github.check_failed": "a GitHub check fails",
    "github.review_requested": "a GitHub review is requested",
    "github.issue_opened": "a GitHub issue is opened",
    "github.pull_request_opened": "a GitHub pull request is opened",
  } satisfies Record<(typeof EVENTS)[number], string>),
);

/** When a recipe starts, in words, also for a draft whose cron or event is faulty. */
export function describeStart(start: Start): string {
  if (start.kind === "manual") return "On demand";
  if (start.kind === "event") {
    const event = EVENT_WORDS.get(start.on) ?? `the unknown event “${oneLine(start.on)}” happens`;
    return `When ${event}${start.where ? `, where ${oneLine(start.where)}` : ""}`;
  }
  const cron = parseCron(start.cron);
  return `${cron ? describeCron(cron) : `Invalid schedule “${oneLine(start.cron)}”`} (${oneLine(start.timezone)})`;
}

function readSchedule(start: Start): { cron: ParsedCron; timezone: string } | undefined {
  if (start.kind !== "schedule" || !isTimezone(start.timezone)) return undefined;
  const cron = parseCron(start.cron);
  return cron && { cron, timezone: start.timezone };
}

export function nextRuns(start: Start, now: Date, count: number): Date[] {
  const schedule = readSchedule(start);
  if (!schedule) return [];
  return new Cron(schedule.cron.fields.join(" "), { timezone: schedule.timezone }).nextRuns(count, now);
}

/** The minutes of a clock change that are among the schedule's times of day. */
export const timesIn = ({ minutes }: ClockChange, cron: ParsedCron): Date[] =>
  minutes.filter((time) => cron.pattern.hour[time.getUTCHours()] && cron.pattern.minute[time.getUTCMinutes()]);

/** No calendar month in the schedule's zone has more runs. Undefined unless the start is a valid schedule. */
export function mostRunsPerMonth(start: Start, now: Date): number | undefined {
  const schedule = readSchedule(start);
  if (!schedule) return undefined;
  const { cron, timezone } = schedule;
  const perDay = cron.hours.length * cron.minutes.length;
  const runs = perDay * mostDaysPerMonth(cron);
  // A single time of day runs once when the clocks go back; any other schedule runs through both passes.
  if (runs === 0 || cron.pattern.isFixedTime) return runs;
  const repeats = clockChanges(timezone, now).filter(({ effect }) => effect === "repeats");
  return runs + Math.max(0, ...repeats.map((change) => timesIn(change, cron).length));
}
