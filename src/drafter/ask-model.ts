import { Fault } from "../fault.ts";
import { type Budget, capRefusal } from "../model/budget.ts";
import { type Effort, mostTokensIn, textOf } from "../model/call.ts";
import { type ModelSettings, meteredCall, RETRIES } from "../model/metered-call.ts";
import { tokensOf } from "../model/prices.ts";
import type { DraftContext, Progress } from "./contract.ts";

/** Thinking counts against `max_tokens`, so more effort needs more room. */
const ROOM = { low: 8000, medium: 12_000, high: 20_000 };
/** With less room than this, a call would most likely be paid for and cut off. */
const LEAST_ROOM = 1000;

export interface DraftingModel extends ModelSettings {
  model: string;
  effort: Effort;
}

/** Makes the calls of one request, one at a time, inside both the request's own cap and the context's budget. */
export function createAsker(settings: DraftingModel, system: string, capUsd: number, context: DraftContext) {
  const { model, effort } = settings;
  const { signal } = context;
  // The system prompt is our own English, which takes over two bytes a token.
  const systemTokens = Buffer.byteLength(system) - Math.floor(system.length / 2);
  const spent = { usd: 0, tokens: 0 };
  // For the whole request, repairs included.
  let retries = RETRIES;

  const budget: Budget = {
    async reserve(leastUsd, mostUsd, waiting) {
      const left = capUsd - spent.usd;
      if (left < leastUsd) return { refused: capRefusal(capUsd) };
      const held = await context.budget.reserve(leastUsd, Math.min(left, mostUsd), waiting);
      if ("refused" in held || left >= mostUsd) return held;
      return { ...held, usd: Math.min(held.usd, left), limit: held.limit ?? capRefusal(capUsd) };
    },
    settle(held, usd, result) {
      spent.usd += usd;
      spent.tokens += tokensOf(result.usage);
      return context.budget.settle(held, usd, result);
    },
  };

  function onProgress(progress: Progress): void {
    if (progress.stage === "retrying") retries--;
    context.onProgress?.(progress);
  }

  /** The model's text, or a thrown Fault once retrying is of no use. */
  async function ask(user: string, maxTokens = ROOM[effort]): Promise<string> {
    const message = { role: "user" as const, content: user };
    const tokens = { maxTokens, leastTokens: LEAST_ROOM, mostInputTokens: systemTokens + mostTokensIn(message) };
    // People take longer than five minutes to read a card and answer.
    const call = { model, effort, system, cachesForAnHour: true, messages: [message], ...tokens };
    const result = await meteredCall(settings, call, { budget, signal, retries, onProgress });
    if (result.ok) return textOf(result);
    signal?.throwIfAborted();

    if (result.code !== "MODEL_REPLY_TOO_LONG") throw new Fault(result.code, result.message);
    if (maxTokens > ROOM[effort] || retries === 0) {
      throw new Fault(result.code, `${result.message} Ask for a smaller recipe, and add the rest as edits.`);
    }
    onProgress({ stage: "retrying" });
    return ask(user, maxTokens * 2);
  }

  return {
    ask,
    spent: () => ({ drafterCostUsd: Number(spent.usd.toFixed(8)), drafterTokensUsed: spent.tokens }),
  };
}
