import type { Block, Element, Inline, RichPart, TextObject } from "./block-schema.ts";
import { ada, ben, bot, type Channel, channels, cleo, guest, outsider, type Person } from "./cast.ts";
import { initialValues, optionsOf } from "./elements.ts";
import type { Message, View } from "./workspace.ts";

const names = new Map(
  [bot, ada, ben, cleo, guest, outsider, ...Object.values(channels)].map(({ id, name }) => [id, name]),
);
export const nameOf = (id: string) => names.get(id) ?? id;

/**
 * What a person reads, a line to a block: `@Ada` for a mention, `[Save]` for a button or an option. The `*` and `` ` ``
 * of mrkdwn stay. A message with blocks hides its fallback text.
 */
export function textOf(shown: Message | View | Block | (Message | Block)[] | undefined): string {
  if (!shown) return "";
  if (Array.isArray(shown)) return lines(shown.map(textOf));
  if ("ts" in shown) {
    const files = shown.files?.map((file) => file.name) ?? [];
    return lines([shown.blocks?.length ? textOf(shown.blocks) : readMrkdwn(shown.text), ...files]);
  }
  switch (shown.type) {
    case "modal":
      return lines([read(shown.title), textOf(shown.blocks)]);
    case "home":
      return textOf(shown.blocks);
    case "section":
      return lines([shown.text, ...(shown.fields ?? [])].map(read).concat(readElement(shown.accessory)));
    case "header":
      return read(shown.text);
    case "context":
      return shown.elements.map(read).join(" ");
    case "divider":
      return "";
    case "actions":
      return shown.elements.map(readElement).join(" ");
    case "input":
      return lines([read(shown.label), readElement(shown.element), read(shown.hint)]);
    case "rich_text":
      return lines(shown.elements.map(readPart));
    case "table":
      return lines(
        shown.rows.map((row) => row.map((cell) => (cell.type === "raw_text" ? cell.text : textOf(cell))).join(" | ")),
      );
  }
}

const lines = (parts: string[]) => parts.filter(Boolean).join("\n");

export function read(text: TextObject | undefined): string {
  if (!text) return "";
  return text.type === "mrkdwn" ? readMrkdwn(text.text) : decode(text.text);
}

function readElement(element: Element | undefined): string {
  if (!element) return "";
  if (element.type !== "button" && optionsOf(element).length === 0)
    return initialValues(element).map(nameOf).join(", ");
  const labels = element.type === "button" ? [element] : optionsOf(element);
  return labels.map(({ text }) => `[${read(text)}]`).join(" ");
}

function readPart(part: RichPart): string {
  if (part.type !== "rich_text_list") return part.elements.map(readInline).join("");
  const marker = (index: number) => (part.style === "bullet" ? "•" : `${(part.offset ?? 0) + index + 1}.`);
  return lines(part.elements.map((item, i) => `${"  ".repeat(part.indent ?? 0)}${marker(i)} ${readPart(item)}`));
}

function readInline(inline: Inline): string {
  switch (inline.type) {
    case "text":
      return inline.text;
    case "link":
      return inline.text ?? inline.url;
    case "emoji":
      return `:${inline.name}:`;
    case "user":
      return `@${nameOf(inline.user_id)}`;
    case "channel":
      return `#${nameOf(inline.channel_id)}`;
    case "usergroup":
      return `@${inline.usergroup_id}`;
    case "broadcast":
      return `@${inline.range}`;
    case "date":
      return inline.fallback ?? inline.format;
  }
}

function readMrkdwn(text: string): string {
  const plain = text.replace(/<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>/g, (_, sigil: string, to: string, label?: string) =>
    sigil === "@" || sigil === "#" ? sigil + nameOf(to) : (label ?? (sigil ? `@${to}` : to)),
  );
  return decode(plain);
}

export const decode = (text: string) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

/** What Slack makes of typed text: entities for `& < >`, and markup for `@Ada`, `@here`, `#general` and links. */
export function encodeTyped(typed: string, people: Iterable<Person>, known: Iterable<Channel>): string {
  const markup = new Map(["here", "channel", "everyone"].map((range) => [`@${range}`, `<!${range}>`]));
  for (const { id, name } of people) markup.set(`@${name.toLowerCase()}`, `<@${id}>`);
  for (const { id, name } of known) markup.set(`#${name}`, `<#${id}|${name}>`);
  const encode = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  // Slack takes a word for an address if it ends in a top-level domain. One of them stands for all here.
  const special = /(https?:\/\/[^\s<>|]*[^\s<>|.,;:!?)])|(?<!\S)([\w-]+\.sh\b)|(?<!\w)[@#][\w-]+|[&<>]/g;
  return typed.replace(special, (found, url?: string, host?: string) => {
    if (host) return `<http://${host}|${host}>`;
    return url ? `<${encode(url)}>` : (markup.get(found.toLowerCase()) ?? encode(found));
  });
}
