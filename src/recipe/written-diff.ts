// What changed in a written playbook's text, by line number.

import type { RecipeDiff } from "./diff.ts";
import { changedLines, type Hunk, MOST_BY_WORDS, splitLines } from "./line-changes.ts";
import type { Recipe } from "./schema.ts";
import { changedParts } from "./text-diff.ts";
import { clip, counted } from "./words.ts";
import { isWritten, linesAbove, otherFields } from "./written.ts";

const MOST_HUNKS = 12;
const BRIEF_TEXT = 150;

const bodyOf = (recipe: Recipe): string => (isWritten(recipe) ? recipe.body : "");

/** One screen asks for the same pair's diff in brief and in full. */
const compared = new WeakMap<Recipe, { before: Recipe; lines: string[]; hunks: Hunk[] }>();

function compare(before: Recipe, after: Recipe) {
  const known = compared.get(after);
  if (known?.before === before) return known;
  // A file that comes back from another editor may have other line endings, and nobody could see that change.
  const linesOf = (recipe: Recipe) => splitLines(bodyOf(recipe).replace(/\r\n?/g, "\n"));
  const lines = linesOf(before);
  const result = { before, lines, hunks: changedLines(lines, linesOf(after)) };
  compared.set(after, result);
  return result;
}

const place = (first: number, count: number): string =>
  count > 1 ? `lines ${first + 1}–${first + count}` : `line ${first + 1}`;

/** The fields of the frontmatter that no other line of a diff shows, as one text. */
export function otherFieldsText(recipe: Recipe): string | undefined {
  const { top = [], metadata = [] } = isWritten(recipe) ? otherFields(recipe) : {};
  return [...top, ...metadata].join("\n") || undefined;
}

/** Adds to `diff`. Removed lines are numbered as they were, and all others as they are. */
export function diffBodies(diff: RecipeDiff, before: Recipe, after: Recipe, most: (room: number) => number): void {
  if (bodyOf(before) === bodyOf(after)) return;
  const { lines, hunks } = compare(before, after);
  if (hunks.length === 0) diff.changes.push("Text: only its line endings changed");
  const quote = (text: string) => `“${clip(text.replace(/\n$/, ""), most(BRIEF_TEXT))}”`;
  const above = linesAbove(before);
  let [shift, room] = [linesAbove(after), 8 * MOST_BY_WORDS];
  for (const { start, end, lines: added } of hunks.slice(0, most(MOST_HUNKS))) {
    const [was, now] = [lines.slice(start, end).join(""), added.join("")];
    const [oldPlace, newPlace] = [place(start + above, end - start), place(start + shift, added.length)];
    const size = Math.max(was.length, now.length);
    if (was && now && size <= Math.min(room, MOST_BY_WORDS)) {
      room -= size;
      const parts = size <= BRIEF_TEXT ? [[was, now]] : changedParts(was, now, most(100));
      for (const part of parts) diff.changes.push(`Text, ${newPlace}: ${part.map(quote).join(" → ")}`);
    } else {
      if (now) diff.changes.push(`Added ${newPlace}: ${quote(now)}`);
      if (was) diff.removals.push(`Removed ${oldPlace}: ${quote(was)}`);
    }
    shift += added.length - (end - start);
  }
  if (hunks.length > most(MOST_HUNKS)) diff.changes.push(`Text: ${counted(hunks.length - MOST_HUNKS, "more change")}`);
}
