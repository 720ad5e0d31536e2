import { setTimeout as sleep } from "node:timers/promises";
import { Fault } from "../fault.ts";
import type { Budget } from "./budget.ts";
import { type Attempt, type Call, type CallResult, mostInputTokensOf } from "./call.ts";
import { type Client, type Connection, connect, type Listener, send } from "./client.ts";
import { type Failure, failure } from "./faults.ts";
import { costOf, mostCostOf, NO_USAGE, type Price, priceOf, withHourCache } from "./prices.ts";

export const RETRIES = 2;
const LONGEST_WAIT_MS = 30_000;

export interface ModelSettings extends Connection {
  /** The team's additions to the price table. */
  prices: Record<string, Price>;
}

export interface Caller extends Pick<Listener, "signal" | "onBegin"> {
  budget: Budget;
  /** How often to try again after an outage. */
  retries?: number;
  /** `waiting` is for money that other calls hold, and `resuming` follows it. */
  onProgress?(progress: { stage: "waiting" | "resuming" | "writing" | "retrying" }): void;
}

const unbilled = (why: Failure): CallResult => ({ ok: false, ...why, usage: NO_USAGE, costUsd: 0 });

const aborted = () => unbilled(failure("MODEL_CALL_ABORTED"));

/**
 * Calls the model, and never for more than the budget has reserved. It gives the result of the last attempt; the
 * budget's `settle` hears of each. A failure is a result too, so only what the budget itself throws is thrown.
 */
export async function meteredCall(settings: ModelSettings, call: Call, caller: Caller): Promise<CallResult> {
  const { signal, retries = RETRIES } = caller;
  let model: { price: Price; client: Client };
  try {
    const price = priceOf(call.model, settings.prices);
    model = { price: call.cachesForAnHour ? withHourCache(price) : price, client: await connect(settings) };
  } catch (error) {
    if (error instanceof Fault) return unbilled({ kind: "setup", code: error.code, message: error.message });
    throw error;
  }

  for (let tries = 0; !signal?.aborted; tries++) {
    const result = await paidAttempt(model.client, model.price, call, caller);
    if (result.ok || result.kind !== "outage" || tries >= retries) return result;
    const waitMs = result.retryAfterMs ?? 500 * 2 ** tries * (0.5 + Math.random());
    if (waitMs > LONGEST_WAIT_MS) return result;
    caller.onProgress?.({ stage: "retrying" });
    await sleep(waitMs, undefined, { signal }).catch(() => {});
  }
  return aborted();
}

async function paidAttempt(client: Client, price: Price, call: Call, caller: Caller): Promise<CallResult> {
  const { budget, signal, onBegin, onProgress } = caller;
  const inputTokens = mostInputTokensOf(call);
  const usdFor = (outputTokens: number) => mostCostOf(inputTokens, outputTokens, price);
  const leastTokens = Math.min(call.leastTokens, call.maxTokens);
  let waited = false;
  const onWait = () => {
    waited = true;
    onProgress?.({ stage: "waiting" });
  };
  const held = await budget.reserve(usdFor(leastTokens), usdFor(call.maxTokens), { signal, onWait }).catch((error) => {
    if (!signal?.aborted) throw error;
  });
  if (!held) return aborted();
  if ("refused" in held) return unbilled({ kind: "cap", code: "COST_CAP_REACHED", message: held.refused });

  if (waited) onProgress?.({ stage: "resuming" });
  // The small addition keeps a rounding error from taking a token away.
  const affordable = Math.floor((held.usd - usdFor(0)) / (usdFor(1) - usdFor(0)) + 0.001);
  const maxTokens = Math.min(call.maxTokens, affordable);
  const onWriting = () => onProgress?.({ stage: "writing" });
  const attempt = await send(client, { ...call, maxTokens }, { signal, onBegin, onWriting });
  const result = { ...blamingCap(attempt, held.limit), costUsd: costOf(attempt.usage, price) };
  await budget.settle(held, result.costUsd, result);
  return result;
}

/** An answer that ran out of room which a cap had lowered is that cap's doing. */
function blamingCap(attempt: Attempt, limit?: string): Attempt {
  if (!limit || attempt.ok || attempt.code !== "MODEL_REPLY_TOO_LONG") return attempt;
  const message = `A cap cut the model off before it finished. ${limit}`;
  return { ...attempt, kind: "cap", code: "COST_CAP_REACHED", message };
}
