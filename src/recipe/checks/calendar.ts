import { minutesOf, type Schedule, timesOf, workingDaysAround } from "../calendar.ts";
import type { ParsedCron } from "../cron.ts";
import { clockTime } from "../cron-words.ts";
import { placeOf, regionsOf } from "../holidays.ts";
import { calendarSchema, type ScheduleStart } from "../schema.ts";
import { choices, counted, quoted } from "../words.ts";
import type { Report, Subject } from "./subject.ts";

function checkCountry(code: string, report: Report): void {
  if (placeOf(code)) return;
  const [country = ""] = code.toUpperCase().split("-");
  const regions = placeOf(country) ? [...regionsOf(country).keys()].map((region) => `${country}-${region}`) : undefined;
  const fix = regions
    ? `Use ${choices([country, ...regions])}.`
    : "Use a country's two-letter code, like US, or a region's, like DE-BY or GB-ENG.";
  report(
    "HOLIDAYS_UNKNOWN",
    ["start", "holidays", "country"],
    `No public holidays are known for ${quoted(code)}.`,
    fix,
  );
}

function checkInterval({ minutes, until }: NonNullable<ScheduleStart["interval"]>, cron: ParsedCron, report: Report) {
  const [first = 0, second] = timesOf(cron);
  if (second !== undefined) {
    const message = "A schedule that repeats at an interval needs one time of day to start from, and this has several.";
    report("INTERVAL_INVALID", ["start", "cron"], message, "Give only the time of the day's first run.");
  } else if (first + minutes > minutesOf(until)) {
    const message = `Starting at ${clockTime(Math.floor(first / 60), first % 60)}, there is no time to repeat after ${counted(minutes, "minute")} by ${until}.`;
    const fix = "End later on the same day, or repeat sooner. An interval cannot pass midnight.";
    report("INTERVAL_INVALID", ["start", "interval", "until"], message, fix);
  }
}

/** Reports whatever but its shape keeps `readSchedule` from reading a schedule with a valid cron. */
export function checkCalendarFields(start: ScheduleStart, cron: ParsedCron, report: Report): void {
  if (!calendarSchema.safeParse(start).success) return;
  if (start.holidays) checkCountry(start.holidays.country, report);
  if (start.interval) checkInterval(start.interval, cron, report);
  if (start.workingDay && !cron.pattern.starDOM) {
    const message = "It names both a working day of the month and a date in the month.";
    report("WORKING_DAY_INVALID", ["start", "workingDay"], message, "Keep one. For any date, the cron's day is *.");
  }
}

export function checkWorkingDay(schedule: Schedule, { now, report }: Subject): void {
  const nth = Math.abs(schedule.workingDay ?? 0);
  if (nth === 0) return;
  const short = Array.from(
    { length: 12 },
    (_, ahead) => new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + ahead)),
  )
    .filter((month) => schedule.cron.months.includes(month.getUTCMonth() + 1))
    .find((month) => workingDaysAround(schedule, month.getTime()).length < nth);
  if (!short) return;
  const name = short.toLocaleDateString("en-GB", { month: "long", year: "numeric", timeZone: "UTC" });
  const message = `${name} has fewer than ${counted(nth, "working day")}, so it gets no run.`;
  report("CRON_SKIPS_MONTHS", ["start", "workingDay"], message, "Count from the nearer end of the month.");
}
