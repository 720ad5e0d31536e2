import cronstrue from "cronstrue";
import { EVERY_WEEK, isUneven, type ParsedCron } from "./cron.ts";
import { capitalised, listed } from "./words.ts";

export const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKS = ["first", "second", "third", "fourth", "fifth", "last"];
const MONDAY_FIRST = [1, 2, 3, 4, 5, 6, 0];

export const ordinal = (day: number): string =>
  `${day}${(day % 100 < 11 || day % 100 > 13 ? ["th", "st", "nd", "rd"][day % 10] : "") || "th"}`;

export const clockTime = (hour: number, minute: number): string =>
  [hour, minute].map((part) => String(part).padStart(2, "0")).join(":");

/** Names each of the rising numbers, and three or more in a row as "first to last". */
function spans(numbers: number[], name: (value: number) => string): string[] {
  const has = (value: number) => numbers.includes(value);
  return numbers
    .filter((value) => !has(value - 1))
    .flatMap((first) => {
      let last = first;
      while (has(last + 1)) last++;
      return last - first >= 2 ? [`${name(first)} to ${name(last)}`] : [...new Set([first, last])].map(name);
    });
}

export function weekly(masks: number[]): string {
  const days = MONDAY_FIRST.filter((day) => masks[day] === EVERY_WEEK);
  if (days.length === 7) return "every day";
  const [first, ...others] = days.filter((day) => !days.includes((day + 6) % 7));
  if (first !== undefined && others.length === 0 && days.length >= 3) {
    return `${WEEKDAYS[first]} to ${WEEKDAYS[(first + days.length - 1) % 7]}`;
  }
  return listed(days.map((day) => `${WEEKDAYS[day]}s`));
}

const nthWeekdays = (masks: number[]): string[] =>
  MONDAY_FIRST.flatMap((day) => {
    const mask = masks[day] ?? 0;
    const weeks = WEEKS.filter((_, bit) => mask & (1 << bit));
    return mask === 0 || mask === EVERY_WEEK ? [] : [`${listed(weeks)} ${WEEKDAYS[day]}`];
  });

const dates = ({ pattern, days, nearest }: ParsedCron): string[] => [
  ...spans(days, ordinal),
  ...nearest.map((day) => (day === 1 ? "first weekday" : `weekday nearest the ${ordinal(day)}`)),
  ...(pattern.lastWeekday ? ["last weekday"] : []),
  ...(pattern.lastDayOfMonth ? ["last day"] : []),
];

/** Empty for all months. */
export const monthWords = ({ months }: ParsedCron): string =>
  months.length < 12 ? listed(spans(months, (month) => MONTHS[month - 1] ?? "")) : "";

export function dayWords(cron: ParsedCron): string {
  const { starDOM, starDOW, dayOfWeek } = cron.pattern;
  const months = monthWords(cron);
  const monthly = [...(starDOM ? [] : dates(cron)), ...(starDOW ? [] : nthWeekdays(dayOfWeek))];
  const everyWeek = starDOW && !starDOM ? "" : weekly(dayOfWeek);
  return [
    monthly.length > 0 && `the ${listed(monthly)} of ${months || "each month"}`,
    everyWeek && (months ? `${everyWeek} in ${months}` : everyWeek),
  ]
    .filter(Boolean)
    .join(", and also ");
}

/** A schedule in words. Days are worded here, since cronstrue misreads or throws on some that croner runs. */
export function describeCron(cron: ParsedCron, days = dayWords(cron)): string {
  const { hours, minutes, fields } = cron;
  if (hours.length * minutes.length <= 6) {
    const times = hours.flatMap((hour) => minutes.map((minute) => clockTime(hour, minute)));
    return capitalised(`${days} at ${listed(times)}`);
  }
  // cronstrue would call */45 "every 45 minutes", which it is not.
  const [minute, hour] = [minutes, hours].map((values, index) =>
    isUneven(cron, index) || !/^(?:\*|\d+-\d+)(?:\/\d+)?$/.test(fields[index] ?? "") ? values.join(",") : fields[index],
  );
  const times = cronstrue.toString(`${minute} ${hour} * * *`, { use24HourTimeFormat: true });
  return days === "every day" ? times : capitalised(`${days}, ${times.charAt(0).toLowerCase()}${times.slice(1)}`);
}
