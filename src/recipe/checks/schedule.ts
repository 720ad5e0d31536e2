import { dollars } from "../../dollars.ts";
import { DAY_MS } from "../../durations.ts";
import { daysWithRuns, hasCalendar, readSchedule, type Schedule } from "../calendar.ts";
import { CRON_FIELDS, isUneven, lengthsOf, mostDaysPerMonth, type ParsedCron, parseCron, splitCron } from "../cron.ts";
import { clockTime } from "../cron-words.ts";
import { mostRunsPerMonth, nextRuns, timesIn } from "../schedule.ts";
import { counted, quoted } from "../words.ts";
import { clockChanges, isTimezone, zoneName } from "../zones.ts";
import { checkCalendarFields, checkWorkingDay } from "./calendar.ts";
import type { Report, Subject } from "./subject.ts";

const AT = ["start", "cron"];
const MAX_QUIET_RUNS_A_DAY = 48;
const INTERVAL = "For even gaps, give the day's first run as the time, and repeat it with an `interval`.";
/** By the field of the cron. */
const EVEN_GAPS = [INTERVAL, INTERVAL, "For even gaps, count the days from a date with `every`."];

function reportInvalid(text: string, report: Report): void {
  const fields = splitCron(text);
  const alone = (index: number) => fields.map((field, at) => (at === index ? field : "*")).join(" ");
  const faulty = fields.length === 5 && CRON_FIELDS.find((_, index) => !parseCron(alone(index)));
  if (faulty) {
    const fix = `It takes ${faulty.takes}; also *, lists, rising ranges, and steps of * or of a range.`;
    report("CRON_INVALID", AT, `The ${faulty.name} in the cron ${quoted(text)} is not valid.`, fix);
  } else {
    const fix = "Write minute, hour, day of the month, month and weekday: “0 9 * * 1” is Mondays at 09:00.";
    report("CRON_INVALID", AT, `${quoted(text)} is not a cron of five fields.`, fix);
  }
}

function checkDays(cron: ParsedCron, report: Report): void {
  const { pattern, fields, months } = cron;
  if (!pattern.starDOM && !pattern.starDOW) {
    const message = "Both the day of the month and the weekday are set, so it runs whenever either one matches.";
    report("CRON_DAY_OR_WEEKDAY", AT, message, "Set one of them to *. The first Monday of a month is the weekday 1#1.");
  }
  for (const [index, { name }] of CRON_FIELDS.entries()) {
    if (!isUneven(cron, index)) continue;
    const message = `The ${name} ${quoted(fields[index] ?? "")} starts counting afresh each time round, so the gaps between runs are uneven.`;
    report(
      "CRON_UNEVEN_STEP",
      AT,
      message,
      EVEN_GAPS[index] ?? "Use a step that divides evenly, or list the values that you mean.",
    );
  }
  const shortest = Math.min(...months.flatMap(lengthsOf));
  // A range such as 25-31 still runs in every month, so only where an entry starts counts.
  const late = fields[2]
    ?.split(",")
    .map((entry) => Number.parseInt(entry, 10))
    .find((day) => day > shortest);
  if (late && !pattern.lastDayOfMonth) {
    report(
      "CRON_SKIPS_MONTHS",
      AT,
      `The run on day ${late} is skipped in a month that is shorter.`,
      "Use L for the last day of the month, or a day up to 28.",
    );
  }
}

function checkClock(schedule: Schedule, { now, report }: Subject): void {
  const { cron, timezone, times } = schedule;
  // A schedule that runs round the clock loses nothing when an hour comes or goes.
  if (new Set(times.map((time) => Math.floor(time / 60))).size === 24 || cron.fields[1]?.startsWith("*")) return;
  for (const change of clockChanges(timezone, now)) {
    const [time] = timesIn(change, schedule);
    if (!time) continue;
    const midnight = time.getTime() - (time.getTime() % DAY_MS);
    if (daysWithRuns(schedule, midnight).next().value !== midnight) continue;
    const [day, clock] = [time.toISOString().slice(0, 10), clockTime(time.getUTCHours(), time.getUTCMinutes())];
    const risk = change.effect === "skips" ? "be late or left out" : "happen twice";
    const message = `On ${day} the clock change in ${timezone} ${change.effect} ${clock}, so that run may ${risk}.`;
    report("CRON_CLOCK_CHANGE", AT, message, "Choose a time that the change does not touch, such as 05:00.");
    return;
  }
}

export function checkSchedule(subject: Subject): void {
  const { recipe, team, now, report } = subject;
  const { start } = recipe;
  if (start.kind !== "schedule") return;
  const hasZone = isTimezone(start.timezone);
  if (!hasZone) {
    const meant = start.timezone.includes("/") && zoneName(start.timezone);
    const fix = meant
      ? `Write it as ${meant}.`
      : "Use a name like Europe/Berlin, America/New_York or UTC, not an abbreviation or an offset.";
    report("TIMEZONE_INVALID", ["start", "timezone"], `${quoted(start.timezone)} is not an IANA time zone.`, fix);
  }
  const cron = parseCron(start.cron);
  if (!cron) {
    reportInvalid(start.cron, report);
    return;
  }
  if (mostDaysPerMonth(cron) === 0) {
    const message = `The cron ${quoted(start.cron)} never fires, since its months have no such day.`;
    report("CRON_NEVER_FIRES", AT, message, "Choose a day that exists, or L for the last day of the month.");
    return;
  }
  checkDays(cron, report);
  checkCalendarFields(start, cron, report);
  const schedule = readSchedule(start);
  if (!hasZone || !schedule) return;
  if (hasCalendar(start) && nextRuns(start, now, 1).length === 0) {
    const message = "No day fits all that the schedule asks for, so it never runs.";
    report("CRON_NEVER_FIRES", ["start"], message, "Change its days, the date that it counts from, or its holidays.");
    return;
  }
  checkWorkingDay(schedule, subject);
  checkClock(schedule, subject);
  const perDay = schedule.times.length;
  if (perDay > MAX_QUIET_RUNS_A_DAY) {
    const most = (mostRunsPerMonth(start, now) ?? 0) * (recipe.budget?.costUsd ?? team.runs.defaultUsd);
    const message = `It runs ${counted(perDay, "time")} a day, which could cost up to ${dollars(most)} a month.`;
    report("CRON_TOO_FREQUENT", AT, message, "Run it less often or only in working hours, or start on an event.");
  }
}
