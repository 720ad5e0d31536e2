// What a schedule's optional fields do to its cron. A day is its midnight, held in the UTC fields of a time.

import { Cron } from "croner";
import { DAY_MS } from "../durations.ts";
import { type ParsedCron, parseCron } from "./cron.ts";
import { type Place, placeOf, weekendIn } from "./holidays.ts";
import { calendarSchema, type ScheduleStart } from "./schema.ts";

export interface Schedule extends Omit<ScheduleStart, "cron"> {
  cron: ParsedCron;
  place?: Place;
  /** Minutes after midnight, rising. */
  times: number[];
}

/** Long enough for a leap day to meet most things. Holidays take time to work out, year by year. */
const YEARS_AHEAD = 12;

export const hasCalendar = ({ every, workingDay, interval, holidays }: Omit<ScheduleStart, "cron">): boolean =>
  [every, workingDay, interval, holidays].some((field) => field !== undefined);

export const minutesOf = (clock: string): number => Number(clock.slice(0, 2)) * 60 + Number(clock.slice(3));

export const timesOf = ({ hours, minutes }: ParsedCron): number[] =>
  hours.flatMap((hour) => minutes.map((minute) => hour * 60 + minute));

function withInterval([first = 0, ...others]: number[], { minutes, until }: NonNullable<Schedule["interval"]>) {
  const length = others.length > 0 ? 0 : Math.floor((minutesOf(until) - first) / minutes) + 1;
  return length < 2 ? [] : Array.from({ length }, (_, index) => first + index * minutes);
}

/** Undefined if the cron or a calendar field is faulty, as a draft's may be. The zone is not looked at. */
export function readSchedule(start: ScheduleStart): Schedule | undefined {
  const cron = parseCron(start.cron);
  if (!cron || !calendarSchema.safeParse(start).success) return undefined;
  const place = start.holidays && placeOf(start.holidays.country);
  const times = start.interval ? withInterval(timesOf(cron), start.interval) : timesOf(cron);
  const clashes = start.workingDay !== undefined && !cron.pattern.starDOM;
  return (start.holidays && !place) || times.length === 0 || clashes ? undefined : { ...start, cron, place, times };
}

/** The weekdays that `workingDay` counts: the cron's, or else all but the weekend. */
export const workingWeek = ({ cron: { pattern }, place }: Schedule): number[] =>
  [0, 1, 2, 3, 4, 5, 6].filter((day) => (pattern.starDOW ? !weekendIn(place).includes(day) : pattern.dayOfWeek[day]));

const weekdayOf = (day: number) => new Date(day).getUTCDay();

export function workingDaysAround(schedule: Schedule, day: number): number[] {
  const [date, week] = [new Date(day), workingWeek(schedule)];
  const first = day - (date.getUTCDate() - 1) * DAY_MS;
  return Array.from({ length: 31 }, (_, index) => first + index * DAY_MS).filter(
    (one) =>
      new Date(one).getUTCMonth() === date.getUTCMonth() &&
      week.includes(weekdayOf(one)) &&
      !schedule.place?.isHoliday(one),
  );
}

/** Whether a day has a run before any is skipped or moved. */
function plannedDays(schedule: Schedule): (day: number) => boolean {
  const { cron, every, workingDay } = schedule;
  const days = new Cron(["0", "0", ...cron.fields.slice(2)].join(" "), { utcOffset: 0 });
  const isItsTurn = (day: number) => {
    if (!every) return true;
    const passed = Math.floor((day - Date.parse(every.from)) / (every.unit === "week" ? 7 * DAY_MS : DAY_MS));
    return passed >= 0 && passed % every.count === 0;
  };
  const isTheWorkingDay = (day: number) =>
    !workingDay || workingDaysAround(schedule, day).at(workingDay > 0 ? workingDay - 1 : workingDay) === day;
  return (day) => isItsTurn(day) && days.match(new Date(day)) && isTheWorkingDay(day);
}

function runningDays(schedule: Schedule): (day: number) => boolean {
  const { holidays, place, workingDay } = schedule;
  const isPlanned = plannedDays(schedule);
  // Counting working days has left the holidays out already.
  if (!holidays || !place || workingDay) return isPlanned;
  const isFree = (day: number) => place.weekend.includes(weekdayOf(day)) || place.isHoliday(day);
  const isAvoided = holidays.weekends ? isFree : place.isHoliday;
  const back = holidays.rule === "next" ? -DAY_MS : DAY_MS;
  return (day) => {
    if (isPlanned(day) && !isAvoided(day)) return true;
    if (holidays.rule === "skip" || isFree(day)) return false;
    for (let free = day + back; isFree(free); free += back) if (isAvoided(free) && isPlanned(free)) return true;
    return false;
  };
}

/** The days with a run, from this one on, for as long as the next is within `YEARS_AHEAD`. */
export function* daysWithRuns(schedule: Schedule, from: number): Generator<number> {
  const hasRun = runningDays(schedule);
  // A first run may be moved to before `every.from`, but no stretch of free days lasts a month.
  let day = Math.max(from, schedule.every ? Date.parse(schedule.every.from) - 31 * DAY_MS : from);
  for (let last = day; day - last < YEARS_AHEAD * 366 * DAY_MS; day += DAY_MS) {
    if (!hasRun(day)) continue;
    last = day;
    yield day;
  }
}

/** The most days with a run in any month of the two years from the first. */
export function mostDaysAhead(schedule: Schedule, from: number): number {
  const counts = new Map<number, number>();
  let first: number | undefined;
  for (const day of daysWithRuns(schedule, from)) {
    const month = new Date(day).getUTCFullYear() * 12 + new Date(day).getUTCMonth();
    first ??= month;
    if (month > first + 24) break;
    counts.set(month, (counts.get(month) ?? 0) + 1);
  }
  return Math.max(0, ...counts.values());
}
