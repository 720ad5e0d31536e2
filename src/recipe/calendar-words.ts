import { type Schedule, workingWeek } from "./calendar.ts";
import { EVERY_WEEK } from "./cron.ts";
import { clockTime, dayWords, describeCron, monthWords, ordinal, weekly } from "./cron-words.ts";
import { capitalised, counted } from "./words.ts";

const MOVES = { skip: "except", next: "moved to the next working day", previous: "moved to the working day before" };

const dateWords = (date: string) => new Date(date).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });

function workingDayWords(schedule: Schedule, nth: number): string {
  const fromEnd = nth === -1 ? "last" : `${ordinal(-nth)} last`;
  const week = workingWeek(schedule);
  const masks = [0, 1, 2, 3, 4, 5, 6].map((day) => (week.includes(day) ? EVERY_WEEK : 0));
  const unusual = String(week) === "1,2,3,4,5" ? "" : ` (counting ${weekly(masks)})`;
  return `the ${nth > 0 ? ordinal(nth) : fromEnd} working day${unusual} of ${monthWords(schedule.cron) || "each month"}`;
}

function intervalWords([first = 0]: number[], { minutes, until }: NonNullable<Schedule["interval"]>): string {
  const gap = minutes % 60 > 0 ? counted(minutes, "minute") : counted(minutes / 60, "hour");
  return `every ${gap.replace(/^1 /, "")} from ${clockTime(Math.floor(first / 60), first % 60)} until ${until}`;
}

function holidayWords({ holidays, place, workingDay }: Schedule): string | undefined {
  if (!holidays || !place) return undefined;
  if (workingDay) return `not counting public holidays in ${place.name}`;
  return `${MOVES[holidays.rule]} on ${holidays.weekends ? "weekends and " : ""}public holidays in ${place.name}`;
}

export function describeSchedule(schedule: Schedule): string {
  const { cron, every, workingDay, interval, times } = schedule;
  const cronDays = workingDay ? workingDayWords(schedule, workingDay) : dayWords(cron);
  const nth = every && every.count > 1 ? `every ${ordinal(every.count)} ${every.unit} ` : "";
  const turn = every && `${nth}from ${dateWords(every.from)}`;
  const leads = turn && nth && every.unit === "day" && cronDays === "every day";
  const days = leads ? turn : cronDays;
  const when = interval ? capitalised(`${days}, ${intervalWords(times, interval)}`) : describeCron(cron, days);
  return [when, !leads && turn, holidayWords(schedule)].filter(Boolean).join(", ");
}
