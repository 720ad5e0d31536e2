import MiniSearch from "minisearch";
import { pacer } from "../deadline.ts";
import type { Listing } from "./types.ts";
import { allWordsOf, isUnspaced, stemOf, typosAllowed, typosFrom, wordsOf } from "./words.ts";

/** How well each entry matches one word, by the entry's name. */
export type Scores = Map<string, number>;

const BOOST = { name: 3, triggers: 2, nameParts: 1, description: 1 };
const BODY_BOOST = 0.3;
/** The worth of a near spelling against the word itself. */
const MISSPELT = 0.6;
const SHORTEST_PART = 4;
/** Longer than this is a hash or encoded data. */
const LONGEST_WORD = 40;
/** More than 100,000 characters of English have. It holds a body's share of memory to about 40 kB. */
const MOST_BODY_WORDS = 5000;

/** A single character of unspaced text is a word too. */
const termsOf = (word: string): string[] => (isUnspaced(word) ? [word, ...word] : [stemOf(word)]);

/** So that `releasenotes` and `rel` find `release-notes`, and `test` finds `xcuitest`. */
function partsOf(name: string): string[] {
  const words = name.split("-");
  const joined = [...words.slice(1).map((word, at) => words[at] + word), words.join("")];
  const starts = words.map((word) => word.slice(0, SHORTEST_PART - 1));
  const ends = words.flatMap((word) => Array.from(word.slice(SHORTEST_PART), (_, at) => word.slice(at + 1)));
  return [...new Set([...joined, ...starts, ...ends])].filter((part) => !words.includes(part));
}

const documentOf = ({ name, triggers, description }: Listing) => ({
  id: name,
  name,
  nameParts: name,
  triggers: triggers.join("\n"),
  description,
});

/**
 * The words of each entry. Nothing is indexed before it is searched, so a start costs nothing, and after a change only
 * that entry is indexed again.
 */
export class SearchIndex {
  readonly #listings = new MiniSearch<ReturnType<typeof documentOf>>({
    fields: Object.keys(BOOST),
    tokenize: (text, field) => (field === "nameParts" ? partsOf(text) : this.#learn(allWordsOf(text))),
    processTerm: termsOf,
    searchOptions: { boost: BOOST, tokenize: (word) => [word], processTerm: stemOf, prefix: isLongEnough },
  });
  readonly #indexed = new Map<string, Listing>();
  /** The words of the listings as they are spelt, to correct typos against. */
  readonly #spellings = new Set<string>();
  /** Each body's distinct stems in order, between spaces. In MiniSearch they would take several times the memory. */
  readonly #bodies = new Map<string, string>();
  readonly #waitingListings = new Map<string, Listing>();
  readonly #waitingBodies = new Set<string>();
  readonly #readBody: (name: string) => string;
  #indexing: Promise<void> | undefined;

  constructor(readBody: (name: string) => string) {
    this.#readBody = readBody;
  }

  /** Without a listing, removes the entry. */
  set(name: string, listing: Listing | undefined): void {
    const old = this.#indexed.get(name);
    // After `discard`, MiniSearch counts the old words until its next clean-up, and can give negative scores.
    if (old) this.#listings.remove(documentOf(old));
    for (const known of [this.#indexed, this.#bodies, this.#waitingListings, this.#waitingBodies]) known.delete(name);
    if (!listing) return;
    this.#waitingListings.set(name, listing);
    this.#waitingBodies.add(name);
  }

  /** Indexes the listings that wait, blocking for at most `ms`. The next call goes on with any that are left. */
  indexListings(ms: number): void {
    const deadline = performance.now() + ms;
    for (const listing of this.#waitingListings.values()) {
      this.#addListing(listing);
      if (performance.now() > deadline) return;
    }
  }

  /** Indexes all that waits, listings first, without blocking. */
  indexAll(): Promise<void> {
    this.#indexing ??= this.#indexWaiting().finally(() => {
      this.#indexing = undefined;
    });
    return this.#indexing;
  }

  /** Ends any indexing, which would keep the process alive. */
  close(): void {
    this.#waitingListings.clear();
    this.#waitingBodies.clear();
  }

  inListings(word: string): Scores {
    return new Map(this.#listings.search(word).map(({ id, score }) => [id, score]));
  }

  /** A word counts for more the fewer bodies have it, and the sooner a body comes to it. */
  inBodies(word: string): Scores {
    const wanted = isUnspaced(word) ? word : ` ${stemOf(word)} `;
    const found = [...this.#bodies]
      .map(([name, stems]) => ({ name, at: stems.indexOf(wanted) }))
      .filter(({ at }) => at >= 0);
    const rarity = Math.log(1 + this.#bodies.size / found.length);
    return new Map(found.map(({ name, at }) => [name, BODY_BOOST * rarity * (1 + 1 / (1 + at / 200))]));
  }

  misspeltInListings(word: string): Scores {
    const scores: Scores = new Map();
    const limit = typosAllowed(word);
    for (const spelling of limit > 0 ? this.#spellings : []) {
      const typos = typosFrom(word, spelling, limit);
      if (typos > limit) continue;
      for (const [name, score] of this.inListings(spelling)) {
        scores.set(name, Math.max(scores.get(name) ?? 0, (score * MISSPELT) / Math.max(1, typos)));
      }
    }
    return scores;
  }

  async #indexWaiting(): Promise<void> {
    const pause = pacer();
    // An entry's body waits for as long as its listing does, so this loop ends with both done.
    for (const name of this.#waitingBodies) {
      for (const listing of this.#waitingListings.values()) {
        this.#addListing(listing);
        await pause();
      }
      if (this.#waitingBodies.has(name)) this.#addBody(name);
      await pause();
    }
  }

  #learn(words: string[]): string[] {
    const kept = words.filter(isWord);
    for (const word of kept) if (!isUnspaced(word)) this.#spellings.add(word);
    return kept;
  }

  #addListing(listing: Listing): void {
    this.#waitingListings.delete(listing.name);
    this.#indexed.set(listing.name, listing);
    this.#listings.add(documentOf(listing));
  }

  #addBody(name: string): void {
    this.#waitingBodies.delete(name);
    const words = wordsOf(this.#readBody(name)).filter(isWord).slice(0, MOST_BODY_WORDS);
    this.#bodies.set(name, ["", ...new Set(words.map(stemOf)), ""].join(" "));
  }
}

const isWord = (word: string): boolean => word.length <= LONGEST_WORD;

const isLongEnough = (stem: string): boolean => stem.length >= SHORTEST_PART;
