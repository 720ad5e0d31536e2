import { costOf, priceOf, withHourCache } from "../../src/model/prices.ts";
import type { ModelRequest } from "../loopback/model.ts";

const EXAMPLES = 3;

export const tally = (kinds: string[]) =>
  [...new Set(kinds)]
    .toSorted()
    .map((kind) => `${kinds.filter((one) => one === kind).length} ${kind}`)
    .join(", ") || "none";

export const unless = (holds: unknown, fault: string): string[] => (holds ? [] : [fault]);

/** What the model billed for a call, whether or not its answer arrived. */
export function billOf({ usage, body }: ModelRequest): number {
  const { input_tokens: input, output_tokens: output } = usage;
  const cached = { cacheWrite: usage.cache_creation_input_tokens, cacheRead: usage.cache_read_input_tokens };
  const price = priceOf(body.model);
  const forAnHour = usage.cache_creation.ephemeral_1h_input_tokens > 0;
  return costOf({ input, output, ...cached }, forAnHour ? withHourCache(price) : price);
}

export interface Verdict {
  text: string;
  passed: boolean;
}

/** Each check returns the cases that break its promise. */
export function judge<Evidence>(
  evidence: Evidence,
  figures: string[],
  checks: Record<string, (evidence: Evidence) => string[]>,
): Verdict {
  const results = Object.entries(checks).map(([name, check]) => ({ name, broken: check(evidence) }));
  const verdicts = results.flatMap(({ name, broken }) => [
    `${broken.length > 0 ? "FAIL" : "ok  "} ${broken.length} ${name}`,
    ...[...new Set(broken)].slice(0, EXAMPLES).map((example) => `       ${example}`),
  ]);
  const text = [...figures, ...verdicts].map((line) => `  ${line}`).join("\n");
  return { text, passed: results.every(({ broken }) => broken.length === 0) };
}

/** Each payer whose bill passed their cap, and a ledger that holds less than the workspace was billed. */
export function overspending(
  bills: Map<string | undefined, { usd: number; cap: number }>,
  charged: number,
  calls: number,
): string[] {
  const billed = bills.get("workspace")?.usd ?? 0;
  return [
    ...[...bills].flatMap(([payer, { usd, cap }]) => unless(usd <= cap, `${payer} spent $${usd} of $${cap}`)),
    // The ledger rounds each call to a millionth of a dollar.
    ...unless(charged + calls / 1e6 >= billed, `The ledger has $${charged} of the $${billed} billed`),
  ];
}
