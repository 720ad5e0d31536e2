import Holidays from "date-holidays";
import fc from "fast-check";
import { expect, it } from "vitest";
import { diffRecipes } from "../../src/recipe/diff.ts";
import { mergeRecipes } from "../../src/recipe/merge.ts";
import { renderPlaybook } from "../../src/recipe/playbook.ts";
import { describeStart, mostRunsPerMonth, nextRuns } from "../../src/recipe/schedule.ts";
import { digestWith, now, set } from "./fixtures.ts";

const at = (cron, fields, timezone = "UTC") => ({ kind: "schedule", cron, timezone, ...fields }) as const;
const every = (count, unit, from = "2027-01-05") => ({ every: { count, unit, from } });
const holidays = (country, rule = "skip", weekends?) => ({ holidays: { country, rule, weekends } });

it.each([
  ["0 9 * * 2", every(2, "week"), "Tuesdays at 09:00, every 2nd week from 5 January 2027", "01-05 01-19 02-02", 3],
  ["0 9 * * *", every(10, "day"), "Every 10th day from 5 January 2027 at 09:00", "01-05 01-15 01-25", 4],
  ["0 9 * * *", { workingDay: 3 }, "The 3rd working day of each month at 09:00", "01-05 02-03 03-03", 1],
  [
    "0 9 * 1,5 *",
    { workingDay: -1, ...holidays("US") },
    "The last working day of January and May at 09:00, not counting public holidays in United States",
    "01-29 05-28 01-31",
    1,
  ],
  [
    "0 9 * * 0-4",
    { workingDay: -2 },
    "The 2nd last working day (counting Sunday to Thursday) of each month at 09:00",
    "01-28 02-25 03-30",
    1,
  ],
  [
    "0 9 * * 1-5",
    { interval: { minutes: 45, until: "17:00" } },
    "Monday to Friday, every 45 minutes from 09:00 until 17:00",
    "01-01 01-01 01-01",
    11 * 23,
  ],
  [
    "0 9 * * 3",
    holidays("DE-BY"),
    "Wednesdays at 09:00, except on public holidays in Bayern, Germany",
    "01-13 01-20 01-27",
    5,
  ],
  [
    "0 9 1 * *",
    holidays("FR", "previous", true),
    "The 1st of each month at 09:00, moved to the working day before on weekends and public holidays in France",
    "02-01 03-01 04-01",
    2,
  ],
])("reads %s with %j", (cron, fields, words, days, most) => {
  const start = at(cron, fields);
  expect(describeStart(start)).toBe(`${words} (UTC)`);
  expect(nextRuns(start, now, 3).map((run) => run.toISOString().slice(5, 10))).toEqual(days.split(" "));
  expect(mostRunsPerMonth(start, now)).toBe(most);
});

it.each([
  ["a lunar new year of three days", "KR", "2027-02-06", "2027-02-10"],
  ["a feast that begins on its eve", "TR", "2027-03-09", "2027-03-12"],
  ["a weekend of Friday and Saturday", "IL", "2027-04-22", "2027-04-25"],
  ["a free afternoon", "IS", "2027-12-24", "2027-12-24"],
])("knows %s", (_, country, planned, moved) => {
  const start = at("0 9 * * *", { ...every(300, "day", planned), ...holidays(country, "next") });
  expect(nextRuns(start, now, 1)).toEqual([new Date(`${moved}T09:00Z`)]);
});

it.each([every(0, "day"), every(2, "week", "soon"), { interval: { minutes: 0, until: "17:00" } }, holidays("XX")])(
  "gives no times for the faulty %j",
  (fields) => {
    expect(describeStart(at("0 9 * * *", fields))).toContain("Invalid schedule");
    expect(nextRuns(at("0 9 * * *", fields), now, 1)).toEqual([]);
  },
);

it("shows a calendar in diffs and playbooks, and merges it", () => {
  const fortnightly = set("start.every", every(2, "week").every);
  const base = digestWith(fortnightly);
  expect(diffRecipes(digestWith(), base).changes).toEqual([expect.stringMatching(/→ .*every 2nd week from 5 January/)]);
  expect(renderPlaybook(base)).toContain("every 2nd week from 5 January 2027");
  const ours = digestWith(fortnightly, set("start.every.count", 3));
  const theirs = digestWith(set("start.every", every(2, "day").every), set("start.workingDay", 1));
  expect(mergeRecipes(base, ours, theirs).start).toEqual({ ...ours.start, workingDay: 1 });
});

const [QUARTER, DAY] = [15 * 60_000, 86_400_000];
const FIRST = Date.parse("2026-12-01");
const DAYS = Array.from({ length: 455 }, (_, index) => new Date(FIRST + index * DAY));
const dateOf = (day) => day.toISOString().slice(0, 10);
const memo = (work) => {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, work(key)).get(key);
};
const holidaysIn = memo((code) =>
  [2026, 2027, 2028]
    .flatMap((year) => new Holidays(...code.split("-")).getHolidays(year))
    .flatMap(({ type, date }) => (type === "public" ? date.slice(0, 10) : [])),
);
/** What the wall clock shows at each quarter of an hour, by date. */
const clockIn = memo((timeZone) => {
  const clock = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "short" });
  const dates = memo(() => []);
  for (let time = FIRST; time < FIRST + DAYS.length * DAY; time += QUARTER) {
    const [date, hour, minute] = clock.format(time).split(/[ :]/);
    dates(date).push({ time, minute: hour * 60 + Number(minute) });
  }
  return dates;
});

/** Every run, by listing the days, moving each one, and reading the clock. */
function oracle({ first, date, weekdays, timezone, every, workingDay, interval, holidays }) {
  const isHoliday = (day) => Boolean(holidays) && holidaysIn(holidays.country).includes(dateOf(day));
  const isFree = (day) => isHoliday(day) || day.getUTCDay() % 6 === 0;
  let days = DAYS.filter(
    (day) => (weekdays?.includes(day.getUTCDay()) ?? true) && (!date || day.getUTCDate() === date),
  );
  if (workingDay) {
    const months = memo(() => []);
    const working = days.filter((day) => (weekdays ? !isHoliday(day) : !isFree(day)));
    for (const day of working) months(dateOf(day).slice(0, 7)).push(day);
    const inOrder = (day) => months(dateOf(day).slice(0, 7))[workingDay > 0 ? "slice" : "toReversed"]();
    days = working.filter((day) => inOrder(day)[Math.abs(workingDay) - 1] === day);
  }
  if (every) {
    const length = every.unit === "week" ? 7 : 1;
    const counted = DAYS.filter((day) => dateOf(day) >= every.from);
    days = counted.filter((day, index) => index % (every.count * length) < length && days.includes(day));
  }
  const dates = days.flatMap((day) => {
    if (workingDay || !(holidays?.weekends ? isFree(day) : isHoliday(day))) return dateOf(day);
    if (holidays.rule === "skip") return [];
    const moved = new Date(day);
    while (isFree(moved)) moved.setUTCDate(moved.getUTCDate() + (holidays.rule === "next" ? 1 : -1));
    return dateOf(moved);
  });
  return [...new Set(dates)].sort().flatMap((one) => {
    const ticks = clockIn(timezone)(one).filter(({ minute }) => minute >= first);
    const kept = interval
      ? ticks.filter(({ minute }) => minute <= 6 * 60 && (minute - first) % interval.minutes === 0)
      : ticks.slice(0, 1);
    return kept.map(({ time }) => ({ time, month: one.slice(0, 7) }));
  });
}

it("agrees with a day-by-day oracle, from any moment and through clock changes", { timeout: 60_000 }, () => {
  const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
  const from = fc.constantFrom(...DAYS.slice(0, 120).map(dateOf));
  const schedules = fc
    .record({
      first: fc.constantFrom(0, 30, 90, 120, 135, 150, 180),
      date: maybe(fc.constantFrom(1, 25, 31)),
      weekdays: maybe(fc.subarray([0, 1, 2, 3, 4, 5, 6], { minLength: 1 })),
      timezone: fc.constantFrom("Europe/Berlin", "America/Santiago", "Australia/Lord_Howe"),
      every: maybe(fc.record({ count: fc.integer({ min: 1, max: 5 }), unit: fc.constantFrom("day", "week"), from })),
      workingDay: maybe(fc.constantFrom(1, 3, -1, -2)),
      interval: maybe(fc.record({ minutes: fc.constantFrom(45, 60, 105), until: fc.constant("06:00") })),
      holidays: maybe(
        fc.record({
          country: fc.constantFrom("US", "DE-BY", "GB-ENG"),
          rule: fc.constantFrom("skip", "next", "previous"),
          weekends: fc.boolean(),
        }),
      ),
    })
    .map((one) => (one.weekdays || one.workingDay ? { ...one, date: undefined } : one));
  const [begin, end] = [now.getTime(), Date.parse("2028-01-01")];

  const property = fc.property(schedules, fc.integer({ min: begin, max: end }), (schedule, moment) => {
    const { first, date = "*", weekdays = "*", timezone, ...fields } = schedule;
    const start = at(`${first % 60} ${Math.floor(first / 60)} ${date} * ${weekdays}`, fields, timezone);
    const runs = oracle(schedule).filter(({ time }) => time > begin && time < end);
    const times = runs.map(({ time }) => time);
    const after = (time, count = 1) => nextRuns(start, new Date(time), count).map(Number);
    fc.pre(times.length > 0);
    expect(after(begin, times.length + 1).filter((time) => time < end)).toEqual(times);

    const changes = ["03-28", "04-03", "09-05", "10-02", "10-31"].map((day) => Date.parse(`2027-${day}T12:00Z`));
    const near = times.filter((time) => changes.some((change) => Math.abs(time - change) < DAY));
    for (const time of [moment, ...near.flatMap((one) => [one - 1, one, one + 2 * QUARTER])]) {
      const next = times.find((one) => one > time);
      if (next) expect(after(time)).toEqual([next]);
    }
    const most = Math.max(...runs.map(({ month }) => runs.filter((run) => run.month === month).length));
    expect(mostRunsPerMonth(start, now)).toBeGreaterThanOrEqual(most);
  });
  fc.assert(property, {
    numRuns: 50,
    examples: ["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe"].flatMap((timezone) =>
      [0, 105, 135].flatMap((first) =>
        [{}, every(1, "day"), { interval: { minutes: 45, until: "06:00" } }].map((fields) => [
          { first, timezone, weekdays: [0, 6], ...fields },
          begin,
        ]),
      ),
    ),
  });
});
