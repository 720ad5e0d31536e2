import type { RichTextBlock, RichTextBlockElement, RichTextList, RichTextSection } from "@slack/types";
import { LIMITS } from "../limits.ts";
import { type Span, textSpan } from "./inline.ts";
import { chunksOf } from "./pieces.ts";

/** A stretch of a document that Slack draws as one paragraph, list item or piece of code. */
export type Part = { inQuote: boolean } & (
  | { kind: "text"; spans: Span[] }
  | { kind: "item"; spans: Span[]; indent: number; number?: number }
  | { kind: "code"; text: string }
);

const MAX_TEXT = LIMITS.section - 100;
/** Blocks are kept this small so that pages fill evenly. */
const BLOCK_SIZE = 3000;
/** Code and tables read badly when cut, so one may take most of a page. */
export const LARGE_BLOCK_SIZE = 8000;
/** Counted for each piece of text, which keeps a page of many small pieces from growing without bound. */
const OVERHEAD = 8;

/** How much of a message's room this takes. */
export function sizeOf(node: unknown): number {
  if (typeof node !== "object" || node === null) return 0;
  let size = 0;
  for (const [key, value] of Object.entries(node)) {
    size += typeof value === "string" && (key === "text" || key === "url") ? value.length + OVERHEAD : sizeOf(value);
  }
  return size;
}

export const sectionOf = (elements: Span[]): RichTextSection => ({ type: "rich_text_section", elements });

/** Parts that belong together, in as few blocks as their size allows. */
export function* richBlocks(parts: Iterable<Part>): Generator<RichTextBlock> {
  for (const group of groupsOf(elementsOfAll(parts))) {
    const elements: RichTextBlockElement[] = [];
    for (const element of group) append(elements, element);
    yield { type: "rich_text", elements };
  }
}

function* elementsOfAll(parts: Iterable<Part>): Generator<RichTextBlockElement> {
  for (const part of parts) yield* elementsOf(part);
}

/** Slack takes no text that is empty, and none over 3,000 characters. */
export const fitted = (spans: Span[]): Span[] =>
  spans.flatMap((span) => Array.from(chunksOf(span.text, MAX_TEXT), (text) => ({ ...span, text })));

function* elementsOf(part: Part): Generator<RichTextBlockElement> {
  const border = part.inQuote ? { border: 1 as const } : {};
  if (part.kind === "code") {
    for (const chunk of chunksOf(part.text, LARGE_BLOCK_SIZE - 5 * OVERHEAD)) {
      yield { type: "rich_text_preformatted", elements: fitted(textSpan(chunk)), ...border };
    }
    return;
  }
  let item = part.kind === "item" ? part : undefined;
  for (const spans of groupsOf(item && part.spans.length === 0 ? textSpan(" ") : fitted(part.spans))) {
    if (item) {
      const indent = Math.min(item.indent, LIMITS.listIndent);
      const order = item.number ? { style: "ordered" as const, offset: item.number - 1 } : { style: "bullet" as const };
      yield { type: "rich_text_list", ...order, indent, elements: [sectionOf(spans)], ...border };
    } else yield part.inQuote ? { type: "rich_text_quote", elements: spans } : sectionOf(spans);
    item = undefined;
  }
}

/** In order, as many at a time as fit in a block. */
function* groupsOf<Item>(items: Iterable<Item>): Generator<Item[]> {
  let group: Item[] = [];
  let size = 0;
  for (const item of items) {
    const added = sizeOf(item);
    if (size > 0 && size + added > BLOCK_SIZE) {
      yield group;
      [group, size] = [[], 0];
    }
    group.push(item);
    size += added;
  }
  if (size > 0) yield group;
}

function append(elements: RichTextBlockElement[], element: RichTextBlockElement): void {
  const last = elements.at(-1);
  if (last?.type === "rich_text_list" && element.type === "rich_text_list" && continues(last, element)) {
    last.elements.push(...element.elements);
  } else if (
    last?.type === element.type &&
    (element.type === "rich_text_quote" || element.type === "rich_text_section")
  ) {
    // Slack runs neighbouring paragraphs together.
    elements.push({ ...element, elements: [...textSpan("\n"), ...element.elements] });
  } else elements.push(element);
}

type List = RichTextList & { offset?: number };

const continues = (list: List, next: List): boolean =>
  list.style === next.style &&
  list.indent === next.indent &&
  list.border === next.border &&
  (list.offset === undefined || list.offset + list.elements.length === next.offset);
