import type { KnownBlock, RichTextBlockElement, RichTextElement, RichTextList } from "@slack/types";
import { withoutTable } from "./table-rows.ts";

function inlineText(element: RichTextElement): string {
  if (element.type === "text") return element.text;
  if (element.type === "date") return element.fallback ?? "";
  if (element.type === "channel") return `#${element.channel_id}`;
  if (element.type === "user") return `@${element.user_id}`;
  if (element.type === "emoji") return `:${element.name}:`;
  if (element.type !== "link") return "";
  return element.text && element.text !== element.url ? `${element.text} (${element.url})` : element.url;
}

function listLines({ style, indent = 0, offset = 0, elements }: RichTextList & { offset?: number }): string[] {
  const marker = (index: number) => (style === "bullet" ? "•" : `${offset + index + 1}.`);
  return elements.map((item, index) => `${"  ".repeat(indent)}${marker(index)} ${partLines(item)}`);
}

const partLines = (part: RichTextBlockElement): string[] =>
  part.type === "rich_text_list" ? listLines(part) : [part.elements.map(inlineText).join("")];

function blockLines(block?: KnownBlock): string[] {
  switch (block?.type) {
    case "table":
      return blockLines(withoutTable(block));
    case "rich_text":
      return block.elements.flatMap(partLines);
    case "header":
    case "section":
      return block.text ? [block.text.text] : [];
    case "context":
      return block.elements.flatMap((element) => ("text" in element ? [element.text] : []));
    default:
      return [];
  }
}

/** All that these blocks say, without their formatting and buttons. */
export const plainText = (blocks: KnownBlock[]): string => blocks.flatMap(blockLines).join("\n").toWellFormed();
