import { Fault } from "../fault.ts";
import type { Connection, Effort } from "../model/client.ts";
import { modelFault } from "../model/faults.ts";
import { createMeter } from "../model/meter.ts";
import { type Price, priceOf } from "../model/prices.ts";
import type { Pattern } from "../recipe/patterns.ts";
import type { Team } from "../recipe/team.ts";
import type { Drafter, DraftFailed } from "./contract.ts";
import { draftInputSchema } from "./input.ts";
import { draftWithRepairs } from "./loop.ts";
import { systemPrompt } from "./prompt.ts";
import { prepareRequest } from "./request.ts";

const DEFAULT_CAP_USD = 1;

interface DrafterOptions extends Connection {
  effort: Effort;
  /** The team's additions to the price table. */
  prices: Record<string, Price>;
  team: Team;
  patterns: Pattern[];
}

const failed = ({ code, message }: Fault, spent = { drafterCostUsd: 0, drafterTokensUsed: 0 }): DraftFailed => ({
  ok: false,
  error: { code, message },
  ...spent,
});

export function createDrafter({ prices, team, patterns, ...connection }: DrafterOptions): Drafter {
  const price = priceOf(connection.model, prices);
  let system: string | undefined;

  return async (raw, context) => {
    const { data: input, error } = draftInputSchema.safeParse(raw);
    if (!input) {
      const faults = error.issues.map(({ path, message }) => `\`${path.join(".") || "input"}\`: ${message}.`);
      return failed(new Fault("INVALID_INPUT", faults.join(" ")));
    }
    if (!connection.apiKey) return failed(modelFault("API_KEY_MISSING"));

    system ??= systemPrompt(team, patterns);
    const description = context.earlier?.length
      ? [...context.earlier, `Asking now: ${input.description}`].join("\n\n")
      : input.description;
    const request = prepareRequest({ ...input, description }, context.open, patterns);
    const meter = createMeter({ ...connection, price, system }, input.maxDrafterCostUsd ?? DEFAULT_CAP_USD, context);
    try {
      const answer = await draftWithRepairs(request, { team, patterns, context, ask: meter.ask });
      return { ...answer, warnings: [...request.warnings, ...answer.warnings], ...meter.spent() };
    } catch (error) {
      context.signal?.throwIfAborted();
      if (error instanceof Fault) return failed(error, meter.spent());
      throw error;
    }
  };
}
