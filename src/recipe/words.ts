import { redactSecrets } from "./secrets.ts";

/** "a", "a and b", "a, b and c". */
export const listed = (items: readonly string[], last = "and"): string =>
  items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${last} ${items.at(-1)}`;

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

export const clip = (text: string, max: number): string =>
  text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, "")}…`;

/** Somebody's text inside a finding. Credentials go before the cut, which could make one unrecognisable. */
export const quoted = (text: string): string => `“${clip(redactSecrets(text).text.replace(/\s+/g, " "), 80)}”`;

/** The valid choices, for a fix. */
export const choices = (names: readonly string[], last = "or"): string =>
  listed([...names.slice(0, 20).map(quoted), ...(names.length > 20 ? [`${names.length - 20} more`] : [])], last);

/** Without what PostgreSQL refuses to store: NUL, and half of a surrogate pair. */
export const storableText = (text: string): string => text.replaceAll("\0", "").toWellFormed();
