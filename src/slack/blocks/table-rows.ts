import type { KnownBlock, RichTextElement, TableBlock } from "@slack/types";
import { line, type Message, present, rich } from "./blocks.ts";
import { literal } from "./text.ts";

type Cell = TableBlock["rows"][number][number];

const cellText = (cell: Cell): RichTextElement[] =>
  cell.type === "rich_text"
    ? cell.elements.flatMap((part) => (part.type === "rich_text_section" ? part.elements : []))
    : literal(String(cell.text));

const rowLine = (cells: Cell[]) => line(cells.flatMap((cell) => [...literal("  |  "), ...cellText(cell)]).slice(1));

/** A table as its header over a list, since Slack runs neighbouring paragraphs together and a long row wraps. */
export function withoutTable(block: KnownBlock): KnownBlock | undefined {
  if (block.type !== "table") return block;
  const [header, ...elements] = present(...block.rows.map(rowLine));
  return rich(header, elements.length > 0 && { type: "rich_text_list", style: "bullet", elements });
}

export const hasTable = ({ blocks }: Message): boolean => blocks.some(({ type }) => type === "table");

export const withoutTables = ({ text, blocks }: Message): Message => ({
  text,
  blocks: present(...blocks.map(withoutTable)),
});
