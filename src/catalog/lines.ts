import { Fault } from "../fault.ts";

/** What is wrong with a playbook's text, and on which line. */
export class LineFault extends Fault {
  readonly line: number;

  constructor(line: number, message: string) {
    super("PLAYBOOK_INVALID", message);
    this.line = line;
  }
}

export const linesOf = (text: string): string[] => text.split(/\r\n?|\n/);

/** The lines of Markdown that are outside its code fences, each with its number. */
export function* linesOutsideCode(markdown: string): Generator<[string, number]> {
  let fence: string | undefined;
  for (const [index, line] of linesOf(markdown).entries()) {
    const marker = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
    if (fence) {
      if (marker?.startsWith(fence) && line.trim() === marker) fence = undefined;
    } else if (marker) fence = marker;
    else yield [line, index + 1];
  }
}

const CONFLICT_START = "<<<<<<<";

/** Markers inside a code fence pass, since playbooks about git show them there. */
export function conflictIn(markdown: string): LineFault | undefined {
  if (!markdown.includes(CONFLICT_START)) return undefined;
  for (const [line, number] of linesOutsideCode(markdown)) {
    if (line.split(" ", 1)[0] !== CONFLICT_START) continue;
    return new LineFault(number, "A merge conflict starts here. Keep one side, and delete the markers.");
  }
  return undefined;
}
