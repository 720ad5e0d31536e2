import { Fault } from "../fault.ts";

/** What is wrong with a playbook's text, and on which line. */
export class LineFault extends Fault {
  readonly line: number;

  constructor(line: number, message: string) {
    super("PLAYBOOK_INVALID", message);
    this.line = line;
  }
}

export interface Frontmatter {
  /** The lines between the fences, the first of which is line `firstLine` of the file. */
  lines: string[];
  firstLine: number;
  /** Where the body starts in the text. */
  end: number;
}

const MAX_LENGTH = 32_000;

/** Finds the frontmatter, which may follow blank lines and HTML comments. */
export function frontmatterOf(text: string): Frontmatter {
  const start = afterComments(text);
  const line = lineAt(text, start);
  const opening = /^-{3,}[ \t]*([a-z]*)[ \t]*(?:\r\n?|\n)/i.exec(text.slice(start));
  if (!opening) {
    throw new LineFault(
      line,
      "The file has no frontmatter. Start it with a --- line, its fields and another --- line.",
    );
  }
  if (!/^(ya?ml)?$/i.test(opening[1] ?? "")) {
    throw new LineFault(line, "Frontmatter must be YAML, and is never run as code. Start it with a plain --- line.");
  }
  const from = start + opening[0].length;
  const closing = /[\r\n](?:-{3,}|\.{3})[ \t]*(?:\r\n?|\n|$)/.exec(text.slice(from - 1));
  if (!closing) throw new LineFault(line, "The frontmatter never ends. Add a --- line after its last field.");
  if (closing.index > MAX_LENGTH) {
    throw new LineFault(line, "The frontmatter is over 32,000 characters. Move long text into the body.");
  }
  const end = from - 1 + closing.index;
  return { lines: linesOf(text.slice(from, end + 1)), firstLine: line + 1, end: end + closing[0].length };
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

export const linesOf = (text: string): string[] => text.split(text.includes("\r") ? /\r\n?|\n/ : "\n");

const lineAt = (text: string, index: number): number => linesOf(text.slice(0, index)).length;
