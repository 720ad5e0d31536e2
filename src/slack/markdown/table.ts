import type { KnownBlock, TableBlock } from "@slack/types";
import type { Tokens } from "marked";
import { LIMITS } from "../limits.ts";
import { plainOf, type Span, spansOf, textSpan } from "./inline.ts";
import type { PlaybookLexer } from "./lexer.ts";
import { fitted, LARGE_BLOCK_SIZE, richBlocks, sectionOf, sizeOf } from "./rich-text.ts";

const MAX_HEADER_SIZE = 2000;

type TableRow = TableBlock["rows"][number];

/** Slack takes no empty cell. */
const BLANK: TableRow[number] = { type: "raw_text", text: " " };

/** As many tables as it takes, each under the header. What no table can hold becomes lines of text. */
export function* tableBlocks(table: Tokens.Table, lexer: PlaybookLexer): Generator<KnownBlock> {
  const titles = table.header.map((cell) => spansOf(lexer.inlineOf(cell.text), { bold: true }));
  const header = titles.map(cellOf);
  const room = LARGE_BLOCK_SIZE - sizeOf(header);
  const lines = table.raw.trim().split("\n").slice(2);
  const cellsIn = (line: string) => splitRow(line, titles.length).map((text) => spansOf(lexer.inlineOf(text)));
  if (titles.length > LIMITS.tableColumns || sizeOf(header) > MAX_HEADER_SIZE) {
    yield* asLine(titles);
    for (const line of lines) yield* asLine(cellsIn(line));
    return;
  }
  const column_settings = table.align.map((align) => ({ is_wrapped: true, ...(align && { align }) }));
  let rows: TableRow[] = [];
  let size = 0;
  for (const [index, line] of lines.entries()) {
    const cells = cellsIn(line);
    const row = titles.map((_, column) => cellOf(cells[column] ?? []));
    const added = sizeOf(row);
    if (rows.length === LIMITS.tableRows - 1 || (size + added > room && (rows.length > 0 || index === 0))) {
      yield { type: "table", column_settings, rows: [header, ...rows] };
      [rows, size] = [[], 0];
    }
    if (added > room) yield* asLine(cells);
    else {
      rows.push(row);
      size += added;
    }
  }
  if (rows.length > 0 || lines.length === 0) yield { type: "table", column_settings, rows: [header, ...rows] };
}

/** GitHub drops the cells that a row has too many, mostly for a `|` inside code. Here nothing is dropped. */
function splitRow(line: string, columns: number): string[] {
  const inner = line
    .trim()
    .replace(/^\|/, "")
    .replace(/(?<!\\)\|$/, "");
  const strict = inner.split(/(?<!\\)\|/);
  const cells: string[] = [];
  for (const text of strict) {
    const last = cells.at(-1);
    const inCode = strict.length > columns && last !== undefined && last.split("`").length % 2 === 0;
    if (cells.length === columns || inCode) cells[cells.length - 1] += `|${text}`;
    else cells.push(text);
  }
  return cells.map((cell) => cell.trim().replaceAll("\\|", "|"));
}

const cellOf = (spans: Span[]): TableRow[number] =>
  plainOf(spans) ? { type: "rich_text", elements: [sectionOf(fitted(spans))] } : BLANK;

const asLine = (cells: Span[][]) =>
  richBlocks([
    {
      kind: "text",
      inQuote: false,
      spans: cells.flatMap((spans, index) => [...textSpan(index ? " │ " : ""), ...spans]),
    },
  ]);
