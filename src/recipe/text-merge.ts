import { diffArrays } from "diff";
import { splitWords } from "./text-diff.ts";

/** The base's tokens from `start` up to `end`. An insertion's range is empty. */
interface Range {
  start: number;
  end: number;
}

interface Change extends Range {
  side: "ours" | "theirs";
  text: string;
}

/** A stretch of the base, and what each side made of it. */
type Stretch = Record<"base" | Change["side"], string>;

/** Comparing takes time by the square of the differences, and a text with more is rewritten as a whole. */
const MOST_DIFFERENCES = 400;

const sentencesOf = (text: string): string[] =>
  text.split(/((?<=[.!?])\s+|\n\s*|(?<=[。！？]))/).filter((token) => token !== "");

const touch = (earlier: Range, next: Range): boolean => next.start <= earlier.end;
const overlap = (earlier: Range, next: Range): boolean => next.start < earlier.end || next.end === earlier.start;

/** A gap equals another only after the same token, or else gaps would be matched in place of what stands between them. */
const comparable = (tokens: string[]): string[] =>
  tokens.map((token, at) => (token.trim() ? token : `${tokens[at - 1]}\0${token}`));

function changesOf(side: Change["side"], base: string[], edited: string[]): Change[] {
  const parts = diffArrays(comparable(base), comparable(edited), { maxEditLength: MOST_DIFFERENCES });
  if (!parts) return [{ side, start: 0, end: base.length, text: edited.join("") }];
  const changes: Change[] = [];
  let [at, atEdited] = [0, 0];
  for (const { added, removed, count } of parts) {
    const [end, endEdited] = [added ? at : at + count, removed ? atEdited : atEdited + count];
    if (added || removed) {
      const before = changes.at(-1)?.end === at ? changes.pop() : undefined;
      const text = (before?.text ?? "") + edited.slice(atEdited, endEdited).join("");
      changes.push({ side, start: before?.start ?? at, end, text });
    }
    [at, atEdited] = [end, endEdited];
  }
  return changes;
}

/** Cuts the texts into stretches, so that changes which `meet` share one and all others are apart. */
function stretchesOf(
  texts: Stretch,
  split: (text: string) => string[],
  meet: (earlier: Range, next: Range) => boolean,
): Stretch[] {
  const base = split(texts.base);
  const changes = (["ours", "theirs"] as const).flatMap((side) => changesOf(side, base, split(texts[side])));
  const groups: (Range & { changes: Change[] })[] = [];
  for (const change of changes.sort((a, b) => a.start - b.start || a.end - b.end)) {
    const last = groups.at(-1);
    if (last && meet(last, change)) {
      last.end = Math.max(last.end, change.end);
      last.changes.push(change);
    } else groups.push({ start: change.start, end: change.end, changes: [change] });
  }

  const stretch = (from: number, to: number, within: Change[]): Stretch => {
    const textOf = (side?: Change["side"]) => {
      const own = within.filter((change) => change.side === side);
      const edited = own.map(
        ({ start, text }, index) => base.slice(own[index - 1]?.end ?? from, start).join("") + text,
      );
      return edited.join("") + base.slice(own.at(-1)?.end ?? from, to).join("");
    };
    return { base: textOf(), ours: textOf("ours"), theirs: textOf("theirs") };
  };
  return [
    ...groups.flatMap(({ start, end, changes }, index) => [
      stretch(groups[index - 1]?.end ?? 0, start, []),
      stretch(start, end, changes),
    ]),
    stretch(groups.at(-1)?.end ?? 0, base.length, []),
  ];
}

/** The stretch's text, unless the two sides changed it in different ways. */
const agreed = ({ base, ours, theirs }: Stretch): string | undefined =>
  ours === base ? theirs : theirs === base || theirs === ours ? ours : undefined;

/** Sentences added at one place have no right order. Sorting gives the same one whichever side is ours. */
function bothAdded({ ours, theirs }: Stretch): string {
  if (ours.includes(theirs)) return ours;
  return theirs.includes(ours) ? theirs : [ours, theirs].sort().join("");
}

function byWords(sentences: Stretch): string | undefined {
  const words = stretchesOf(sentences, splitWords, touch).map(agreed);
  return words.includes(undefined) ? undefined : words.join("");
}

/** Whether one side moved a sentence that the other removed, changed or moved elsewhere. By place, that looks like no clash. */
function clashesOverMove(stretches: Stretch[], mover: Change["side"], other: Change["side"]): boolean {
  const trimmed = (text: string) => sentencesOf(text).flatMap((sentence) => sentence.trim() || []);
  const only = (one: string, without: string) => {
    const others = new Set(trimmed(without));
    return trimmed(one).filter((sentence) => !others.has(sentence));
  };
  const arrived = new Set(stretches.flatMap((one) => only(one[mover], `${one.base}\n${one[other]}`)));
  return stretches.some((one) => only(one.base, one[other]).some((sentence) => arrived.has(sentence)));
}

/** Keeps the changes of both sides. Where both changed the same words, the sentences that they changed there are ours. */
export function mergeTexts(base: string, ours: string, theirs: string): string {
  const stretches = stretchesOf({ base, ours, theirs }, sentencesOf, overlap);
  if (clashesOverMove(stretches, "ours", "theirs") || clashesOverMove(stretches, "theirs", "ours")) return ours;
  const merged = stretches
    .map((one) => agreed(one) ?? (one.base === "" ? bothAdded(one) : byWords(one)) ?? one.ours)
    .join("");
  return merged.trim() ? merged : ours;
}
