import { waitAtMost } from "../deadline.ts";
import { toName } from "../recipe/name.ts";
import type { Listings } from "./listings.ts";
import type { Scores, SearchIndex } from "./search-index.ts";
import type { Listing } from "./types.ts";
import { typosAllowed, typosBetween, wordsOf } from "./words.ts";

const MAX_RESULTS = 50;
const MAX_WORDS = 12;
const MAX_QUERY = 500;
/** Looking for near spellings takes a few times as long as looking for a word. */
const MAX_MISSPELT = 4;
/** A result that lacks some of the words is noise under this share of the best one's score. */
const FLOOR = 0.08;
/**
 * How long a search waits for the index before it answers from the part that is built. It waits longer rather than say
 * that nothing matches, yet a command must be acknowledged within a second.
 */
const WAIT_MS = { usually: 300, ifNothingFound: 400 };
const LONGEST_BLOCK_MS = 300;

export function createSearch(listings: Listings, index: SearchIndex) {
  /** Best first. Matching more of the words counts for more, as does being the very name or trigger that was typed. */
  function rank(query: string, scoresOf: (word: string) => Scores): Listing[] {
    const typed = query.slice(0, MAX_QUERY);
    const words = wordsOf(typed).slice(0, MAX_WORDS);
    const totals = new Map<string, { sum: number; matched: number }>();
    for (const [name, score] of words.flatMap((word) => [...scoresOf(word)])) {
      const { sum = 0, matched = 0 } = totals.get(name) ?? {};
      totals.set(name, { sum: sum + score, matched: matched + 1 });
    }
    const [named, triggered] = [toName(typed), new Set(listings.withTrigger(typed))];
    const hits = Array.from(totals, ([name, { sum, matched }]) => {
      const exactness = name === named ? 10 : triggered.has(name) ? 1.5 : 1;
      return { name, matched, score: sum * matched * exactness };
    }).sort((one, other) => other.score - one.score || (one.name < other.name ? -1 : 1));
    const floor = FLOOR * (hits[0]?.score ?? 0);
    return hits
      .filter(({ score, matched }) => score >= floor || matched === words.length)
      .slice(0, MAX_RESULTS)
      .flatMap(({ name }) => listings.get(name) ?? []);
  }

  /** Falls back on near spellings for a word that matches nothing. */
  function orMisspelt(scoresOf: (word: string) => Scores) {
    let misspelt = 0;
    return (word: string): Scores => {
      const scores = scoresOf(word);
      return scores.size === 0 && misspelt++ < MAX_MISSPELT ? index.misspeltInListings(word) : scores;
    };
  }

  const inListings = (word: string): Scores => index.inListings(word);
  const anywhere = (word: string): Scores => new Map([...index.inBodies(word), ...inListings(word)]);

  return {
    async everywhere(query: string): Promise<Listing[]> {
      await waitAtMost(WAIT_MS.usually, index.indexAll());
      const found = rank(query, orMisspelt(anywhere));
      if (found.length > 0) return found;
      await waitAtMost(WAIT_MS.ifNothingFound, index.indexAll());
      return rank(query, orMisspelt(anywhere));
    },

    related(text: string): Listing[] {
      index.indexListings(LONGEST_BLOCK_MS);
      return rank(text, inListings);
    },

    /** The names that someone may have meant: slips of the finger first, then what a search of the listings finds. */
    closest(typed: string): string[] {
      const wanted = toName(typed.slice(0, MAX_QUERY));
      const limit = wanted.length < 3 ? 0 : Math.max(1, typosAllowed(wanted));
      const near = listings
        .list()
        .map(({ name }) => ({ name, typos: typosBetween(wanted, name, limit) }))
        .filter(({ typos }) => typos <= limit)
        .sort((one, other) => one.typos - other.typos);
      index.indexListings(LONGEST_BLOCK_MS);
      const found = rank(typed, orMisspelt(inListings));
      return [...new Set([...near, ...found].map(({ name }) => name))].slice(0, 3);
    },
  };
}
