// Other people's text reaches Slack only through here, as rich text or plain text. Neither is ever parsed for mentions.
import type { RichTextElement } from "@slack/types";

const TOKEN = /<([#!]|https?:\/\/|mailto:)([^<>|\s]*)(?:\|([^<>]*))?>/g;
const CHANNEL_OR_CODE = /<#([CG][A-Z0-9]+)(?:\|[^<>]*)?>|`([^`\n]{1,200})`/g;

/** Spells out Slack's markup for channels, groups and links. `<@U…>` and `#C…` are left for `withNames`. */
export const readable = (text: string): string =>
  text.replace(TOKEN, (_, kind: string, target: string, label?: string) => {
    if (kind === "#") return `#${label || target}`;
    if (kind === "!") return label || `@${target.replace("subteam^", "")}`;
    const url = kind + target;
    return label && !url.endsWith(label) ? `${label} (${url})` : url;
  });

export const literal = (
  text: string,
  style?: { bold?: boolean; italic?: boolean; code?: boolean },
): RichTextElement[] => (text ? [{ type: "text", text, style }] : []);

export const bold = (text: string): RichTextElement[] => literal(readable(text), { bold: true });
export const italic = (text: string): RichTextElement[] => literal(readable(text), { italic: true });

/** Text with its channels as links and its `code` as code. */
export function words(text: string): RichTextElement[] {
  const elements: RichTextElement[] = [];
  let from = 0;
  for (const { 0: whole, 1: channel, 2: code = "", index } of text.matchAll(CHANNEL_OR_CODE)) {
    elements.push(...literal(readable(text.slice(from, index))));
    elements.push(...(channel ? [{ type: "channel" as const, channel_id: channel }] : literal(code, { code: true })));
    from = index + whole.length;
  }
  return [...elements, ...literal(readable(text.slice(from)))];
}

/** A moment, which Slack shows in each reader's own zone. */
export const moment = (at: Date | string, format = "{date_short_pretty} at {time}"): RichTextElement[] => [
  {
    type: "date",
    timestamp: Math.floor(new Date(at).getTime() / 1000),
    format,
    fallback: `${new Date(at).toISOString().slice(0, 16).replace("T", " ")} UTC`,
  },
];

/** The only way to notify someone: for the person who asked, and nobody else. */
export const ping = (person: string): RichTextElement[] => [{ type: "user", user_id: person }];

export const link = (url: string, text: string): RichTextElement[] => [{ type: "link", url, text }];

/** A person or recipient, written so that it shows as a name. */
export function named(id: string): string {
  if (/^[UW][A-Z0-9]+$/.test(id)) return `<@${id}>`;
  if (/^[CG][A-Z0-9]+$/.test(id)) return `<#${id}>`;
  return id === "cli" ? "the command line" : id;
}
