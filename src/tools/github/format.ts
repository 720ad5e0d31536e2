import { wallClock } from "../../recipe/zones.ts";
import { type Chunks, sliceOf } from "./body.ts";

/** Characters in a page of long text: about 6,000 tokens. */
const PAGE = 24_000;

/** Entries in a page of a list. */
export const PER_PAGE = 30;

type Part = string | false | 0 | null | undefined;
type User = { login?: string } | null | undefined;

export const row = (...parts: Part[]): string => parts.filter(Boolean).join(" | ");

export const lines = (...parts: Part[]): string => parts.filter(Boolean).join("\n");

/** "labels: bug, ui", or nothing. */
export const named = (name: string, values: string[]): string => values.join(", ").replace(/^(?=.)/, `${name}: `);

export const cut = (text: string, max: number): string =>
  text.length <= max ? text : `${text.slice(0, max).toWellFormed()}… [cut: ${text.length - max} more characters]`;

/** A body as GitHub shows it: without the comments that hold templates' hints, our marker, or hidden orders. */
export const visible = (body: string | null | undefined): string =>
  (body ?? "")
    .replace(/(```[\s\S]*?(?:```|$)|`[^`\n]*`)|<!--[\s\S]*?(?:-->|$)/g, "$1")
    .replaceAll("\r", "")
    .replace(/\n{3,}/g, "\n\n")
    .trim();

export const labelsOf = (labels: (string | { name?: string })[]): string[] =>
  labels.map((label) => (typeof label === "string" ? label : (label.name ?? "")));

const more = (page: number): string => `[More: page ${page + 1}]`;

export const list = (rows: string[], page: number, hasMore: unknown): string =>
  lines(rows.join("\n") || "None.", Boolean(hasMore) && more(page));

/** One page of a long text. What follows it is not downloaded. */
export async function pageOf(source: Chunks | string, page: number): Promise<string> {
  const [start, end] = [(page - 1) * PAGE, page * PAGE + 1];
  const text = typeof source === "string" ? source.slice(start, end) : await sliceOf(source, start, end);
  if (!text) return page === 1 ? "[Empty]" : `[There is no page ${page}]`;
  return lines(text.slice(0, PAGE).toWellFormed(), text.length > PAGE && more(page));
}

export type Show = ReturnType<typeof showing>;

/** `people` has lower-case logins, since GitHub ignores their case. */
export function showing(people: ReadonlyMap<string, string>, zone: string) {
  function person(user: User): string {
    // GitHub's own name for an account that was deleted.
    const login = user?.login ?? "ghost";
    const id = people.get(login.toLowerCase());
    return id ? `${login} <@${id}>` : login;
  }
  const time = (at: string) => wallClock(zone, new Date(at)).toISOString().slice(0, 16).replace("T", " ");
  return {
    zone,
    person,
    people: (name: string, users: User[] | null | undefined) => named(name, (users ?? []).map(person)),
    time,
    day: (at: string) => time(at).slice(0, 10),
  };
}
