import * as z from "zod";
import { Fault } from "../fault.ts";

export const DEFAULT_MODEL = "claude-sonnet-5-6";

const perMillion = z.number().positive();

/** US dollars per million tokens. `cacheWrite` is the five-minute rate. */
export const priceSchema = z.strictObject({
  input: perMillion,
  output: perMillion,
  cacheWrite: perMillion,
  cacheRead: z.number().nonnegative(),
});

type Rates = z.infer<typeof priceSchema>;

export interface Price extends Rates {
  /** A call with more input than this, cached or not, pays every rate so many times over. */
  longInput?: { tokens: number; times: number };
}

const PRICES: Record<string, Price> = {
  "claude-sonnet-5-6": { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.1 },
  "claude-sonnet-5-5": { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.1 },
  "claude-sonnet-5": { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.2 },
  "claude-sonnet-4-6": { input: 3, output: 15, cacheWrite: 3.75, cacheRead: 0.3 },
  "claude-opus-5-6": { input: 4, output: 20, cacheWrite: 5, cacheRead: 0.2 },
  "claude-opus-5-5": { input: 4, output: 20, cacheWrite: 5, cacheRead: 0.2 },
  "claude-haiku-5-5": {
    input: 0.1,
    output: 0.5,
    cacheWrite: 0.125,
    cacheRead: 0.01,
    longInput: { tokens: 100_000, times: 5 },
  },
};

/** Tokens, by the rate at which they are billed. */
export type Usage = Record<keyof Rates, number>;

export const NO_USAGE: Usage = { input: 0, output: 0, cacheWrite: 0, cacheRead: 0 };

/** Throws for a model with no price: counting it as free would switch every cap off. */
export function priceOf(model: string, extras: Record<string, Price> = {}): Price {
  const prices = new Map(Object.entries({ ...PRICES, ...extras }));
  const price = prices.get(model);
  if (price) return price;
  throw new Fault(
    "MODEL_UNPRICED",
    `The model \`${model}\` has no price, so no spend cap could hold. Add it under \`prices\` in the team file, or set \`model\` to one of ${[...prices.keys()].join(", ")}.`,
  );
}

/** The price of a call whose cache lasts an hour. A team's own `cacheWrite` is never undercut. */
export const withHourCache = (price: Price): Price => ({
  ...price,
  cacheWrite: Math.max(price.cacheWrite, 2 * price.input),
});

export function costOf(usage: Usage, { longInput, ...rates }: Price): number {
  const times = longInput && tokensOf(usage) - usage.output > longInput.tokens ? longInput.times : 1;
  const micros =
    usage.input * rates.input +
    usage.output * rates.output +
    usage.cacheWrite * rates.cacheWrite +
    usage.cacheRead * rates.cacheRead;
  return (times * micros) / 1e6;
}

/** The cost with all of the input at its dearest rate, which is usually that of a cold cache. */
export const mostCostOf = (inputTokens: number, output: number, price: Price): number =>
  Math.max(
    ...["input", "cacheWrite", "cacheRead"].map((rate) => costOf({ ...NO_USAGE, output, [rate]: inputTokens }, price)),
  );

export const tokensOf = (usage: Usage): number => usage.input + usage.output + usage.cacheWrite + usage.cacheRead;
