import { start } from "../app.ts";
import { playbooks } from "../catalogs.ts";
import { median, percentile, repeat, timed } from "../measure.ts";
import { limited, ms, type Row } from "../report.ts";
import { ADJECTIVES, createDice, type Dice, NOUNS, PRODUCTS, VERBS } from "../words.ts";

const QUERIES = 400;

/** Two letters swapped, one dropped, or one doubled. */
function mistyped(dice: Dice, word: string): string {
  if (word.length < 6) return word;
  const at = dice.between(1, word.length - 2);
  const [one, two] = [word.charAt(at), word.charAt(at + 1)];
  return word.slice(0, at) + dice.pick([two + one, two, one + one + two]) + word.slice(at + 2);
}

/** All different, of one to five words, one word in five mistyped. */
export function queries(count: number): string[] {
  const dice = createDice(7_654_321);
  const word = () => dice.common(dice.pick([NOUNS, NOUNS, VERBS, ADJECTIVES, PRODUCTS]));
  const typed = () => (dice.chance(0.2) ? mistyped(dice, word()) : word());
  const made = new Set<string>();
  while (made.size < count) made.add(dice.some(1, 5, typed).join(" "));
  return [...made];
}

export async function search(): Promise<Row[]> {
  const app = await start(playbooks(1000));
  const asked = queries(QUERIES);
  let found = 0;
  // A search that finds nothing waits longest for the index.
  const first = await timed(() => app.ask("search zebra", "Nothing matches"));
  const times = await repeat(QUERIES, (round) =>
    timed(async () => {
      if ((await app.ask(`search ${asked[round]}`, "matches")).includes("Best matches")) found++;
    }),
  );
  const what = `\`/recipe search\`, 1,000 playbooks, ${QUERIES} different queries (${found} with results)`;
  return [
    { what: `${what}: median`, figure: ms(median(times)) },
    limited("The same: p95", percentile(times, 0.95), ms, 75),
    limited("The same: a first search that finds nothing", first, ms, 1000),
  ];
}
