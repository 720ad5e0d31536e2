import { clip } from "./words.ts";

// Mentions, references and words stay whole; scripts that use no spaces go by character.
const TOKEN = /<[^<>\s]{1,60}>|\{\{[^{}]{1,60}\}\}|[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{M}\d]{1,30}|./gsu;
/** This many tokens in common end a change. */
const ANCHOR = 12;
const CONTEXT = 24;

export const splitWords = (text: string): string[] => text.match(TOKEN) ?? [];

/** The next places from which both texts agree again, or their ends. */
export function rejoin(a: string[], b: string[], fromA: number, fromB: number, anchor = ANCHOR): [number, number] {
  const anchorAt = (tokens: string[], at: number) => tokens.slice(at, at + anchor).join("");
  const [seenA, seenB] = [new Map<string, number>(), new Map<string, number>()];
  for (let i = fromA, j = fromB; i < a.length || j < b.length; i++, j++) {
    const [nextA, nextB] = [anchorAt(a, i), anchorAt(b, j)];
    if (nextA && !seenA.has(nextA)) seenA.set(nextA, i);
    if (nextB && !seenB.has(nextB)) seenB.set(nextB, j);
    const [inB, inA] = [seenB.get(nextA), seenA.get(nextB)];
    if (inB !== undefined) return [i, inB];
    if (inA !== undefined) return [inA, j];
  }
  return [a.length, b.length];
}

function excerpt(tokens: string[], from: number, to: number, most: number): string {
  let [lead, tail, start, end] = ["", "", from, to];
  while (start > 0 && lead.length + (tokens[start - 1]?.length ?? 0) <= CONTEXT) lead = tokens[--start] + lead;
  while (end < tokens.length && tail.length + (tokens[end]?.length ?? 0) <= CONTEXT) tail += tokens[end++];
  const changed = tokens.slice(from, to).join("");
  const body = changed.length > most ? clip(changed, most + CONTEXT) : changed + tail;
  const more = changed.length > most ? to < tokens.length && !body.endsWith("…") : end < tokens.length;
  return `${start > 0 ? `…${lead.trimStart()}` : lead}${more ? `${body.trimEnd()}…` : body}`;
}

/** Each part in which two texts differ, with a few words around it. A change is cut at `most` characters. */
export function changedParts(before: string, after: string, most: number): [before: string, after: string][] {
  const [a, b] = [splitWords(before), splitWords(after)];
  const parts: [string, string][] = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) {
      i++;
      j++;
      continue;
    }
    const [endA, endB] = rejoin(a, b, i, j);
    parts.push([excerpt(a, i, endA, most), excerpt(b, j, endB, most)]);
    [i, j] = [endA, endB];
  }
  return parts;
}
