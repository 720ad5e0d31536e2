import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../durations.ts";
import { wallClock } from "../../recipe/zones.ts";

const UNITS: Record<string, number> = { m: MINUTE_MS, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };
const AGO = /^(\d{1,5}) ?(m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)(?: ago)?$/i;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d:\d\d)?)?$/;

/** The moment at which the zone's clocks show this. The offset is taken twice, since it may change in between. */
function fromWallClock(zone: string, wall: number): number {
  const offsetAt = (time: number) => wallClock(zone, new Date(time)).getTime() - time;
  return wall - offsetAt(wall - offsetAt(wall));
}

/** Milliseconds since 1970, or nothing if the text is no time. A day stands for its start or its end. */
export function timeOf(text: string, edge: "start" | "end", zone: string, now: Date): number | undefined {
  const day = (midnight: number) => fromWallClock(zone, midnight + (edge === "end" ? DAY_MS : 0));
  const word = text.trim().toLowerCase();
  if (word === "now") return now.getTime();
  // What `{{run.previous}}` is before the first run.
  if (word === "never") return edge === "start" ? 0 : undefined;
  const daysAgo = ["today", "yesterday"].indexOf(word);
  if (daysAgo >= 0) return day((Math.floor(wallClock(zone, now).getTime() / DAY_MS) - daysAgo) * DAY_MS);
  const [, count, unit = ""] = AGO.exec(word) ?? [];
  if (count) return Math.max(0, now.getTime() - Number(count) * (UNITS[unit.charAt(0)] ?? 0));

  const [, date, clock, offset] = DATE.exec(text.trim()) ?? [];
  const wall = Date.parse(`${date}T${clock ?? "00:00"}Z`);
  // JavaScript reads 30 February as a day in March.
  if (!date || !new Date(wall).toJSON()?.startsWith(date)) return undefined;
  if (offset) return new Date(`${date}T${clock}${offset.replace("UTC", "Z")}`).getTime() || undefined;
  return clock ? fromWallClock(zone, wall) : day(wall);
}

export const tsOf = (time: number): string => (Math.max(0, time) / 1000).toFixed(6);

/** Such as "Mon 2026-03-02" and "09:15". */
export function localTime(ts: string, zone: string): { day: string; clock: string } {
  const wall = wallClock(zone, new Date(Number(ts) * 1000));
  const iso = wall.toISOString();
  return { day: `${wall.toUTCString().slice(0, 3)} ${iso.slice(0, 10)}`, clock: iso.slice(11, 16) };
}
