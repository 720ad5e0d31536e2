import { type Piece, textOf } from "./expand.ts";

export const PERSON = /^[UW][A-Z0-9]{8,14}$/;
export const PERSON_OR_CHANNEL = /^[UWCGD][A-Z0-9]{8,14}$/;
export const CHANNEL_ID = /^[CG][A-Z0-9]{8,14}$/;
export const CHANNEL_NAME = /^#[\p{L}\p{M}\p{N}_.·・-]{1,80}$/u;
const MESSAGE_LINK = /^https?:\/\/[^/]+\/archives\/([CGD][A-Z0-9]{8,14})\/p(\d+)(\d{6})(?:\?|$)/;
const ENTRY = /<[^<>]*>|[^\s,;<]+/g;

/** Whether this is the id of a one-to-one conversation. A group DM's id looks like a channel's. */
export const isDmChannel = (id?: string): boolean => id?.startsWith("D") === true;

export interface Recipient {
  kind: "person" | "channel" | "unknown";
  /** An id or a lower-case `#name`; for `unknown`, what was written. */
  name: string;
  /** For a link to a message: the timestamp of its thread. */
  thread?: string;
  by: "people" | "event" | "model";
}

function identify(entry: string): Omit<Recipient, "by"> {
  const name = /^<[@#]?([^|>]*)/.exec(entry)?.[1] ?? entry;
  if (PERSON_OR_CHANNEL.test(name)) return { kind: PERSON.test(name) ? "person" : "channel", name };
  if (CHANNEL_NAME.test(name)) return { kind: "channel", name: name.toLowerCase() };
  const [, channel, seconds, micros] = MESSAGE_LINK.exec(name) ?? [];
  const thread = /thread_ts=(\d+\.\d+)/.exec(name)?.[1] ?? `${seconds}.${micros}`;
  return channel ? { kind: "channel", name: channel, thread } : { kind: "unknown", name: entry };
}

/** Each recipient in an expanded `to` or approver, once. One that a result or an event so much as touches is theirs. */
export function recipientsOf(pieces: Piece[]): Recipient[] {
  let end = 0;
  const ranges = pieces.map(({ text, origin }) => {
    end += text.length;
    return { origin, start: end - text.length, end };
  });
  const found = new Map<string, Recipient>();
  for (const { 0: entry, index } of textOf(pieces).matchAll(ENTRY)) {
    if (/^(?:[-*•]|and)$/.test(entry)) continue;
    const touches = (origin: Piece["origin"]) =>
      ranges.some((range) => range.origin === origin && range.start <= index + entry.length && range.end >= index);
    const by = touches("result") ? "model" : touches("event") ? "event" : "people";
    const recipient = identify(entry);
    const key = `${recipient.name} ${recipient.thread}`;
    if (by === "people" || !found.has(key)) found.set(key, { ...recipient, by });
  }
  return [...found.values()];
}
