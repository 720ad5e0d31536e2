// Slack's markup and blocks as plain text. Other apps and newer clients send shapes that no schema lists, so each
// field is read if it is there, and nothing is refused.

import { unescapeText } from "../../recipe/entities.ts";
import { oneLine } from "../../recipe/words.ts";

export type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields => typeof value === "object" && value !== null;
export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});
export const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fieldsOf) : []);
export const stringOf = (value: unknown): string =>
  typeof value === "string" || typeof value === "number" ? String(value) : "";

export const lines = (parts: string[]): string => parts.filter((part) => part.trim()).join("\n");
export const prefixed = (prefix: string, text: string): string => (text ? text.replace(/^/gm, prefix) : "");

/** Slack makes a link of anything that looks like an address, such as `deploy.sh`. That is given as it was typed. */
export function linkText(url: string, label: string): string {
  if (!url || ["http://", "mailto:", "tel:"].some((scheme) => url === scheme + label)) return label;
  return !label || url === label || url === `https://${label}` ? url : `${label} (${url})`;
}

function angled(whole: string, target: string, label = ""): string {
  if (/^(@|!subteam\^)/.test(target)) return `<${target}>`;
  if (target.startsWith("#")) return label ? whole : `<${target}>`;
  if (/^!(here|channel|everyone)$/.test(target)) return `@${target.slice(1)}`;
  if (target.startsWith("!")) return label;
  return /^[a-z][\w+.-]*:/i.test(target) ? linkText(target, label) : whole;
}

export const mrkdwnText = (text: unknown): string =>
  unescapeText(stringOf(text).replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, angled));

/** A command or a request as it was typed. Mentions keep their labels, by which they are shown again. */
export const typedText = (text: string): string =>
  unescapeText(text.replace(/<([a-z][^<>|]*)(?:\|([^<>]*))?>/gi, angled)).trim();

/** Of the styles, only these change what the words mean. */
function styled({ text, style }: Fields): string {
  const { code, strike } = fieldsOf(style);
  const mark = code ? "`" : strike ? "~" : "";
  return mark + stringOf(text) + mark;
}

/** Where blocks of other kinds, such as cards and containers, keep their words. */
const CHILDREN = ["title", "subtitle", "text", "body", "description", "fields", "elements", "child_blocks", "tasks"];

/** The words of a list of blocks. What has none to give is named in `unread`. */
export function blocksText(blocks: unknown, unread: string[]): string {
  const each = (nodes: unknown) => listOf(nodes).map(read);
  const inline = (node: Fields) => each(node.elements).join("").replace(/\n+$/, "");

  function list({ elements, style, indent, offset }: Fields): string {
    const marker = (index: number) => (style === "ordered" ? `${(Number(offset) || 0) + index + 1}.` : "-");
    const margin = "  ".repeat(Math.max(0, Math.min(Number(indent) || 0, 8)));
    return lines(each(elements).map((item, index) => `${margin}${marker(index)} ${item}`));
  }

  function table({ caption, rows }: Fields): string {
    const row = (cells: unknown) => each(cells).map((cell) => oneLine(cell).replaceAll("|", "\\|"));
    return lines([stringOf(caption), ...(Array.isArray(rows) ? rows : []).map((cells) => row(cells).join(" | "))]);
  }

  function other(node: Fields): string {
    const parts = CHILDREN.flatMap((key) => node[key] ?? []);
    const words = lines(parts.map((part) => stringOf(part) || read(fieldsOf(part))));
    const text = linkText(stringOf(node.url), words);
    if (!text && node.type) unread.push(`a part of the kind "${stringOf(node.type)}"`);
    return text;
  }

  function read(node: Fields): string {
    switch (node.type) {
      case "text":
        return styled(node);
      case "mrkdwn":
        return mrkdwnText(node.text);
      case "plain_text":
        return unescapeText(stringOf(node.text));
      case "markdown":
      case "raw_text":
      case "raw_number":
      case "color":
        return stringOf(node.text ?? node.value);
      case "link":
        return linkText(stringOf(node.url), stringOf(node.text));
      case "emoji":
        return `:${stringOf(node.name)}:`;
      case "user":
        return `<@${stringOf(node.user_id)}>`;
      case "channel":
        return `<#${stringOf(node.channel_id)}>`;
      case "usergroup":
        return `<!subteam^${stringOf(node.usergroup_id)}>`;
      case "broadcast":
        return `@${stringOf(node.range)}`;
      case "date":
        return stringOf(node.fallback) || (new Date(Number(node.timestamp) * 1000).toJSON() ?? "");
      case "rich_text":
        return lines(each(node.elements));
      case "rich_text_section":
        return inline(node);
      case "rich_text_quote":
        return prefixed("> ", inline(node));
      case "rich_text_preformatted":
        return `\`\`\`\n${inline(node)}\n\`\`\``;
      case "rich_text_list":
        return list(node);
      case "table":
      case "data_table":
        return table(node);
      case "section":
        return lines([...each([node.text]), ...each(node.fields), ...links([node.accessory])]);
      case "context":
        // An image here is an icon.
        return each(listOf(node.elements).filter(({ type }) => type !== "image")).join(" ");
      case "actions":
        return lines(links(node.elements));
      case "image":
        unread.push(`an image${node.alt_text ? ` (${oneLine(stringOf(node.alt_text))})` : ""}`);
        return "";
      case "divider":
      case "input":
      case "context_actions":
        return "";
      default:
        return other(node);
    }
  }

  /** Of the controls, only a button that leads somewhere says anything. */
  const links = (controls: unknown) => each(listOf(controls).filter(({ url }) => url));

  return lines(each(blocks));
}
