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

export type Price = z.infer<typeof priceSchema>;

const PRICES: Record<string, Price> = {
  "claude-sonnet-5-6": { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.1 },
  "claude-sonnet-5-5": { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.1 },
  "claude-sonnet-5": { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.2 },
  "claude-sonnet-4-6": { input: 3, output: 15, cacheWrite: 3.75, cacheRead: 0.3 },
  "claude-opus-5-5": { input: 4, output: 20, cacheWrite: 5, cacheRead: 0.2 },
};

/** Tokens, by the rate at which they are billed. */
export type Usage = Record<keyof Price, number>;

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

export const costOf = (usage: Usage, price: Price): number =>
  (usage.input * price.input +
    usage.output * price.output +
    usage.cacheWrite * price.cacheWrite +
    usage.cacheRead * price.cacheRead) /
  1e6;

export const tokensOf = (usage: Usage): number => usage.input + usage.output + usage.cacheWrite + usage.cacheRead;
