import { counted, quoted } from "./words.ts";

export interface Replacement {
  old: string;
  new: string;
  /** Every occurrence. Without it there must be exactly one. */
  all?: boolean;
}

/** Twice what a playbook may be: enough to be told that it is too long, and a bound on what `all` can make. */
const MOST_CHARACTERS = 2 * 1024 * 1024;

/** Makes each in turn and touches nothing else, or else makes none. `\n` in them stands for the text's own line ending. */
export function replaceExactly(text: string, replacements: Replacement[]): { text: string } | { fault: string } {
  const ending = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const asInText = (part: string) => part.replace(/\r\n?|\n/g, ending);
  let result = text;
  for (const { old, new: fresh, all } of replacements) {
    const around = result.split([asInText(old), old].find((form) => result.includes(form)) ?? old);
    const count = around.length - 1;
    if (count === 0) return { fault: `${quoted(old)} is not in the text.` };
    if (count > 1 && !all) return { fault: `${quoted(old)} is in the text ${counted(count, "time")}.` };
    if (result.length + count * (fresh.length - old.length) > MOST_CHARACTERS)
      return { fault: "The text would be far over 1 MB." };
    result = around.join(asInText(fresh));
  }
  return { text: result };
}
