import type { Listing } from "./types.ts";

const phraseKey = (phrase: string): string => phrase.trim().replace(/\s+/g, " ").toLowerCase();

/** What the catalog lists, by name and by trigger. */
export class Listings {
  readonly #byName = new Map<string, Listing>();
  #sorted: readonly Listing[] | undefined;
  /** Built on first use, since `list` and `show` never need it. */
  #byTrigger: Map<string, Set<string>> | undefined;

  get(name: string): Listing | undefined {
    return this.#byName.get(name);
  }

  /** Without a listing, removes the entry. */
  set(name: string, listing: Listing | undefined): void {
    for (const trigger of this.get(name)?.triggers ?? []) this.#byTrigger?.get(phraseKey(trigger))?.delete(name);
    if (listing) this.#byName.set(name, listing);
    else this.#byName.delete(name);
    if (listing && this.#byTrigger) addTriggers(this.#byTrigger, listing);
    this.#sorted = undefined;
  }

  /** In order of name. */
  list(): readonly Listing[] {
    this.#sorted ??= [...this.#byName.values()].sort((one, other) => (one.name < other.name ? -1 : 1));
    return this.#sorted;
  }

  withTrigger(phrase: string): string[] {
    if (!this.#byTrigger) {
      this.#byTrigger = new Map();
      for (const listing of this.#byName.values()) addTriggers(this.#byTrigger, listing);
    }
    return [...(this.#byTrigger.get(phraseKey(phrase)) ?? [])].sort();
  }
}

function addTriggers(byTrigger: Map<string, Set<string>>, { name, triggers }: Listing): void {
  for (const key of triggers.map(phraseKey)) byTrigger.set(key, (byTrigger.get(key) ?? new Set<string>()).add(name));
}
