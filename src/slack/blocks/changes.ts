// Differences between two recipes: in brief where room is short, and in full over as many pages as it takes.

import type { Button, KnownBlock } from "@slack/types";
import { diffRecipes, linesOf, wholeDiff } from "../../recipe/diff.ts";
import type { Recipe } from "../../recipe/schema.ts";
import { isWritten } from "../../recipe/written.ts";
import type { Diff, Revision } from "../../store/records.ts";
import { chunksOf } from "../markdown/pieces.ts";
import { bullets, fitting, list, paragraph, present } from "./blocks.ts";
import { inPlainWords } from "./plain-words.ts";

export type Section = [title: string, lines: string[]];

const CHANGES_ROOM = 700;
const BRIEF_ROOM = 1400;
/** Leaves room in a message for a recipe's summary above it. */
const PAGE_ROOM = 5000;
const LONGEST_LINE = 2400;

const worded = (lines: string[], recipe?: Recipe): string[] => lines.map((line) => inPlainWords(line, recipe));

/** `recipe` is the one after the change. */
export const sectionsOf = ({ changes, removals }: Diff, recipe?: Recipe): Section[] => [
  ["Changed", worded(changes, recipe)],
  ["Removed", worded(removals, recipe)],
];

export const briefLists = ({ changes, removals }: Diff, recipe: Recipe): KnownBlock[] =>
  present(
    list("Changed", worded(changes, recipe), 2 * BRIEF_ROOM),
    list("Removed", worded(removals, recipe), BRIEF_ROOM),
  );

/** Whether a brief list with this much room leaves anything out. */
export function isCut(before: Recipe, after: Recipe, room = BRIEF_ROOM): boolean {
  const whole = linesOf(wholeDiff(before, after));
  const brief = linesOf(diffRecipes(before, after));
  const [, more] = fitting(worded(whole, after), room, (line) => line.length);
  return more > 0 || whole.some((line, at) => line.replaceAll("\n", "↵") !== brief[at]);
}

/** The changes in brief, and a button to all of them if that leaves any out. */
export function whatChanged(before: Recipe | undefined, after: Recipe, all: Button): [KnownBlock?, Button?] {
  if (!before) return [];
  return [
    list("Changed", worded(linesOf(diffRecipes(before, after)), after), CHANGES_ROOM),
    isCut(before, after, CHANGES_ROOM) ? all : undefined,
  ];
}

/** All that a summary of a recipe leaves out: its triggers, inputs and texts. */
export function contentsOf(recipe: Recipe): Section[] {
  const start = recipe.start.kind === "event" ? { ...recipe.start, where: undefined } : recipe.start;
  const texts = isWritten(recipe) && { frontmatter: "", body: "" };
  const bare = { ...recipe, ...texts, start, triggers: [], inputs: undefined, missingTools: undefined, steps: [] };
  return [["Word for word", worded(wholeDiff(bare, recipe).changes, recipe)]];
}

export const changesTo = (recipe: Recipe, before?: Recipe): Section[] =>
  before ? sectionsOf(wholeDiff(before, recipe), recipe) : contentsOf(recipe);

/** What the other side had written, and what stands instead. */
export function clashOf({ clash, recipe }: Revision, diff = wholeDiff): Section | undefined {
  return (
    clash && [
      `⚠️ Changed on both sides (${clash.side} → this draft)`,
      worded(linesOf(diff(clash.recipe, recipe)), recipe),
    ]
  );
}

/** What saving this revision would take from a colleague. */
export function overwriteWarnings(revision: Revision): KnownBlock[] {
  const { takesBack } = revision;
  const clash = clashOf(revision, diffRecipes);
  return present(
    takesBack &&
      paragraph(`⚠️ This goes back to before version ${takesBack}. Saving it undoes what that version changed.`),
    clash && list(...clash, BRIEF_ROOM),
  );
}

/** Slack shows a mention as a name and drops its label, which could hide words from a reader. */
const withLabelsShown = (line: string): string => line.replace(/<([@#!][^<>|\s]*)\|([^<>]*)>/g, "<$1> ($2)");

export function pagesOf(sections: Section[]): KnownBlock[][] {
  const pages: KnownBlock[][] = [];
  let left = sections.flatMap(([title, lines]) =>
    lines.flatMap((line) =>
      Array.from(chunksOf(withLabelsShown(line), LONGEST_LINE), (part, at) => ({
        title,
        text: at > 0 ? `… ${part}` : part,
      })),
    ),
  );
  while (left.length > 0) {
    const [page] = fitting(left, PAGE_ROOM, ({ text }) => text.length);
    const textsOf = (title: string) => page.filter((line) => line.title === title).map(({ text }) => text);
    pages.push(present(...sections.map(([title]) => bullets(title, textsOf(title)))));
    left = left.slice(page.length);
  }
  return pages;
}
