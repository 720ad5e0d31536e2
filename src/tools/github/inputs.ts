// What a model may put into a request. None of it can lead out of the repository that the call names.
import * as z from "zod";
import { wallClock } from "../../recipe/zones.ts";

/** No `.` or `..` as a part, also once a proxy has decoded it or has read a backslash as a slash. */
const staysInside = (text: string): boolean =>
  text.isWellFormed() &&
  !/[\\\p{Cc}]|%(2e|2f|5c|25)/iu.test(text) &&
  text.split("/").every((part) => !/^\.{0,2}$/.test(part));

/** Git's own rules. They leave out the colon, by which GitHub names the branch of a fork. */
const isRef = (text: string): boolean => staysInside(text) && !/[\s:~^?*[]|\.\.|^\.|\.$/.test(text);

export const repo = z
  .string()
  .refine((text) => /^[\w-]{1,100}\/[\w.-]{1,100}$/.test(text) && staysInside(text), "Write it as owner/name.")
  .toLowerCase()
  .describe("owner/name");

export const path = z.string().refine(staysInside, "Give a path from the repository's root, such as src/app.ts.");

export const ref = z.string().refine(isRef, "Give a branch, a tag or a commit of this repository.");

export const range = z.string().refine((text) => {
  const ends = text.split("...");
  return ends.length <= 2 && ends.every(isRef);
}, "Give a branch, a tag or a commit of this repository, or two as base...head.");

export const number = z.int().min(1);

export const page = number.optional();

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

function parsed(text: string) {
  const [, day, clock = "00:00", offset] = TIME.exec(text) ?? [];
  return { ms: z.iso.date().safeParse(day).success ? Date.parse(`${day}T${clock}${offset ?? "Z"}`) : NaN, offset };
}

export const time = z
  .string()
  .refine((text) => !Number.isNaN(parsed(text).ms), "Write it as 2027-01-31 or 2027-01-31 09:00.")
  .describe("YYYY-MM-DD [HH:MM]");

/** As GitHub writes a time. */
export const stamp = (ms: number): string => new Date(ms).toISOString().replace(/\.\d+/, "");

/** A time with no offset is in `zone`. */
export function instantOf(text: string | undefined, zone: string): string | undefined {
  if (!text) return undefined;
  const { ms, offset } = parsed(text);
  const offsetAt = (at: number) => wallClock(zone, new Date(at)).getTime() - at;
  // Twice, since the first guess can fall on the other side of a clock change.
  return stamp(offset ? ms : ms - offsetAt(ms - offsetAt(ms)));
}
