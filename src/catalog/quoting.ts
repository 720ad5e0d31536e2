// People write `Use when: …` and `post to #ops` unquoted and mean the whole line, which YAML refuses or cuts.
import { isAlias, isNode, parseDocument, visit } from "yaml";
import { LineFault } from "./lines.ts";

const ENTRY =
  /^( *(?:[-*•](?:\s+|$))*)(?:("[^"]*"|'[^']*'|<<|[\p{L}\p{N}_$./][^:#"]{0,80}?) ?:(?:\s+|$)|(name|description|triggers|version):)?(.*)$/isu;
const QUOTED = /^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')(?:\s+#.*)?$/s;
const OVER_INDENTED_FIELD = /^\s+(?:name|description|triggers|version|metadata):(?:\s|$)/;
const APOSTROPHE = /(?<=\p{L})'(?=\p{L})/gu;
const COMMENT = /(?:^|\s)#\s.*/g;

const hasContent = (line: string): boolean => /^\s*[^\s#]/.test(line);

/** Whether a value is meant as YAML. `!deploy` is no tag, and `*.ts` or `&more` is no alias or anchor unless it has its partner. */
function isYaml(value: string, frontmatter: string): boolean {
  const document = parseDocument(value, { schema: "failsafe" });
  let isMeant = document.errors.length === 0 && !value.startsWith("{{");
  if (isMeant) {
    visit(document, (_, node) => {
      if (!isNode(node)) return;
      const partner = isAlias(node) ? `&${node.source}` : node.anchor && `*${node.anchor}`;
      if (node.tag?.startsWith("!") || (partner && !frontmatter.includes(partner))) isMeant = false;
    });
  }
  return isMeant;
}

/** As in YAML, a line break is a space and a blank line is a line break. */
const folded = (text: string): string =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => !/^#(?:\s|$)/.test(line))
    .join("\n")
    .trim()
    .replace(/\n(\n*)/g, (_, blank: string) => blank || " ");

/** `yaml` builds a double-quoted text one character at a time, so that form is kept for line breaks. */
const inQuotes = (text: string): string =>
  text.includes("\n") ? JSON.stringify(text) : `'${text.replaceAll("'", "''")}'`;

/** `start` is the line up to its value, spelt as YAML wants it. */
function entryOf(line: string) {
  const [, bullets = "", spaced, key = spaced, value = ""] = ENTRY.exec(line) ?? [];
  const lead = bullets.replace(/[*•]/g, "-").replace(/[^- ]/g, " ");
  // Lines that are indented past this column belong to the entry. It is -1 for a line with no key and no dash.
  const column = key ? lead.length : lead.lastIndexOf("-");
  return { key: key?.toLowerCase(), value, column, start: key ? `${lead}${key}: ` : `${lead.trimEnd()} ` };
}

/** A sentence that only starts with a quotation, or quotes with an apostrophe or a quotation inside them. */
function looselyQuoted(text: string, line: number): string {
  const quote = text.charAt(0);
  const [, first = "", ...others] = text.replace(APOSTROPHE, "").replaceAll('\\"', "").split(quote);
  const opensQuotation = (before: string) => /[\s(]$/.test(before);
  const endsInQuote = others.at(-1) === "";
  if (others.length % 2 === 1) {
    return endsInQuote && (others.length === 1 || opensQuotation(first)) ? text.slice(1, -1) : text;
  }
  if (endsInQuote && ![first, ...others].some(opensQuotation)) return text.slice(1, -1);
  throw new LineFault(line, `This value has no closing quote. End it with ${quote}, and indent any further lines.`);
}

/** What was meant by a value, or undefined where YAML reads it rightly as it is. */
function meantBy(typed: string, key: string | undefined, line: number, frontmatter: string): string | undefined {
  const isProse = key === "description";
  if (/^[|>][+\-\d]{0,2}(?:[ \t]+#.*)?[ \t]*(?:\n|$)/.test(typed)) return undefined;
  if ((QUOTED.test(typed) || (!isProse && /^[[{&*!]/.test(typed))) && isYaml(typed, frontmatter)) return undefined;
  if (/^["']/.test(typed)) return looselyQuoted(folded(typed), line);
  if (key !== "triggers" || !typed.startsWith("[")) return folded(isProse ? typed : typed.replace(COMMENT, ""));
  // Without its brackets, a list is text with commas, which `triggers` also takes.
  const inside = /^\[((?:[^"[\]]|"[^"]*"(?=\s*[,\]]))*)\]$/.exec(folded(typed))?.[1];
  if (inside !== undefined) return inside;
  throw new LineFault(line, "This list has no closing bracket or quote, or lacks a comma. Write it as [one, two].");
}

/** The frontmatter with its plain values in quotes. Every line keeps its number. */
export function withValuesQuoted(typedLines: string[], firstLine: number): string {
  // Editors indent with tabs, and web pages with no-break spaces.
  const lines = typedLines.map((line) => line.replace(/^[\t\u00a0]+/, (indent) => " ".repeat(indent.length)));
  const frontmatter = lines.join("\n");
  if (lines.find(hasContent)?.trimStart().startsWith("{")) return frontmatter;
  const indexAfter = (at: number, test: (line: string) => boolean) =>
    lines.findIndex((line, index) => index > at && test(line));

  for (let at = indexAfter(-1, hasContent); at !== -1; at = indexAfter(at, hasContent)) {
    const { key, value, column, start } = entryOf(lines[at] ?? "");
    if (column === -1) {
      throw new LineFault(
        firstLine + at,
        "This line is not a field. Write it as `key: value`, indent it if it continues the line above, or add a --- line above it if the frontmatter has ended.",
      );
    }
    lines[at] = start + value;
    const isEmpty = !hasContent(value.replace(/^&[\w-]+\s*$/, ""));
    const next = entryOf(lines[indexAfter(at, hasContent)] ?? "");
    const holdsNext = next.column > column || (next.column === column && key && !next.key);
    if (isEmpty && key !== "description" && holdsNext) continue;

    const isOpenList = /^[[{][^\]}]*$/.test(value);
    const end = indexAfter(
      at,
      (line) => /\S/.test(line.slice(0, column + 1)) && !(isOpenList && /^\s*["'#\]}]/.test(line)),
    );
    const below = lines.slice(at + 1, end === -1 ? undefined : end);
    const meant = meantBy([value, ...below].join("\n").trim(), key, firstLine + at, frontmatter);
    if (meant !== undefined) {
      const swallowed = below.findIndex((line) => (key ? OVER_INDENTED_FIELD : /^\s+-\s/).test(line));
      if (swallowed !== -1) {
        throw new LineFault(
          firstLine + at + 1 + swallowed,
          "This line is indented too far. Line it up with the one above.",
        );
      }
      lines.splice(at, below.length + 1, start + inQuotes(meant), ...below.map(() => ""));
    } else if (isOpenList) lines.splice(at + 1, below.length, ...below.map((line) => " ".repeat(column + 1) + line));
    at += below.length;
  }
  return lines.join("\n");
}
