import type {
  Button,
  KnownBlock,
  Overflow,
  PlainTextElement,
  RichTextBlockElement,
  RichTextElement,
  RichTextSection,
} from "@slack/types";
import { clip } from "../../recipe/words.ts";
import type { Intent } from "../intents.ts";
import { LIMITS } from "../limits.ts";
import { bold, readable, words } from "./text.ts";

/** `text` is what notifications and screen readers say. It is escaped when it is sent. */
export interface Message {
  text: string;
  blocks: KnownBlock[];
}

/** A part that is left out when it is empty or its condition fails. */
type Maybe<T> = T | T[] | false | "" | 0 | undefined;

export const present = <T extends object>(...parts: Maybe<T>[]): T[] =>
  parts.flatMap((part) => (Array.isArray(part) ? part : part ? [part] : []));

export const plain = (text: string, max: number): PlainTextElement => ({
  type: "plain_text",
  text: clip(text.trim(), max) || "–",
  emoji: false,
});

export const header = (text: string): KnownBlock => ({
  type: "header",
  text: plain(readable(text).replace(/<@(\w+)[^>]*>/g, "@$1"), LIMITS.header),
});

export const DIVIDER: KnownBlock = { type: "divider" };

/** Small print, its parts joined by dots. */
export function context(...parts: (string | false | 0 | undefined)[]): KnownBlock | undefined {
  const text = readable(parts.filter(Boolean).join("  ·  "));
  return text ? { type: "context", elements: [plain(text, LIMITS.context)] } : undefined;
}

export function line(...parts: Maybe<RichTextElement>[]): RichTextSection | undefined {
  const elements = present(...parts);
  return elements.length > 0 ? { type: "rich_text_section", elements } : undefined;
}

export function rich(...parts: Maybe<RichTextBlockElement>[]): KnownBlock | undefined {
  const elements = present(...parts);
  return elements.length > 0 ? { type: "rich_text", elements } : undefined;
}

export const paragraph = (text: string, max: number = LIMITS.section): KnownBlock | undefined =>
  rich(line(words(clip(text.trim(), max))));

export const quote = (text: string, max: number): RichTextBlockElement | undefined =>
  text.trim() ? { type: "rich_text_quote", elements: words(clip(text.trim(), max)) } : undefined;

/** The first texts that fit in `room` characters, and how many did not. */
export function fitting<T>(items: T[], room: number, size: (item: T) => number): [T[], number] {
  let left = room;
  const over = items.findIndex((item, index) => {
    left -= size(item) + 20;
    return left < 0 && index > 0;
  });
  return over === -1 ? [items, 0] : [items.slice(0, over), items.length - over];
}

/** A titled list of every item in full, so the caller must see to it that they fit. */
export function bullets(title: string, items: string[]): KnownBlock | undefined {
  const elements = present(...items.map((text) => line(words(text))));
  return elements.length > 0
    ? rich(line(bold(title)), { type: "rich_text_list", style: "bullet", elements })
    : undefined;
}

/** A titled list within `room` characters. What does not fit is counted, never dropped in silence. */
export function list(title: string, items: string[], room: number): KnownBlock | undefined {
  const texts = items.map((item) => clip(item.trim(), 500)).filter(Boolean);
  const [shown, more] = fitting(texts, room, (text) => text.length);
  return bullets(title, [...shown, ...(more > 0 ? [`… and ${more} more`] : [])]);
}

export interface Confirmation {
  title: string;
  text: string;
  yes: string;
}

export function button(
  label: string,
  intent: Intent,
  options: { primary?: boolean; confirm?: Confirmation } = {},
): Button {
  const { primary, confirm } = options;
  return {
    type: "button",
    action_id: intent.do,
    text: plain(label, LIMITS.buttonText),
    value: JSON.stringify(intent),
    style: primary ? "primary" : undefined,
    confirm: confirm && {
      title: plain(confirm.title, LIMITS.confirmTitle),
      text: plain(confirm.text, LIMITS.confirmText),
      confirm: plain(confirm.yes, LIMITS.confirmButton),
      deny: plain("Cancel", LIMITS.confirmButton),
    },
  };
}

export const menu = (items: ([label: string, intent: Intent] | false)[]): Overflow => ({
  type: "overflow",
  action_id: "menu",
  options: items
    .filter((item) => item !== false)
    .map(([label, intent]) => ({ text: plain(label, LIMITS.optionText), value: JSON.stringify(intent) })),
});

export function actions(...parts: Maybe<Button | Overflow>[]): KnownBlock | undefined {
  const elements = present(...parts).map((element, index) => ({
    ...element,
    action_id: `${element.action_id}-${index}`,
  }));
  return elements.length > 0 ? { type: "actions", elements } : undefined;
}

/** A bold label with a button beside it. The label is mrkdwn, so it takes only names and our own words. */
export const row = (label: string, accessory?: Button): KnownBlock => ({
  type: "section",
  text: { type: "mrkdwn", text: `*${label}*`, verbatim: true },
  accessory,
});

export const message = (text: string, ...parts: Maybe<KnownBlock>[]): Message => ({ text, blocks: present(...parts) });

/** A message that is one paragraph, and perhaps some buttons. */
export const notice = (text: string, ...buttons: Maybe<Button>[]): Message =>
  message(text, paragraph(text), actions(...buttons));
