import { parseDocument } from "yaml";
import { messageOf } from "../fault.ts";
import { type Frontmatter, LineFault } from "./frontmatter.ts";

// People write `Use when: …` and `post to #ops` unquoted and mean the whole line, which YAML refuses or cuts. So the
// outline is read here, and the YAML parser sees only the values that use its syntax.

/** A key's value as it was typed (the rest of its line, and the lines below), or as YAML gave it. */
export type Field = { line: number } & (Typed | { value: unknown });
type Typed = { head: string; below: string[] };
export type Fields = Map<string, Field>;

/** The parser is slow enough to stall a server, so a longer value is taken as typed. */
const MAX_YAML = 8000;
const MAX_LIST_LINES = 500;

const KEY = /^["']?([^\s#:"'[{-][^:"']{0,80})["']?:(?:\s|$)|^(name|description|triggers|version):/i;
const ANCHOR = /[:-][ \t]+&[\w-]+(?:\s|$)/;
const ALIAS = /[:[,-][ \t]*\*[\w-]+[ \t]*(?:[,\]}]|$)/;
const BLOCK = /^[|>][+\-\d]{0,2}(?:\s+#.*)?$/;
const SIMPLY_QUOTED = /^(?:"[^"\\\n]*"|'[^'\n]*')$/;
const LIST_ITEM = /^\s*[-*•](?:\s|$)/;
const PHRASE_KEY = /^(?:keyword|phrase|pattern|command|example|trigger|value|primary|secondary)s?$/;
const COMMENT = /(?:^|\s)#\s.*/;

export function fieldsOf({ lines, firstLine }: Frontmatter): Fields {
  const usesAliases =
    lines.some((line) => line.includes("&") && ANCHOR.test(line)) && lines.some((line) => ALIAS.test(line));
  const isJson = lines[0]?.startsWith("{");
  const whole = usesAliases || isJson ? parseYaml(lines.join("\n"), firstLine) : undefined;
  return whole instanceof Map ? parsedFields(whole, firstLine) : outline(lines, firstLine);
}

/** The fields inside a field such as `metadata`. */
export function fieldsIn(field: Field | undefined): Fields {
  if (!field) return new Map();
  if ("value" in field) return parsedFields(field.value, field.line);
  const lines = [field.head, ...field.below];
  if (!lines.some((line) => /triggers|version/i.test(line))) return new Map();
  const isFlow = lines.find(hasContent)?.trimStart().startsWith("{");
  return isFlow
    ? parsedFields(parseYaml(lines.join("\n"), field.line), field.line)
    : outline(field.below, field.line + 1);
}

export function textOf(field: Field, key: string): string {
  const value = "value" in field ? field.value : scalarOf(field, field.line);
  if (typeof value === "string") return value.trim();
  throw new LineFault(field.line, `\`${key}\` must be text. Write it after the colon.`);
}

/** A name or a version, which holds no spaces: what follows ` # ` is a comment. */
export const wordOf = (field: Field, key: string): string => withoutComment(textOf(field, key));

/** A list in brackets, one item a line, or text with commas. */
export function phrasesOf(field: Field): string[] {
  const phrases = flattened("value" in field ? field.value : listOf(field, field.line));
  return [...new Set(phrases.map((phrase) => phrase.trim()))].filter(Boolean);
}

function flattened(value: unknown): string[] {
  if (typeof value === "string") return splitPhrases(value);
  if (Array.isArray(value)) return value.flatMap((item) => (typeof item === "string" ? item : flattened(item)));
  return value instanceof Map
    ? [...value].flatMap(([key, inner]) => (PHRASE_KEY.test(key) ? flattened([inner]) : []))
    : [];
}

function outline(lines: string[], firstLine: number): Fields {
  const fields: Fields = new Map();
  const margin = lines.find(hasContent)?.search(/\S/) ?? 0;
  let below: string[] = [];
  for (const [index, line] of lines.entries()) {
    const text = outdented(line, margin);
    const match = KEY.exec(text);
    if (match) {
      below = [];
      const key = (match[1] ?? match[2] ?? "").trim().toLowerCase();
      if (!fields.has(key))
        fields.set(key, { line: firstLine + index, head: text.slice(match[0].length).trim(), below });
    } else if (!text.startsWith("#")) below.push(text);
  }
  return fields;
}

function parsedFields(map: unknown, line: number): Fields {
  return new Map(map instanceof Map ? [...map].map(([key, value]) => [String(key), { line, value }]) : []);
}

function scalarOf(typed: Typed, line: number): string {
  if (BLOCK.test(typed.head)) return blockOf(typed);
  const lines = contentOf(typed);
  if (!/^(?:["']|!!str\s)/.test(lines[0] ?? "")) return folded(lines);
  const source = lines.join("\n");
  const value = SIMPLY_QUOTED.test(source) ? source.slice(1, -1) : parseYaml(source, line);
  // Not YAML: an apostrophe or a quotation inside the quotes, or a sentence that only starts with one.
  return typeof value === "string" ? value : folded(lines).replace(/^(["'])(.*)\1$/s, "$2");
}

function blockOf({ head, below }: Typed): string {
  const margin = below.find((line) => line.trim())?.search(/\S/) ?? 0;
  const lines = below.map((line) => outdented(line, margin));
  return head.startsWith("|") ? lines.join("\n") : folded(lines);
}

/** As in YAML: a line break is a space, unless a blank or indented line is next to it. */
function folded(lines: string[]): string {
  const flush = (line = "") => /^\S/.test(line);
  const breakAfter = (index: number): string => {
    if (!flush(lines[index])) return "\n";
    if (flush(lines[index + 1])) return " ";
    let next = index + 1;
    while (lines[next] === "") next++;
    return flush(lines[next]) ? "" : "\n";
  };
  return lines.map((line, index) => (index === lines.length - 1 ? line : line + breakAfter(index))).join("");
}

function listOf(typed: Typed, line: number): unknown {
  const rows = [typed.head, ...typed.below].filter(hasContent);
  if (rows.length > MAX_LIST_LINES) throw new LineFault(line, "This list is over 500 lines long. Shorten it.");
  const first = rows[0]?.trim() ?? "";
  if (first.startsWith("[")) return bracketed(rows.join("\n").trim(), line);
  if (LIST_ITEM.test(first) || (!hasContent(typed.head) && KEY.test(first))) return itemsOf(rows, line);
  if (/^(?:null|~)$/.test(first)) return [];
  const source = rows.join(" ").trim();
  if (BLOCK.test(typed.head)) return LIST_ITEM.test(typed.below[0] ?? "") ? itemsOf(typed.below, line) : blockOf(typed);
  return SIMPLY_QUOTED.test(source) ? source.slice(1, -1) : withoutComment(source);
}

function bracketed(source: string, line: number): unknown {
  const inside = /^\[(.*)\](?:\s+#[^\n]*)?$/s.exec(source)?.[1];
  if (inside === undefined) throw new LineFault(line, "This list has no closing bracket. End it with ].");
  const value = /\\|''|[{[]|\s#\s/.test(inside) ? parseYaml(source, line) : undefined;
  return value ?? splitPhrases(inside.replace(/\s+/g, " "));
}

/** The items of a dashed list, also where other tools' formats nest them under keys such as `keywords:`. */
function itemsOf(rows: string[], line: number): unknown[] {
  const items: (Typed & { key?: string })[] = [];
  for (const row of rows) {
    const text = row.replace(LIST_ITEM, "").trim();
    const [start = "", key] = /^([\w-]+):(?:\s+|$)/.exec(text) ?? [];
    const isItem = LIST_ITEM.test(row);
    // `- review: the code` is a phrase with a colon in it.
    if (key && (!isItem || PHRASE_KEY.test(key) || /^(?:type|name|id)$/.test(key))) {
      items.push({ key, head: text.slice(start.length), below: [] });
    } else if (isItem) items.push({ head: text, below: [] });
    else items.at(-1)?.below.push(text);
  }
  return items.flatMap((item) => {
    if (item.key && !PHRASE_KEY.test(item.key)) return [];
    if (item.key && item.head.startsWith("[") && item.head.endsWith("]")) return bracketed(item.head, line);
    return /^["']/.test(item.head) ? scalarOf(item, line) : withoutComment(scalarOf(item, line));
  });
}

function splitPhrases(text: string): string[] {
  const phrase = /(?:"([^"]*)"|'([^']*)'|“([^“”]*)”)(?=[ \t]*(?:[,，、\n]|$))|[^\s,，、][^,，、\n]*/g;
  return Array.from(text.matchAll(phrase), (match) => match[1] ?? match[2] ?? match[3] ?? match[0]);
}

const hasContent = (line: string): boolean => /^\s*[^\s#]/.test(line);
const withoutComment = (text: string): string => text.replace(COMMENT, "").trim();
const outdented = (line: string, margin: number): string =>
  margin === 0 ? line : line.slice(Math.min(margin, line.search(/\S|$/)));

/** A value's lines, without indentation, comment lines, or blank lines around them. */
function contentOf({ head, below }: Typed): string[] {
  if (below.length === 0) return [head];
  const lines = [head, ...below].map((line) => line.trim()).filter((line) => !/^#(?:\s|$)/.test(line));
  return lines.slice(lines.findIndex(Boolean), lines.findLastIndex(Boolean) + 1);
}

/** Undefined if it is not YAML. The failsafe schema keeps `1.10` and `9:30` as they were typed. */
function parseYaml(source: string, line: number): unknown {
  if (source.length > MAX_YAML) return undefined;
  try {
    const document = parseDocument(source, {
      schema: "failsafe",
      merge: true,
      uniqueKeys: false,
      prettyErrors: false,
    });
    return document.errors.length > 0 ? undefined : document.toJS({ mapAsMap: true });
  } catch (error) {
    if (!messageOf(error).includes("alias count")) return undefined;
    throw new LineFault(line, "The frontmatter's YAML aliases expand too far (an alias bomb). Write the values out.");
  }
}
