import type { KnownBlock } from "@slack/types";
import type { MarkedToken, Tokens } from "marked";
import { LIMITS } from "../limits.ts";
import { plainOf, type Span, spansOf, textSpan } from "./inline.ts";
import { known, type PlaybookLexer } from "./lexer.ts";
import { type Part, richBlocks } from "./rich-text.ts";
import { tableBlocks } from "./table.ts";

/** A line this long that stops mid-sentence was wrapped by an editor. Shorter ones are meant as lines. */
const WRAPPED =
  /(?<=[^\n]{59}[^\s\\.:!?>|*])\n[ \t]*(?![*<|\s])|(?<=[^\s\\>])\n[ \t]*(?=\p{Ll}+[ ,.])(?<=[^\n]{40}\n[ \t]*)/gu;

interface Nesting {
  lexer: PlaybookLexer;
  inQuote: boolean;
  indent: number;
}

/** The blocks for one top-level token. */
export function* blocksOf(token: MarkedToken, lexer: PlaybookLexer): Generator<KnownBlock> {
  if (token.type === "hr") return yield { type: "divider" };
  if (token.type === "heading" && token.depth <= 2) {
    const spans = spansOf(lexer.inlineOf(token.text));
    const text = plainOf(spans).trim();
    // A header cannot hold a link, and Slack reads entities in it.
    if (
      text &&
      text.length <= LIMITS.header &&
      !/[<\n]|&\w+;/.test(text) &&
      spans.every((span) => span.type === "text")
    ) {
      return yield { type: "header", text: { type: "plain_text", text, emoji: false } };
    }
  }
  // A table cannot sit inside rich text, so it interrupts the list or quote that it is in.
  const items = walk(token, { lexer, inQuote: false, indent: 0 });
  let table: Tokens.Table | undefined;
  function* upToTable(): Generator<Part> {
    table = undefined;
    for (let next = items.next(); !next.done; next = items.next()) {
      if ("kind" in next.value) yield next.value;
      else {
        table = next.value;
        return;
      }
    }
  }
  do {
    yield* richBlocks(upToTable());
    if (table) yield* tableBlocks(table, lexer);
  } while (table);
}

function* walk(token: MarkedToken, nesting: Nesting): Generator<Part | Tokens.Table> {
  const { lexer, inQuote } = nesting;
  switch (token.type) {
    case "space":
    case "checkbox":
      return;
    case "table":
      return yield token;
    case "list":
      return yield* walkList(token, nesting);
    case "blockquote":
      for (const child of known(token.tokens)) yield* walk(child, { ...nesting, inQuote: true });
      return;
    case "code":
      return yield { kind: "code", inQuote, text: captioned(token) };
    case "html":
      return yield { kind: "code", inQuote, text: token.raw.trimEnd() };
    case "heading":
      return yield { kind: "text", inQuote, spans: spansOf(lexer.inlineOf(token.text), { bold: true }) };
    case "paragraph":
    case "text":
      return yield { kind: "text", inQuote, spans: proseOf(token.text, lexer) };
    default:
      return yield { kind: "text", inQuote, spans: textSpan(token.raw.trim()) };
  }
}

function* walkList(list: Tokens.List, nesting: Nesting): Generator<Part | Tokens.Table> {
  const { lexer, inQuote, indent } = nesting;
  for (const [index, item] of list.items.entries()) {
    const children = known(item.tokens).filter((child) => child.type !== "space" && child.type !== "checkbox");
    const end = children.findIndex((child) => !isProse(child));
    const rest = end === -1 ? [] : children.splice(end);
    const source = children
      .filter(isProse)
      .map((child) => child.text)
      .join("  \n");
    const number = list.ordered ? Number(list.start) + index : undefined;
    // Slack cannot count from 0.
    const prefix = (number === 0 ? "0. " : "") + (item.task ? (item.checked ? "☑ " : "☐ ") : "");
    const spans = [...textSpan(prefix), ...proseOf(item.task ? source.replace(/^\[[ xX]\] +/, "") : source, lexer)];
    yield number === 0 ? { kind: "text", inQuote, spans } : { kind: "item", inQuote, spans, indent, number };
    for (const child of rest) yield* walk(child, { ...nesting, indent: indent + 1 });
  }
}

const isProse = (token: MarkedToken) => token.type === "paragraph" || token.type === "text";

const proseOf = (text: string, lexer: PlaybookLexer): Span[] =>
  spansOf(lexer.inlineOf(lexer.keepsLines ? text.trim() : text.trim().replace(WRAPPED, " ")));

/** A fence's language is not shown, but anything more on its line, such as a file's name, is. */
const captioned = ({ lang = "", text }: Tokens.Code): string =>
  /^[\w+#.-]{0,30}$/.test(lang) ? text : `${lang}\n${text}`;
