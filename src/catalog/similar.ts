import type { Recipe } from "../recipe/schema.ts";
import type { Listing } from "./types.ts";
import { stemOf, wordsOf } from "./words.ts";

const CANDIDATES = 5;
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
export function similar(recipe: Recipe, related: (text: string) => Listing[]): Listing | undefined {
  const found = related([recipe.name, recipe.title, ...recipe.triggers].join(" "));
  const own = vocabularyOf(recipe, recipe.title);
  return found.slice(0, CANDIDATES).find((other) => other.name !== recipe.name && areSame(own, vocabularyOf(other)));
}

function vocabularyOf(entry: Listing, title = "") {
  const [name, about] = [stemsOf(entry.name), stemsOf(entry.description)];
  const phrases = [name, ...entry.triggers.map((trigger) => stemsOf(trigger))].map((stems) => [...stems].sort());
  const all = new Set([...phrases.flat(), ...about, ...stemsOf(title)]);
  return { name, about, all, phrases: phrases.filter((stems) => stems.length > 1).map((stems) => stems.join(" ")) };
}

type Vocabulary = ReturnType<typeof vocabularyOf>;

function areSame({ name, about, all, phrases }: Vocabulary, other: Vocabulary): boolean {
  if (about.size >= 3 && Math.min(shareIn(about, other.about), shareIn(other.about, about)) >= 0.85) return true;
  const overlap = Math.max(shareIn(about, other.all), shareIn(other.about, all));
  // Each one's name must describe the other: `sales-digest` and `ci-digest` may share every other word.
  const namesFit =
    Math.min(name.size, other.name.size) >= 2 && shareIn(name, other.all) + shareIn(other.name, all) === 2;
  const sharePhrase = phrases.some((phrase) => other.phrases.includes(phrase));
  return (namesFit && overlap >= 0.25) || (sharePhrase && overlap >= 0.4 && shareIn(name, other.all) > 0.6);
}
