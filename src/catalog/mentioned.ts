import { toName } from "../recipe/name.ts";
import type { Listings } from "./listings.ts";
import type { Listing } from "./types.ts";

const LONGEST_PHRASE = 5;

/** The entries whose name or trigger stands in a text. Its cost follows the text, whatever the catalog's size. */
export function mentioned(listings: Listings, text: string): Listing[] {
  const words = text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const phrases = words.flatMap((_, at) =>
    words.slice(at, at + LONGEST_PHRASE).map((_, more) => words.slice(at, at + more + 1).join(" ")),
  );
  const names = [...new Set(phrases)]
    .sort((one, other) => other.length - one.length)
    .flatMap((phrase) => [toName(phrase), ...listings.withTrigger(phrase)]);
  return [...new Set(names)].flatMap((name) => listings.get(name) ?? []);
}
