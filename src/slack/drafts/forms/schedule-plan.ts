// A schedule as the few things that people pick, and back. What they cannot say that way is `custom`.

import * as z from "zod";
import { EVERY_WEEK, parseCron } from "../../../recipe/cron.ts";
import { clockTime } from "../../../recipe/cron-words.ts";
import { calendarSchema, type ScheduleStart } from "../../../recipe/schema.ts";

export const planSchema = z.object({
  repeat: z.enum(["weekly", "weeks", "monthly", "often", "minutely", "custom"]),
  /** Sunday is 0. */
  days: z.array(z.number()).default([]),
  time: z.string(),
  weeks: z.number(),
  from: z.string(),
  /** A date, `L` for the last, or `W` and the number of a working day. */
  date: z.string(),
  minutes: z.number(),
  until: z.string(),
  cron: z.string(),
});

export type Plan = z.infer<typeof planSchema>;
type Timing = Pick<ScheduleStart, "cron" | "every" | "workingDay" | "interval">;

const EVERY_MINUTE = "* * * * *";
const WEEK = [0, 1, 2, 3, 4, 5, 6];

export const usualPlan = (today: string): Plan => ({
  repeat: "weekly",
  days: [1, 2, 3, 4, 5],
  time: "09:00",
  weeks: 2,
  from: today,
  date: "1",
  minutes: 60,
  until: "17:00",
  cron: "0 9 * * 1-5",
});

/** The parts of a plan that a schedule settles. */
export function planOf({ cron, every, workingDay, interval }: Timing): Partial<Plan> {
  const custom = { repeat: "custom", cron } as const;
  const parsed = parseCron(cron);
  const extras = [every, workingDay, interval].filter((one) => one !== undefined).length;
  if (!parsed || extras > 1 || !calendarSchema.safeParse({ every, workingDay, interval }).success) return custom;
  if (parsed.fields.join(" ") === EVERY_MINUTE && extras === 0) return { repeat: "minutely", cron };

  const { hours, minutes, months, fields, pattern } = parsed;
  if (hours.length * minutes.length > 1 || months.length < 12) return custom;
  const at = { cron, time: clockTime(hours[0] ?? 0, minutes[0] ?? 0) };
  if (workingDay)
    return pattern.starDOM && pattern.starDOW ? { ...at, repeat: "monthly", date: `W${workingDay}` } : custom;
  if (!pattern.starDOM) {
    const [, , date = ""] = fields;
    return extras === 0 && pattern.starDOW && /^(?:[1-9]\d?|L|[1L]W)$/.test(date)
      ? { ...at, repeat: "monthly", date }
      : custom;
  }

  const days = WEEK.filter((day) => pattern.dayOfWeek[day]);
  if (days.some((day) => pattern.dayOfWeek[day] !== EVERY_WEEK) || every?.unit === "day") return custom;
  if (every) return { ...at, days, repeat: "weeks", weeks: every.count, from: every.from };
  return { ...at, days, repeat: interval ? "often" : "weekly", ...interval };
}

export function timingOf({ repeat, days, time, weeks, from, date, minutes, until, cron }: Plan): Timing {
  if (repeat === "custom") return { cron };
  if (repeat === "minutely") return { cron: EVERY_MINUTE };
  const at = `${Number(time.slice(3))} ${Number(time.slice(0, 2))}`;
  if (repeat === "monthly")
    return date.startsWith("W")
      ? { cron: `${at} * * *`, workingDay: Number(date.slice(1)) }
      : { cron: `${at} ${date} * *` };
  const weekly = `${at} * * ${
    days.length === WEEK.length
      ? "*"
      : days
          .toSorted()
          .join(",")
          .replace(/^1,2,3,4,5$/, "1-5")
  }`;
  if (repeat === "weeks") return { cron: weekly, every: { count: weeks, unit: "week", from } };
  return repeat === "often" ? { cron: weekly, interval: { minutes, until } } : { cron: weekly };
}
