// Playbooks that are there but do not load, for whoever asks for one.

import { nameAt } from "./playbook-folder.ts";
import type { Problem } from "./types.ts";
import { wordsOf } from "./words.ts";

const MOST_MATCHES = 3;

/** The name that it would have if it loaded. */
export const nameOfProblem = ({ folder }: Problem): string => nameAt(folder.replace(/\.md$/i, ""));

export const brokenText = ({ folder, file, line, message }: Problem): string =>
  `\`${folder}\` cannot be loaded${file && line ? ` (${file}, line ${line})` : ""}. ${message}`;

/** A broken playbook has only its name to go by: that holds all of the words, or they hold all of it. */
export function brokenAmong(problems: readonly Problem[], query: string): Problem[] {
  const asked = wordsOf(query);
  const holds = (all: string[], some: string[]) => some.length > 0 && some.every((word) => all.includes(word));
  return problems
    .filter((problem) => {
      const own = wordsOf(nameOfProblem(problem));
      return holds(own, asked) || holds(asked, own);
    })
    .slice(0, MOST_MATCHES);
}
