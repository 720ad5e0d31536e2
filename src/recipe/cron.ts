import { CronPattern } from "croner";

export const CRON_FIELDS = [
  { name: "minute", takes: "0-59" },
  { name: "hour", takes: "0-23" },
  { name: "day of the month", takes: "1-31, L for the last day, or 15W for the weekday nearest the 15th" },
  { name: "month", takes: "1-12 or JAN-DEC" },
  { name: "weekday", takes: "0-7 or SUN-SAT, 1#1 for the first Monday, or 5L for the last Friday" },
] as const;

/** Croner keeps a bit for each of a weekday's five places in a month, and a sixth for "last". */
const LAST_WEEK = 32;
export const EVERY_WEEK = 63;

export interface ParsedCron {
  fields: string[];
  pattern: CronPattern;
  minutes: number[];
  hours: number[];
  /** From 1, as are `nearest` (the days with a `W`) and `months`. */
  days: number[];
  nearest: number[];
  months: number[];
}

export const splitCron = (cron: string): string[] => cron.trim().split(/\s+/);

const chosen = (flags: number[], first: number) => flags.flatMap((flag, index) => (flag ? [index + first] : []));

/** Five fields only: croner would also take seconds, years, nicknames, a date and `+`, which other runners do not. */
export function parseCron(cron: string): ParsedCron | undefined {
  const fields = splitCron(cron);
  if (fields.length !== 5 || /[^\dA-Za-z*?,/#\s-]/.test(cron)) return undefined;
  try {
    const pattern = new CronPattern(fields.join(" "));
    return {
      fields,
      pattern,
      minutes: chosen(pattern.minute, 0),
      hours: chosen(pattern.hour, 0),
      days: chosen(pattern.day, 1),
      nearest: chosen(pattern.nearestWeekdays, 1),
      months: chosen(pattern.month, 1),
    };
  } catch {
    return undefined;
  }
}

export const lengthsOf = (month: number): number[] =>
  month === 2 ? [28, 29] : [[4, 6, 9, 11].includes(month) ? 30 : 31];

function daysInMonth({ pattern, nearest }: ParsedCron, length: number, firstWeekday: number): number {
  const byDate = !pattern.starDOM || pattern.starDOW;
  // A `W` day may land on one that is counted already, so this can be high but never low.
  let count = nearest.filter((day) => day <= length).length + Number(pattern.lastWeekday);
  for (let day = 1; day <= length; day++) {
    const week = (1 << Math.floor((day - 1) / 7)) | (day + 7 > length ? LAST_WEEK : 0);
    const onWeekday = !pattern.starDOW && (pattern.dayOfWeek[(firstWeekday + day - 1) % 7] ?? 0) & week;
    const onDate = byDate && (pattern.day[day - 1] || (pattern.lastDayOfMonth && day === length));
    if (onWeekday || onDate) count++;
  }
  return Math.min(count, length);
}

/** The most days of any month on which it fires; 0 when it never does. A month is its length and first weekday. */
export const mostDaysPerMonth = (cron: ParsedCron): number =>
  Math.max(
    0,
    ...[...new Set(cron.months.flatMap(lengthsOf))].flatMap((length) =>
      [0, 1, 2, 3, 4, 5, 6].map((weekday) => daysInMonth(cron, length, weekday)),
    ),
  );

// Months differ in length, so no step divides their days.
const SPANS = [
  { whole: "0-59", size: 60 },
  { whole: "0-23", size: 24 },
  { whole: "1-31", size: 1 },
  { whole: "1-12", size: 12 },
  { whole: "0-6", size: 7 },
];

/** Whether a field steps by a number that does not divide its span, so that the last gap is shorter. */
export function isUneven({ fields }: ParsedCron, index: number): boolean {
  const [range, step = "1"] = fields[index]?.split("/") ?? [];
  const span = SPANS[index];
  return span !== undefined && (range === "*" || range === span.whole) && span.size % Number(step) > 0;
}
