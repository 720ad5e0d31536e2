import { setTimeout as sleep } from "node:timers/promises";
import { Fault } from "../fault.ts";
import { type Budget, type Reservation, requestBudget } from "./budget.ts";
import { type Connection, callModel, type Effort, inputBound, type Outcome } from "./client.ts";
import { canRetry } from "./faults.ts";
import { costOf, type Price, tokensOf } from "./prices.ts";

/** Thinking counts against `max_tokens`, so more effort needs more room. */
const ROOM = { low: 8000, medium: 12_000, high: 20_000 };
/** With less room than this, a call would most likely be paid for and cut off. */
const LEAST_ROOM = 1000;
/** For the whole request, repairs included. */
const RETRIES = 2;
const LONGEST_WAIT_MS = 30_000;

export interface Model extends Connection {
  effort: Effort;
  price: Price;
  system: string;
}

interface Caller {
  budget: Budget;
  signal?: AbortSignal;
  onProgress?(progress: { stage: "waiting" | "resuming" | "writing" | "retrying" }): void;
}

function granted(answer: Reservation | { refused: string }): Reservation {
  if ("refused" in answer) throw new Fault("COST_CAP_REACHED", answer.refused);
  return answer;
}

/** Makes the calls of one request, each inside both the request's own cap and the caller's budget. */
export function createMeter(model: Model, capUsd: number, caller: Caller) {
  const { system, effort, price } = model;
  const cap = requestBudget(capUsd);
  const outputUsd = (tokens: number) => (tokens * price.output) / 1e6;
  const spent = { usd: 0, tokens: 0 };
  let retries = 0;

  async function paidCall(user: string, room: number): Promise<Outcome> {
    caller.signal?.throwIfAborted();
    const inputUsd = costOf(inputBound({ system, user }), price);
    const leastUsd = inputUsd + outputUsd(LEAST_ROOM);
    const mostUsd = inputUsd + outputUsd(room + 1);
    const own = granted(await cap.reserve(leastUsd, mostUsd));
    let waited = false;
    const onWait = () => {
      waited = true;
      caller.onProgress?.({ stage: "waiting" });
    };
    const held = granted(await caller.budget.reserve(leastUsd, own.usd, { signal: caller.signal, onWait }));
    const maxTokens = Math.min(room, Math.floor((Math.min(held.usd, own.usd) - inputUsd) / outputUsd(1)));

    let usd = 0;
    try {
      caller.signal?.throwIfAborted();
      if (waited) caller.onProgress?.({ stage: "resuming" });
      const onWriting = () => caller.onProgress?.({ stage: "writing" });
      const outcome = await callModel(model, { system, user, effort, maxTokens, signal: caller.signal, onWriting });
      usd = costOf(outcome.usage, price);
      spent.usd += usd;
      spent.tokens += tokensOf(outcome.usage);
      const limit = held.limit ?? own.limit;
      if (limit && "fault" in outcome && outcome.fault.code === "MODEL_REPLY_TOO_LONG") {
        throw new Fault("COST_CAP_REACHED", `A cap cut the model off before it finished. ${limit}`);
      }
      return outcome;
    } finally {
      await Promise.all([cap.settle(own, usd), caller.budget.settle(held, usd)]);
    }
  }

  /** The model's text, or a thrown Fault once retrying is of no use. */
  async function ask(user: string, room = ROOM[effort]): Promise<string> {
    const outcome = await paidCall(user, room);
    if ("text" in outcome) return outcome.text;
    caller.signal?.throwIfAborted();

    const needsRoom = outcome.fault.code === "MODEL_REPLY_TOO_LONG" && room === ROOM[effort];
    const waitMs = needsRoom ? 0 : (outcome.retryAfterMs ?? 500 * 2 ** retries * (0.5 + Math.random()));
    if (!(needsRoom || canRetry(outcome.fault.code)) || retries === RETRIES || waitMs > LONGEST_WAIT_MS) {
      throw outcome.fault;
    }
    retries++;
    caller.onProgress?.({ stage: "retrying" });
    await sleep(waitMs, undefined, { signal: caller.signal }).catch(() => caller.signal?.throwIfAborted());
    return ask(user, needsRoom ? room * 2 : room);
  }

  return {
    ask,
    spent: () => ({ drafterCostUsd: Number(spent.usd.toFixed(8)), drafterTokensUsed: spent.tokens }),
  };
}
