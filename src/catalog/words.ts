/** Thai, Lao, Chinese, Japanese and Korean, where spaces do not mark out the words that people search for. */
const UNSPACED = "\\u0e00-\\u0eff\\u3040-\\u30fa\\u30fc-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af";
const UNSPACED_START = new RegExp(`^[${UNSPACED}]`);
const WORD = new RegExp(`[${UNSPACED}]+|[[\\p{L}\\p{M}\\p{N}]--[${UNSPACED}]]+(?:#|\\+\\+)?`, "gv");

const STOP_WORDS = new Set(
  `a about after all an and any are as at be before by can could do does each every for from has have help how i if in
  into is it its me my need of on or our please s should so some something t that the their them then there these this
  to up us use used using want was we what when where which who why will with would you your`.split(/\s+/),
);

export const isUnspaced = (word: string): boolean => UNSPACED_START.test(word);

/** Text without case, width or accents. Most text has only case, which is much quicker to drop. */
function fold(text: string): string {
  if (!/[\u00c0-\u036f\u3099\u309a\ufb00-\uffef]/.test(text)) return text.toLowerCase();
  const composed = text.normalize("NFKC").toLowerCase();
  return composed.replace(/[\u00c0-\u024f]/g, (letter) => letter.normalize("NFD").charAt(0));
}

/** The distinct words, in order. Unspaced text gives each pair of neighbouring characters. */
export function allWordsOf(text: string): string[] {
  const words = new Set<string>();
  for (const word of new Set(fold(text).match(WORD))) {
    for (const part of isUnspaced(word) ? pairsOf(word) : [word]) words.add(part);
  }
  return [...words];
}

/** The distinct words that carry meaning. */
export function wordsOf(text: string): string[] {
  const words = allWordsOf(text);
  const telling = words.filter((word) => !STOP_WORDS.has(word));
  return telling.length > 0 ? telling : words;
}

const pairsOf = (text: string): string[] =>
  Array.from({ length: Math.max(1, text.length - 1) }, (_, index) => text.slice(index, index + 2));

/** The start that an English word shares with its other forms: `migrat` for migrate, migrating and migrations. */
export function stemOf(word: string): string {
  const stem = word.replace(/(?:(?<=[st])ions?|ings?|ies|ed|es?|y|(?<!s)s)$/, "");
  if (stem.length >= 4) return stem === word ? stem : stem.replace(/(?<=...)([bgmnprt])\1$/, "$1");
  return word.replace(/(?<=.[^s])s$/, "");
}

export const typosAllowed = (word: string): number => (word.length < 4 ? 0 : word.length < 8 ? 1 : 2);

/** How many letters must be added, dropped, replaced or swapped to turn one into the other; at most `limit + 1`. */
export function typosBetween(one: string, other: string, limit: number): number {
  if (Math.abs(one.length - other.length) > limit) return limit + 1;
  let same = 0;
  while (same < one.length && one[same] === other[same]) same++;
  if (same === one.length || same === other.length) return Math.abs(one.length - other.length);
  if (limit === 0) return 1;
  const after = (skip: number, skipOther: number) =>
    typosBetween(one.slice(same + skip), other.slice(same + skipOther), limit - 1);
  const swapped = one[same] === other[same + 1] && one[same + 1] === other[same];
  return 1 + Math.min(after(1, 1), after(1, 0), after(0, 1), swapped ? after(2, 2) : limit);
}

/** As `typosBetween`, but a longer word may be the start of the known one: `posgres` is one from `postgresql`. */
export function typosFrom(word: string, known: string, limit: number): number {
  // Typos seldom spoil both ends of a word, and this spares nearly all of the comparing.
  if (word[0] !== known[0] && !known.endsWith(word.slice(-2))) return limit + 1;
  const starts = word.length < 7 ? [] : [-1, 0, 1].map((more) => known.slice(0, word.length + more));
  return Math.min(
    typosBetween(word, known, limit),
    ...starts.map((start) => (typosBetween(word, start, 1) > 1 ? limit + 1 : 1)),
  );
}
