import { toName } from "../recipe/name.ts";
import type { Listing } from "./types.ts";

/** In words. */
const LONGEST_PHRASE = 5;

const phraseKey = (phrase: string): string => phrase.trim().replace(/\s+/g, " ").toLowerCase();

/** What the catalog lists, by name and by trigger. */
export class Listings {
  readonly #byName = new Map<string, Listing>();
  #sorted: readonly Listing[] | undefined;
  readonly #byTrigger = new Map<string, Set<string>>();

  get(name: string): Listing | undefined {
    return this.#byName.get(name);
  }

  /** Without a listing, removes the entry. */
  set(name: string, listing: Listing | undefined): void {
    for (const trigger of this.get(name)?.triggers ?? []) this.#byTrigger.get(phraseKey(trigger))?.delete(name);
    if (listing) this.#byName.set(name, listing);
    else this.#byName.delete(name);
    for (const key of listing?.triggers.map(phraseKey) ?? []) {
      this.#byTrigger.set(key, (this.#byTrigger.get(key) ?? new Set<string>()).add(name));
    }
    this.#sorted = undefined;
  }

  /** In order of name. */
  list(): readonly Listing[] {
    this.#sorted ??= [...this.#byName.values()].sort((one, other) => (one.name < other.name ? -1 : 1));
    return this.#sorted;
  }

  withTrigger(phrase: string): string[] {
    return [...(this.#byTrigger.get(phraseKey(phrase)) ?? [])].sort();
  }

  /** The entries whose name or trigger stands in a text, the longest match first. */
  mentionedIn(text: string): Listing[] {
    const words = text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
    const phrases = words.flatMap((_, at) =>
      words.slice(at, at + LONGEST_PHRASE).map((_, more) => words.slice(at, at + more + 1).join(" ")),
    );
    const names = [...new Set(phrases)]
      .sort((one, other) => other.length - one.length)
      .flatMap((phrase) => [toName(phrase), ...this.withTrigger(phrase)]);
    return [...new Set(names)].flatMap((name) => this.get(name) ?? []);
  }
}
