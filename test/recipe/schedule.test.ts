import fc from "fast-check";
import { expect, it } from "vitest";
import { describeStart, isTimezone, mostRunsPerMonth, nextRuns } from "../../src/recipe/schedule.ts";
import { now } from "./fixtures.ts";

const at = (cron, timezone = "Europe/Berlin") => ({ kind: "schedule", cron, timezone }) as const;
const runs = (start, count, from = now) => nextRuns(start, from, count).map((date) => date.toISOString().slice(5, 16));

it.each([
  ["0 9 * * 1", "Mondays at 09:00", 5],
  [" 15  8 * * mon-fri ", "Monday to Friday at 08:15", 23],
  ["0 11 * * 0-4", "Sunday to Thursday at 11:00", 23],
  ["0 9,17 * * 6,7", "Saturdays and Sundays at 09:00 and 17:00", 20],
  ["0 22 * * *", "Every day at 22:00", 31],
  ["0 8 * * 1#1,1#3", "The first and third Monday of each month at 08:00", 2],
  ["0 9 * * 5#L", "The last Friday of each month at 09:00", 1],
  ["0 9 * * 5L", "The last Friday of each month at 09:00", 1],
  ["0 9 2,11,23,L * *", "The 2nd, 11th, 23rd and last day of each month at 09:00", 4],
  ["0 9 15W 1,7 *", "The weekday nearest the 15th of January and July at 09:00", 1],
  ["0 9 LW * ?", "The last weekday of each month at 09:00", 1],
  ["0 8 1-7 * 1", "The 1st to 7th of each month, and also Mondays at 08:00", 11],
  ["*/15 9-17 * * 1-5", "Monday to Friday, every 15 minutes, between 09:00 and 17:59", 828],
  ["*/45 * * * *", "At 0 and 45 minutes past the hour", 1490],
  ["* * * * *", "Every minute", 31 * 1440 + 60],
  ["0 9 30 2 *", "The 30th of February at 09:00", 0],
])("reads %s as %s", (cron, words, most) => {
  expect(describeStart(at(cron))).toBe(`${words} (Europe/Berlin)`);
  expect(mostRunsPerMonth(at(cron), now)).toBe(most);
});

it("words the other starts, which have no runs", () => {
  const event = { kind: "event", on: "github.check_failed", where: "branch is main" } as const;
  expect(describeStart({ kind: "manual" })).toBe("On demand");
  expect(describeStart(event)).toBe("When a GitHub check fails, where branch is main");
  expect([nextRuns(event, now, 3), mostRunsPerMonth(event, now)]).toEqual([[], undefined]);
});

it.each([
  "0 0 9 * * 1",
  "@daily",
  "2027-03-01T09:00:00",
  "0 9 1 * +MON",
  "0 9 L-2 * *",
  "5/15 * * * *",
  "0 9 * * 5-1",
  "",
])("does not take %j for a schedule", (cron) => {
  expect(describeStart(at(cron))).toContain("Invalid schedule");
  expect([nextRuns(at(cron), now, 3), mostRunsPerMonth(at(cron), now)]).toEqual([[], undefined]);
});

it.each([
  ["0 8 * * 1#1", ["01-04T08:00", "02-01T08:00", "03-01T08:00"]],
  ["0 8 L * *", ["01-31T08:00", "02-28T08:00", "03-31T08:00"]],
  ["0 8 * * 5L", ["01-29T08:00", "02-26T08:00", "03-26T08:00"]],
  ["0 8 2W * *", ["02-02T08:00", "03-02T08:00", "04-02T08:00"]],
  ["0 8 1W 5 *", ["05-03T08:00", "05-01T08:00", "05-01T08:00"]],
  ["0 8 30 2 *", []],
])("gives the next runs of %s", (cron, expected) => expect(runs(at(cron, "UTC"), 3)).toEqual(expected));

it("keeps to the wall clock when it changes", () => {
  const [spring, autumn] = [new Date("2027-03-27T00:00Z"), new Date("2027-10-30T00:00Z")];
  expect(runs(at("0 9 * * *"), 2, spring)).toEqual(["03-27T08:00", "03-28T07:00"]);
  expect(runs(at("30 2 * * *"), 3, spring)).toEqual(["03-27T01:30", "03-28T01:00", "03-29T00:30"]);
  expect(runs(at("30 2 * * *"), 3, autumn)).toEqual(["10-30T00:30", "10-31T00:30", "11-01T01:30"]);
  expect(runs(at("30 2,14 31 10 *"), 3, autumn)).toEqual(["10-31T00:30", "10-31T01:30", "10-31T13:30"]);
});

it("takes IANA names only", () => {
  const zones = ["UTC", "Asia/Kolkata", "US/Pacific", "Etc/GMT+5", ...Intl.supportedValuesOf("timeZone")];
  expect(zones.filter((zone) => !isTimezone(zone))).toEqual([]);
  expect(["EST", "IST", "+02:00", "UTC+2", "Berlin", "Mars/Olympus", ""].filter(isTimezone)).toEqual([]);
  expect(nextRuns(at("0 9 * * 1", "EST"), now, 1)).toEqual([]);
});

it("never counts fewer runs in a month than there are", () => {
  const fields = fc.tuple(
    fc.constantFrom("0 9", "30 2", "0,30 2", "30 1,2"),
    fc.constantFrom("*", "?", "1", "31", "L", "LW", "1W", "31W", "1-7", "*/2", "15,L"),
    fc.constantFrom("*", "2", "10", "4,11"),
    fc.constantFrom("*", "0", "1-5", "1#5", "5L", "1#1,3"),
  );
  const zones = fc.constantFrom("Europe/Berlin", "America/New_York", "Australia/Lord_Howe");
  const property = fc.property(fields, zones, (parts, timeZone) => {
    const start = at(parts.join(" "), timeZone);
    const month = new Intl.DateTimeFormat("en", { timeZone, year: "numeric", month: "numeric" });
    const months = nextRuns(start, new Date("2027-09-30T00:00Z"), 70).map((date) => month.format(date));
    const most = Math.max(0, ...months.map((one) => months.filter((other) => other === one).length));
    expect(mostRunsPerMonth(start, now)).toBeGreaterThanOrEqual(most);
    expect(mostRunsPerMonth(start, now) === 0).toBe(most === 0);
  });
  fc.assert(property);
});

it("puts any cron into words", () => {
  const field = fc.constantFrom(
    "*",
    "?",
    "0",
    "5",
    "1-5",
    "*/2",
    "*/7",
    "*/24",
    "2-7/5",
    "3-3",
    "1,2,*/5",
    "L",
    "5L",
    "1-5#1",
    "3W",
    "x",
  );
  const property = fc.property(fc.array(field, { minLength: 5, maxLength: 5 }), (fields) => {
    expect(describeStart(at(fields.join(" ")))).toMatch(/^[A-Z](?!.*(?:undefined|NaN| {2})).* \(Europe\/Berlin\)$/);
  });
  fc.assert(property, { numRuns: 2000 });
});
