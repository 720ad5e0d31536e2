import { Cron } from "croner";
import { daysWithRuns, hasCalendar, mostDaysAhead, readSchedule, type Schedule } from "./calendar.ts";
import { describeSchedule } from "./calendar-words.ts";
import { mostDaysPerMonth } from "./cron.ts";
import { bareEmoji } from "./emoji.ts";
import { isSlackEvent, sendersOf } from "./events.ts";
import { CHANNEL_ID } from "./recipients.ts";
import type { EVENTS, EventStart, Start } from "./schema.ts";
import { listed, oneLine } from "./words.ts";
import { type ClockChange, clockChanges, dayIn, instantsOn, isTimezone } from "./zones.ts";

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
    "github.pull_request_merged": "a GitHub pull request is merged",
    "github.release_published": "a GitHub release is published",
  } satisfies Record<(typeof EVENTS)[number], string>),
);

/** Nothing for members alone, which goes without saying. */
function describeSenders(start: EventStart): string {
  const guests = isSlackEvent(start) ? ["guests", "other organisations"] : ["people without write access"];
  const others = sendersOf(start).includes("apps") ? ["apps"] : [];
  if (sendersOf(start).includes("guests")) others.push(...guests);
  if (others.length === 0) return "";
  return ` (${sendersOf(start).includes("members") ? "also" : "only"} from ${listed(others)})`;
}

function describeEvent(start: EventStart): string {
  const { on, channel, emoji, where } = start;
  const place = channel && (CHANNEL_ID.test(channel) ? `<#${channel}>` : oneLine(channel));
  const event = EVENT_WORDS.get(on) ?? `the unknown event “${oneLine(on)}” happens`;
  return [
    on === "slack.member_joined" && place
      ? `When someone joins ${place}`
      : `When ${event}${place ? ` in ${place}` : ""}`,
    emoji && ` with :${oneLine(bareEmoji(emoji))}:`,
    describeSenders(start),
    where && `, where ${oneLine(where)}`,
  ].join("");
}

/** When a recipe starts, in words, also for a draft whose cron or event is faulty. */
export function describeStart(start: Start): string {
  if (start.kind === "manual") return "On demand";
  if (start.kind === "event") return describeEvent(start);
  const schedule = readSchedule(start);
  return `${schedule ? describeSchedule(schedule) : `Invalid schedule “${oneLine(start.cron)}”`} (${oneLine(start.timezone)})`;
}

const scheduleOf = (start: Start): Schedule | undefined =>
  start.kind === "schedule" && isTimezone(start.timezone) ? readSchedule(start) : undefined;

/** The first times that are strictly after `now`. None unless the start is a valid schedule. */
export function nextRuns(start: Start, now: Date, count: number): Date[] {
  const schedule = scheduleOf(start);
  if (!schedule) return [];
  const { cron, timezone, times } = schedule;
  if (!hasCalendar(schedule)) return new Cron(cron.fields.join(" "), { timezone }).nextRuns(count, now);
  const found: number[] = [];
  for (const day of daysWithRuns(schedule, dayIn(timezone, now))) {
    const after = found.at(-1) ?? now.getTime();
    found.push(...instantsOn(timezone, day, times).filter((at) => at > after));
    if (found.length >= count) break;
  }
  return found.slice(0, count).map((at) => new Date(at));
}

/** The minutes of a clock change that are among the schedule's times of day. */
export const timesIn = ({ minutes }: ClockChange, { times }: Schedule): Date[] =>
  minutes.filter((time) => times.includes(time.getUTCHours() * 60 + time.getUTCMinutes()));

/**
 * No calendar month in the schedule's zone has more runs; with calendar fields, none in the coming two years.
 * Undefined unless the start is a valid schedule.
 */
export function mostRunsPerMonth(start: Start, now: Date): number | undefined {
  const schedule = scheduleOf(start);
  if (!schedule) return undefined;
  const { cron, timezone, times } = schedule;
  const days = hasCalendar(schedule) ? mostDaysAhead(schedule, dayIn(timezone, now)) : mostDaysPerMonth(cron);
  const runs = times.length * days;
  // A single time of day runs once when the clocks go back; any other schedule runs through both passes.
  if (runs === 0 || times.length === 1) return runs;
  const repeats = clockChanges(timezone, now).filter(({ effect }) => effect === "repeats");
  return runs + Math.max(0, ...repeats.map((change) => timesIn(change, schedule).length));
}
