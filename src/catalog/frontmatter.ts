import matter from "gray-matter";
import { type Fields, readFields } from "./fields.ts";
import { LineFault, linesOf } from "./lines.ts";

export interface Frontmatter {
  fields: Fields;
  /** The line of the opening `---`. */
  line: number;
  /** The line of a last comment that may be the body's title, cut off by a missing `---`. */
  possibleTitle?: number;
  body: string;
}

const MAX_LENGTH = 32_000;
const MAX_LINES = 2000;
const OPENING = /^-{3,}[^\S\r\n]*(?:([a-z]+)[^\S\r\n]*)?(?:\r(?!\n)|\r?\n)/i;
const FIELD = /^(?:[a-z_"'][\w."'-]*|Name|Description|Triggers|Version|Metadata) ?:(?!\/\/)/;
/** A comment that is not a field which someone turned off. */
const HEADING = /^#+ +(?![a-z][\w-]*:)\S/;

export const hasFrontmatter = (text: string): boolean => OPENING.test(text.slice(afterComments(text)));

/** Reads the frontmatter, which may follow blank lines and HTML comments. */
export function frontmatterOf(text: string): Frontmatter {
  const start = afterComments(text);
  const line = linesOf(text.slice(0, start)).length;
  const { lines, body } = fenced(text.slice(start), line);
  refuseBodyText(lines, line + 1);
  // gray-matter would run `---js` as code and knows only one spelling of the fences, so it is given that one.
  const { data: fields } = matter(["---", ...lines, "---"].join("\n"), {
    engines: { yaml: (source) => readFields(linesOf(source), line) },
  });
  const endsInHeading = HEADING.test(lines.at(-1) ?? "") && lines.at(-2)?.trim() === "";
  return { fields, line, possibleTitle: endsInHeading ? line + lines.length : undefined, body };
}

function afterComments(text: string): number {
  const space = /\s*/y;
  for (;;) {
    space.test(text);
    const end = text.startsWith("<!--", space.lastIndex) ? text.indexOf("-->", space.lastIndex) : -1;
    if (end === -1) return space.lastIndex;
    space.lastIndex = end + "-->".length;
  }
}

/** Checks the fences, which gray-matter does not: without a closing one, it takes the whole file for frontmatter. */
function fenced(text: string, line: number): { lines: string[]; body: string } {
  const opening = OPENING.exec(text);
  if (!opening) {
    throw new LineFault(
      line,
      "The file has no frontmatter. Start it with a --- line, its fields and another --- line.",
    );
  }
  if (!/^(ya?ml)?$/i.test(opening[1] ?? "")) {
    throw new LineFault(line, "Frontmatter must be YAML, and is never run as code. Start it with a plain --- line.");
  }
  const inside = text.slice(opening[0].length);
  const closing = /(?<![^\r\n])(?:-{3,}|\.{3})([^\r\n]*)(?:\r\n?|\n)?/.exec(inside);
  const close = "Add a --- line after its last field";
  if (!closing) throw new LineFault(line, `The frontmatter never ends. ${close}.`);
  const lines = linesOf(inside.slice(0, closing.index)).slice(0, -1);
  if (closing.index > MAX_LENGTH || lines.length > MAX_LINES) {
    throw new LineFault(
      line,
      `The frontmatter is over 32,000 characters or 2,000 lines. ${close}, or move long text into the body.`,
    );
  }
  if (closing[1]?.trim()) throw new LineFault(line, `The frontmatter never ends. ${close}, with nothing else on it.`);
  return { lines, body: inside.slice(closing.index + closing[0].length) };
}

/**
 * Without its closing `---`, frontmatter runs on to the body's first rule, and a heading or `Note: …` is valid YAML.
 * A rule has a blank line above it, which a closing fence seldom has.
 */
function refuseBodyText(lines: string[], firstLine: number): void {
  if (lines.at(-1)?.trim() !== "") return;
  const lastField = lines.findLastIndex((line) => FIELD.test(line));
  const start = lines.findIndex(
    (line, index) => index > lastField && (HEADING.test(line) || (/^[^\s#]/.test(line) && !lines[index - 1]?.trim())),
  );
  if (lastField === -1 || start === -1) return;
  throw new LineFault(
    firstLine + start,
    "The body seems to start here, inside the frontmatter. Add a --- line above it. If this is frontmatter, delete the blank line before its closing ---.",
  );
}
