// Comparing and merging long texts by their lines, in time that grows no faster than they do.

import { rejoin } from "./text-diff.ts";
import { mergeTexts } from "./text-merge.ts";

/** `lines` take the place of the old lines from `start` up to `end`. */
export interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

/** This many lines in common end a change. Fewer would be met by chance, in blank lines and code fences. */
const ANCHOR = 3;
/** With more lines than this between the first change and the last, all of them count as one change. */
const MOST_COMPARED = 30_000;
/** The longest passage that is compared by its words, which costs far more. */
export const MOST_BY_WORDS = 8000;

/** Each with its ending, so that they join to the same text. */
export const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export function changedLines(before: string[], after: string[]): Hunk[] {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [a, b] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  if (Math.max(a.length, b.length) > MOST_COMPARED) return [{ start: head, end: head + a.length, lines: b }];

  const hunks: Hunk[] = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    const [endA, endB] = a[i] === b[j] ? [i + 1, j + 1] : rejoin(a, b, i, j, ANCHOR);
    if (a[i] !== b[j]) hunks.push({ start: head + i, end: head + endA, lines: b.slice(j, endB) });
    [i, j] = [endA, endB];
  }
  return hunks;
}

/** Keeps the changes of both sides. Where both changed the same words, or the same long passage, it is ours. */
export function mergeLines(base: string, ours: string, theirs: string): string {
  const lines = splitLines(base);
  const hunks = [ours, theirs]
    .flatMap((text, side) => changedLines(lines, splitLines(text)).map((hunk) => ({ ...hunk, side })))
    .sort((a, b) => a.start - b.start || a.end - b.end);
  const groups: { start: number; end: number; hunks: typeof hunks }[] = [];
  for (const hunk of hunks) {
    const last = groups.at(-1);
    if (last && hunk.start <= last.end) {
      last.end = Math.max(last.end, hunk.end);
      last.hunks.push(hunk);
    } else groups.push({ start: hunk.start, end: hunk.end, hunks: [hunk] });
  }

  const between = (from: number, to?: number) => lines.slice(from, to).join("");
  // For the whole text, since nothing else runs while it merges.
  let room = MOST_BY_WORDS;
  function merged({ start, end, hunks }: (typeof groups)[number]): string {
    const [was = "", mine = "", yours = ""] = [-1, 0, 1].map((side) => {
      const own = hunks.filter((hunk) => hunk.side === side);
      const changed = own.map((hunk, at) => between(own[at - 1]?.end ?? start, hunk.start) + hunk.lines.join(""));
      return changed.join("") + between(own.at(-1)?.end ?? start, end);
    });
    if (mine === was) return yours;
    const size = Math.max(was.length, mine.length, yours.length);
    if (yours === was || yours === mine || size > room) return mine;
    room -= size;
    return mergeTexts(was, mine, yours);
  }
  const parts = groups.map((group, at) => between(groups[at - 1]?.end ?? 0, group.start) + merged(group));
  return parts.join("") + between(groups.at(-1)?.end ?? 0);
}
