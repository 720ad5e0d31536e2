import { type Searchable, searchable } from "./search.ts";
import type { Listing } from "./types.ts";

const phraseKey = (phrase: string): string => phrase.trim().replace(/\s+/g, " ").toLowerCase();

/** What the catalog lists, kept in order of name. A change touches only its own entry. */
export class Listings {
  readonly all: Searchable[] = [];
  #listings: readonly Listing[] | undefined;
  /** Built on first use: only the recipe checks need it. */
  #byTrigger: Map<string, Set<string>> | undefined;

  get(name: string): Listing | undefined {
    const listing = this.all[this.#placeOf(name)]?.listing;
    return listing?.name === name ? listing : undefined;
  }

  /** Without a listing, removes the entry. */
  set(name: string, listing: Listing | undefined): void {
    const old = this.get(name);
    this.all.splice(this.#placeOf(name), old ? 1 : 0, ...(listing ? [searchable(listing)] : []));
    this.#listings = undefined;
    for (const trigger of old?.triggers ?? []) this.#byTrigger?.get(phraseKey(trigger))?.delete(name);
    if (listing && this.#byTrigger) addTriggers(this.#byTrigger, listing);
  }

  list(): readonly Listing[] {
    this.#listings ??= this.all.map((entry) => entry.listing);
    return this.#listings;
  }

  withTrigger(phrase: string): string[] {
    if (!this.#byTrigger) {
      this.#byTrigger = new Map();
      for (const { listing } of this.all) addTriggers(this.#byTrigger, listing);
    }
    return [...(this.#byTrigger.get(phraseKey(phrase)) ?? [])].sort();
  }

  #placeOf(name: string): number {
    let [low, high] = [0, this.all.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.all[middle]?.listing.name ?? name) < name) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function addTriggers(byTrigger: Map<string, Set<string>>, { name, triggers }: Listing): void {
  for (const key of triggers.map(phraseKey)) byTrigger.set(key, (byTrigger.get(key) ?? new Set<string>()).add(name));
}
