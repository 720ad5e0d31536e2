import type { KnownBlock } from "@slack/types";
import type { MarkedToken, Tokens } from "marked";
import { plainOf, type Run, runsOf, textRun } from "./inline.ts";
import { known, type PlaybookLexer } from "./lexer.ts";
import { type Part, richBlocks } from "./rich-text.ts";
import { tableBlocks } from "./table.ts";

const MAX_HEADER = 150;
/** A line this long that stops mid-sentence was wrapped by an editor. Shorter ones are meant as lines. */
const WRAPPED =
  /(?<=[^\n]{59}[^\s\\.:!?>|*])\n[ \t]*(?![*<|\s])|(?<=[^\s\\>])\n[ \t]*(?=\p{Ll}+[ ,.])(?<=[^\n]{40}\n[ \t]*)/gu;

interface Place {
  lexer: PlaybookLexer;
  quoted: boolean;
  indent: number;
}

/** The blocks for one top-level token. */
export function* blocksOf(token: MarkedToken, lexer: PlaybookLexer): Generator<KnownBlock> {
  if (token.type === "hr") return yield { type: "divider" };
  if (token.type === "heading" && token.depth <= 2) {
    const runs = runsOf(lexer.spans(token.text));
    const text = plainOf(runs).trim();
    // A header cannot hold a link, and Slack reads entities in it.
    if (text && text.length <= MAX_HEADER && !/[<\n]|&\w+;/.test(text) && runs.every((run) => run.type === "text")) {
      return yield { type: "header", text: { type: "plain_text", text, emoji: false } };
    }
  }
  // A table cannot sit inside rich text, so it interrupts the list or quote that it is in.
  const items = walk(token, { lexer, quoted: false, indent: 0 });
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

function* walk(token: MarkedToken, place: Place): Generator<Part | Tokens.Table> {
  const { lexer, quoted } = place;
  switch (token.type) {
    case "space":
    case "checkbox":
      return;
    case "table":
      return yield token;
    case "list":
      return yield* walkList(token, place);
    case "blockquote":
      for (const child of known(token.tokens)) yield* walk(child, { ...place, quoted: true });
      return;
    case "code":
      return yield { kind: "code", quoted, text: captioned(token) };
    case "html":
      return yield { kind: "code", quoted, text: token.raw.trimEnd() };
    case "heading":
      return yield { kind: "text", quoted, runs: runsOf(lexer.spans(token.text), { bold: true }) };
    case "paragraph":
    case "text":
      return yield { kind: "text", quoted, runs: proseOf(token.text, lexer) };
    default:
      return yield { kind: "text", quoted, runs: textRun(token.raw.trim()) };
  }
}

function* walkList(list: Tokens.List, place: Place): Generator<Part | Tokens.Table> {
  const { lexer, quoted, indent } = place;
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
    const runs = [...textRun(prefix), ...proseOf(item.task ? source.replace(/^\[[ xX]\] +/, "") : source, lexer)];
    yield number === 0 ? { kind: "text", quoted, runs } : { kind: "item", quoted, runs, indent, number };
    for (const child of rest) yield* walk(child, { ...place, indent: indent + 1 });
  }
}

const isProse = (token: MarkedToken) => token.type === "paragraph" || token.type === "text";

const proseOf = (text: string, lexer: PlaybookLexer): Run[] => runsOf(lexer.spans(text.trim().replace(WRAPPED, " ")));

/** A fence's language is not shown, but anything more on its line, such as a file's name, is. */
const captioned = ({ lang = "", text }: Tokens.Code): string =>
  /^[\w+#.-]{0,30}$/.test(lang) ? text : `${lang}\n${text}`;
