import type { Recipe } from "../recipe/schema.ts";
import type { Listing } from "./entry.ts";
import { type Searchable, search } from "./search.ts";
import { stemOf, wordsOf } from "./words.ts";

const CANDIDATES = 10;
/** How often and to where says little about which job it is. */
const INCIDENTAL = new Set(wordsOf("daily weekly monthly nightly new team slack channel post send recipe").map(stemOf));

const stemsOf = (...texts: string[]): Set<string> =>
  new Set(
    wordsOf(texts.join(" "))
      .map(stemOf)
      .filter((stem) => !INCIDENTAL.has(stem)),
  );

/** The share of `part` that is in `whole`. */
const shareIn = (part: Set<string>, whole: Set<string>): number =>
  [...part].filter((stem) => whole.has(stem)).length / Math.max(1, part.size);

/** Another entry that clearly does this recipe's job. A wrong pointer costs more trust than a missing one. */
export function similar(entries: Searchable[], recipe: Recipe): Listing | undefined {
  const found = search(entries, [recipe.name, recipe.title, ...recipe.triggers].join(" "), { typos: false });
  return found.slice(0, CANDIDATES).find((other) => other.name !== recipe.name && doSameJob(recipe, other));
}

function doSameJob(recipe: Recipe, other: Listing): boolean {
  const [name, otherName] = [stemsOf(recipe.name), stemsOf(other.name)];
  const [about, otherAbout] = [stemsOf(recipe.description), stemsOf(other.description)];
  const all = stemsOf(recipe.name, recipe.title, recipe.description, ...recipe.triggers);
  const otherAll = stemsOf(other.name, other.description, ...other.triggers);
  if (about.size >= 3 && Math.min(shareIn(about, otherAbout), shareIn(otherAbout, about)) >= 0.85) return true;
  const overlap = Math.max(shareIn(about, otherAll), shareIn(otherAbout, all));
  // Each one's name must describe the other: `sales-digest` and `ci-digest` may share every other word.
  const namesFit = Math.min(name.size, otherName.size) >= 2 && shareIn(name, otherAll) + shareIn(otherName, all) === 2;
  const phrases = new Set([other.name, ...other.triggers].map(phraseOf));
  const sharePhrase = [recipe.name, ...recipe.triggers]
    .map(phraseOf)
    .some((key) => key.includes(" ") && phrases.has(key));
  return (namesFit && overlap >= 0.25) || (sharePhrase && overlap >= 0.4 && shareIn(name, otherAll) > 0.6);
}

const phraseOf = (phrase: string): string => [...stemsOf(phrase)].sort().join(" ");
