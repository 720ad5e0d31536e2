import type { KnownBlock } from "@slack/types";
import type { MarkedToken } from "marked";
import { pacer } from "../../deadline.ts";
import { plainText } from "../blocks/plain-text.ts";
import { LIMITS } from "../limits.ts";
import { blocksOf } from "./blocks.ts";
import { PlaybookLexer } from "./lexer.ts";
import { piecesOf } from "./pieces.ts";
import { richBlocks, sizeOf } from "./rich-text.ts";

// Both leave room in a message for a title and buttons.
const MAX_BLOCKS = LIMITS.messageBlocks - 8;
const MAX_SIZE = LIMITS.messageText - 1500;
const MAX_MOVED = 4;
const SHORT_PARAGRAPH = 300;
/** A reference file's own frontmatter is shown as code: as Markdown it would be one long heading. */
const FRONTMATTER = /^---\r?\n[\w-]+:.{0,4000}?\n---\r?\n/s;

/** Deeper headings are too many to choose from. */
const DEEPEST_LISTED = 3;

export interface Heading {
  text: string;
  depth: number;
  /** Counts from 0. */
  page: number;
}

export const toPages = async (...text: Parameters<typeof toDocument>): Promise<KnownBlock[][]> =>
  (await toDocument(...text)).pages;

/** The whole text as Block Kit, one message a page. Other work gets its turn while a long text is converted. */
export async function toDocument(
  markdown: string,
  { keepLines = false } = {},
): Promise<{ pages: KnownBlock[][]; headings: Heading[] }> {
  const lexer = new PlaybookLexer(keepLines);
  const pause = pacer();
  const tokens: MarkedToken[] = [];
  for (const piece of piecesOf(markdown.toWellFormed().replace(FRONTMATTER, "~~~~\n$&~~~~\n"))) {
    const more = lexer.blocks(piece).filter((token) => token.type !== "space");
    carryNumbering(tokens.at(-1), more[0]);
    tokens.push(...more);
    await pause();
  }
  const pager = new Pager();
  const depths = new Map<KnownBlock, number>();
  for (const [index, token] of tokens.entries()) {
    for (const block of blocksOf(token, lexer)) {
      if (token.type === "heading" && token.depth <= DEEPEST_LISTED) depths.set(block, token.depth);
      pager.add(block, leadsIn(token, tokens[index - 1]));
      await pause();
    }
    await pause();
  }
  const pages = pager.finish();
  const headings = pages.flatMap((blocks, page) =>
    blocks.flatMap((block) => {
      const depth = depths.get(block);
      return depth ? { text: plainText([block]), depth, page } : [];
    }),
  );
  return { pages, headings };
}

/** A file that is not Markdown, as code. */
export function codePages(text: string): KnownBlock[][] {
  const code = text.toWellFormed().replace(/\r\n?/g, "\n").trimEnd();
  return inPages(richBlocks([{ kind: "code", inQuote: false, text: code }]));
}

export function inPages(blocks: Iterable<KnownBlock>): KnownBlock[][] {
  const pager = new Pager();
  for (const block of blocks) pager.add(block, false);
  return pager.finish();
}

/** A list that was cut in two counts on, even if its author numbered every item 1. */
function carryNumbering(before?: MarkedToken, after?: MarkedToken): void {
  if (before?.type !== "list" || after?.type !== "list" || !before.ordered || !after.ordered) return;
  after.start = Math.max(Number(after.start), Number(before.start) + before.items.length);
}

/** Whether a page should not end on this: a heading, or a short introduction to what comes next. */
function leadsIn(token: MarkedToken, before?: MarkedToken): boolean {
  if (token.type !== "paragraph") return token.type === "heading" || token.type === "hr";
  return token.text.length < SHORT_PARAGRAPH && (before?.type === "heading" || /[:：]\**$/.test(token.text));
}

type Placed = { block: KnownBlock; size: number; leadsIn: boolean };

const fits = (page: Placed[]): boolean =>
  page.length <= MAX_BLOCKS &&
  page.reduce((sum, { size }) => sum + size, 0) <= MAX_SIZE &&
  page.filter(({ block }) => block.type === "table").length <= 1;

class Pager {
  readonly #full: Placed[][] = [];
  #page: Placed[] = [];

  /** A block that `leadsIn`, such as a heading, moves to the next page with what follows it. */
  add(block: KnownBlock, leadsIn: boolean): void {
    const placed = { block, size: sizeOf(block), leadsIn };
    const page = [...this.#page, placed];
    if (this.#page.length === 0 || fits(page)) {
      this.#page = page;
      return;
    }
    const start = Math.max(this.#page.findLastIndex((earlier) => !earlier.leadsIn) + 1, this.#page.length - MAX_MOVED);
    const cut = start > 0 && fits(page.slice(start)) ? start : this.#page.length;
    this.#full.push(page.slice(0, cut));
    this.#page = page.slice(cut);
  }

  finish(): KnownBlock[][] {
    if (this.#page.length === 0)
      return [[{ type: "context", elements: [{ type: "plain_text", text: "This file is empty." }] }]];
    return [...this.#full, this.#page].map((page) => page.map(({ block }) => block));
  }
}
