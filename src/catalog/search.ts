import { toName } from "../recipe/name.ts";
import type { Listing } from "./types.ts";
import { fold, isUnspaced, stemOf, typosAllowed, typosBetween, wordsOf } from "./words.ts";

// There is no index: scanning 10,000 entries for a word takes milliseconds, where indexing them would slow every start.

export interface Searchable {
  listing: Listing;
  /** Name, triggers and description, folded, one a line. */
  text: string;
  descriptionAt: number;
}

const MAX_RESULTS = 50;
const MAX_WORDS = 12;
/** Looking for near spellings takes a few times as long as looking for a word. */
const MAX_MISSPELT = 4;
const MAX_QUERY = 500;
const WEIGHT = { name: 3, trigger: 2, description: 1 };
/** The worth of a match that is only a word's start or stem, or inside a name, against a whole word's. */
const PARTIAL = 0.6;
/** Results under this share of the best one's score are noise. */
const FLOOR = 0.08;

export function searchable(listing: Listing): Searchable {
  const head = fold([listing.name, ...listing.triggers, ""].join("\n"));
  return { listing, text: [head, fold(listing.description)].join("\n"), descriptionAt: head.length };
}

/** Best first: rare words count for more, as do names over triggers over descriptions, and matching every word. */
export function search(entries: Searchable[], query: string, { typos } = { typos: true }): Listing[] {
  const typed = query.slice(0, MAX_QUERY);
  const words = wordsOf(typed).slice(0, MAX_WORDS);
  const scores = new Float64Array(entries.length);
  const matched = new Uint8Array(entries.length);
  const worths = new Float32Array(entries.length);
  let misspelt = 0;
  for (const word of words) {
    let count = matchWord(entries, word, worths);
    if (count === 0 && typos && misspelt++ < MAX_MISSPELT) count = matchMisspelt(entries, word, worths);
    const rarity = Math.log(1 + entries.length / count);
    for (let index = 0; count > 0 && index < worths.length; index++) {
      if (!worths[index]) continue;
      scores[index] = (scores[index] ?? 0) + (worths[index] ?? 0) * rarity;
      matched[index] = (matched[index] ?? 0) + 1;
    }
  }
  const [name, trigger] = [toName(typed), `\n${fold(typed).trim()}\n`];
  entries.forEach(({ listing, text }, index) => {
    if (!matched[index]) return;
    const exactness = listing.name === name ? 10 : matched[index] === words.length && text.includes(trigger) ? 1.5 : 1;
    // Of two equal matches, the shorter name has less in it that was not asked for.
    scores[index] = (scores[index] ?? 0) * matched[index] * exactness * (1 - listing.name.length / 1000);
  });
  return best(scores).flatMap((index) => entries[index]?.listing ?? []);
}

/** The places of the highest scores, highest first, without sorting the thousands that a common word matches. */
function best(scores: Float64Array): number[] {
  const top: { index: number; score: number }[] = [];
  scores.forEach((score, index) => {
    if (score <= (top[MAX_RESULTS - 1]?.score ?? 0)) return;
    top.splice(top.findLastIndex((hit) => hit.score >= score) + 1, 0, { index, score });
    top.length = Math.min(top.length, MAX_RESULTS);
  });
  return top.filter((hit) => hit.score >= FLOOR * (top[0]?.score ?? 0)).map((hit) => hit.index);
}

/** The names that someone may have meant: slips of the finger first, then what a search finds. */
export function closest(entries: Searchable[], typed: string): string[] {
  const name = toName(typed.slice(0, MAX_QUERY));
  const limit = name.length < 3 ? 0 : Math.max(1, typosAllowed(name));
  const near = entries
    .map(({ listing }) => ({ name: listing.name, typos: typosBetween(name, listing.name, limit) }))
    .filter(({ typos }) => typos <= limit)
    .sort((one, other) => one.typos - other.typos);
  const found = near.length >= 3 ? [] : search(entries, typed);
  return [...new Set([...near, ...found].map((entry) => entry.name))].slice(0, 3);
}

/** Fills `worths` with the worth of the word's best match in each entry, and counts the entries that have one. */
function matchWord(entries: Searchable[], word: string, worths: Float32Array): number {
  let count = 0;
  const stem = stemOf(word);
  const anywhere = isUnspaced(word);
  entries.forEach((entry, index) => {
    const { text } = entry;
    let worth = 0;
    for (let at = text.indexOf(stem); at !== -1; at = text.indexOf(stem, at + stem.length)) {
      const weight = weightAt(entry, at);
      if (weight <= worth) break;
      worth = Math.max(worth, weight * (anywhere ? 1 : fitAt(text, at, word, stem, weight === WEIGHT.name)));
    }
    worths[index] = worth;
    if (worth > 0) count++;
  });
  return count;
}

const weightAt = ({ listing, descriptionAt }: Searchable, at: number): number =>
  at < listing.name.length ? WEIGHT.name : at < descriptionAt ? WEIGHT.trigger : WEIGHT.description;

function fitAt(text: string, at: number, word: string, stem: string, inName: boolean): number {
  if (isLetterAt(text, at - 1)) return inName && word.length >= 4 && text.startsWith(word, at) ? PARTIAL / 2 : 0;
  if (text.startsWith(word, at) && !isLetterAt(text, at + word.length)) return 1;
  const end = at + stem.length + (text[at + stem.length] === "s" ? 1 : 0);
  if (!isLetterAt(text, end)) return 0.9;
  return stem.length >= 4 || (inName && stem.length === 3) ? PARTIAL : 0;
}

/** A typo leaves a word's start or its end intact, so only words that share one are compared. */
function matchMisspelt(entries: Searchable[], word: string, worths: Float32Array): number {
  const limit = typosAllowed(word);
  if (limit === 0 || word.length > 30) return 0;
  const kept = Math.min(3, word.length >> 1);
  const [start, end] = [word.slice(0, word.length === 4 ? 1 : kept), word.slice(word.length === 6 ? -2 : -kept)];
  const rest = (piece: string) =>
    `[a-z0-9]{${word.length - piece.length - limit},${word.length - piece.length + limit}}`;
  const escaped = (piece: string) => piece.replaceAll("+", "\\+");
  const candidates = new RegExp(
    `\\b${escaped(start)}${rest(start)}\\b|${escaped(end)}\\b(?<=\\b(${rest(end)})${escaped(end)})`,
    "g",
  );
  const typos = new Map<string, number>();
  entries.forEach((entry, index) => {
    const { text } = entry;
    candidates.lastIndex = 0;
    for (let found = candidates.exec(text); found; found = candidates.exec(text)) {
      const other = (found[1] ?? "") + found[0];
      const count = typos.get(other) ?? typosBetween(word, other, limit);
      typos.set(other, count);
      if (count > limit) continue;
      const weight = weightAt(entry, found.index);
      worths[index] = Math.max(worths[index] ?? 0, (weight * PARTIAL) / Math.max(1, count));
    }
  });
  return worths.reduce((found, worth) => found + Number(worth > 0), 0);
}

/** Letters of the spaced scripts that come before punctuation and symbols in Unicode, and digits. */
function isLetterAt(text: string, index: number): boolean {
  const code = text.charCodeAt(index);
  return (code >= 97 && code <= 122) || (code >= 48 && code <= 57) || (code >= 0xdf && code < 0x0e00);
}
