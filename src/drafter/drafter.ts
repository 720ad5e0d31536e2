import { Fault } from "../fault.ts";
import { failure } from "../model/faults.ts";
import { priceOf } from "../model/prices.ts";
import type { Pattern } from "../recipe/patterns.ts";
import type { Team } from "../recipe/team.ts";
import { createAsker, type DraftingModel } from "./ask-model.ts";
import type { Drafter, DraftFailed } from "./contract.ts";
import { draftInputSchema } from "./input.ts";
import { draftWithRepairs } from "./loop.ts";
import { systemPrompt } from "./prompt.ts";
import { prepareRequest } from "./request.ts";

const DEFAULT_CAP_USD = 1;

interface DrafterOptions extends DraftingModel {
  team: Team;
  patterns: Pattern[];
}

const failed = (
  { code, message }: DraftFailed["error"],
  spent = { drafterCostUsd: 0, drafterTokensUsed: 0 },
): DraftFailed => ({
  ok: false,
  error: { code, message },
  ...spent,
});

export function createDrafter({ team, patterns, ...settings }: DrafterOptions): Drafter {
  // An unpriced model is refused at the start, not at the first request.
  priceOf(settings.model, settings.prices);
  let system: string | undefined;

  return async (raw, context) => {
    const { data: input, error } = draftInputSchema.safeParse(raw);
    if (!input) {
      const faults = error.issues.map(({ path, message }) => `\`${path.join(".") || "input"}\`: ${message}.`);
      return failed(new Fault("INVALID_INPUT", faults.join(" ")));
    }
    if (!settings.apiKey) return failed(failure("API_KEY_MISSING"));

    system ??= systemPrompt(team, patterns);
    const description = context.earlier?.length
      ? [...context.earlier, `Asking now: ${input.description}`].join("\n\n")
      : input.description;
    const request = prepareRequest({ ...input, description }, context, patterns);
    const asker = createAsker(settings, system, input.maxDrafterCostUsd ?? DEFAULT_CAP_USD, context);
    try {
      const answer = await draftWithRepairs(request, { team, patterns, context, ask: asker.ask });
      return { ...answer, warnings: [...request.warnings, ...answer.warnings], ...asker.spent() };
    } catch (error) {
      context.signal?.throwIfAborted();
      if (error instanceof Fault) return failed(error, asker.spent());
      throw error;
    }
  };
}
