import { DAY_MS, MINUTE_MS } from "../durations.ts";

/** More than there are zones, though each can be spelt in any case. */
const MOST_CLOCKS = 1000;

/** Making one takes far longer than reading it. */
const clocks = new Map<string, Intl.DateTimeFormat>();

function clockOf(timeZone: string): Intl.DateTimeFormat {
  const clock = clocks.get(timeZone) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  if (clocks.size < MOST_CLOCKS) clocks.set(timeZone, clock);
  return clock;
}

/** The name that Node has for a zone, whatever the case of the text. */
export function zoneName(text: string): string | undefined {
  try {
    return clockOf(text).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

/** Puts only the case right: Node's own name can be an old one, such as Asia/Calcutta, and turns BST into Asia/Dhaka. */
export function zoneInItsCase(text: string): string {
  const name = zoneName(text);
  return name?.toLowerCase() === text.toLowerCase() ? name : text;
}

/** An IANA name or UTC. Node also takes abbreviations, but reads BST as Bangladesh and EST without summer time. */
export const isTimezone = (text: string): boolean =>
  /^(?:UTC|GMT|[A-Z][A-Za-z]+(?:\/[A-Z][\w+-]*)+)$/.test(text) && zoneName(text) !== undefined;

function offsetAt(clock: Intl.DateTimeFormat, time: number): number {
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(clock.format(time)) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
}

/** What the wall clock shows in a zone, held in the UTC fields of a date. */
export const wallClock = (zone: string, at: Date): Date =>
  new Date(at.getTime() + offsetAt(clockOf(zone), at.getTime()));

/** The first minute after `from` at which the clock has another offset, which it has by `to`. */
function changeBetween(clock: Intl.DateTimeFormat, from: number, to: number): number {
  const before = offsetAt(clock, from);
  let [early, late] = [from, to];
  while (late - early > MINUTE_MS) {
    const middle = early + Math.floor((late - early) / 2 / MINUTE_MS) * MINUTE_MS;
    if (offsetAt(clock, middle) === before) early = middle;
    else late = middle;
  }
  return late;
}

/** The day that the wall clock shows, as its midnight in the UTC fields of a time. */
export const dayIn = (zone: string, at: Date): number => Math.floor(wallClock(zone, at).getTime() / DAY_MS) * DAY_MS;

/**
 * When the wall clock shows these minutes of a day, in order. As in croner, a single time happens once whatever the
 * clocks do, and each of several happens as often as the clock shows it.
 */
export function instantsOn(zone: string, day: number, minutes: number[]): number[] {
  const clock = clockOf(zone);
  const [early, late] = [day - DAY_MS, day + 2 * DAY_MS];
  const [before, after] = [offsetAt(clock, early), offsetAt(clock, late)];
  const change = before === after ? late : changeBetween(clock, early, late);
  const shown = (offset: number) => minutes.map((minute) => day + minute * MINUTE_MS - offset);
  const instants = [...shown(before).filter((at) => at < change), ...shown(after).filter((at) => at >= change)];
  return minutes.length === 1 ? [instants[0] ?? change] : instants;
}

export interface ClockChange {
  effect: "skips" | "repeats";
  /** Each affected minute as the wall clock shows it, held in the UTC fields of a date. */
  minutes: Date[];
}

/** The zone's clock changes in the year from today. */
export function clockChanges(zone: string, now: Date): ClockChange[] {
  const clock = clockOf(zone);
  const from = Math.floor(now.getTime() / DAY_MS) * DAY_MS;
  const changes: ClockChange[] = [];
  // No zone changes its clocks twice in a fortnight.
  for (let start = from; start < from + 366 * DAY_MS; start += 14 * DAY_MS) {
    const [early, late] = [start, start + 14 * DAY_MS];
    const [before, after] = [offsetAt(clock, early), offsetAt(clock, late)];
    if (before === after) continue;
    const first = changeBetween(clock, early, late) + Math.min(before, after);
    changes.push({
      effect: after > before ? "skips" : "repeats",
      minutes: Array.from(
        { length: Math.abs(after - before) / MINUTE_MS },
        (_, index) => new Date(first + index * MINUTE_MS),
      ),
    });
  }
  return changes;
}
