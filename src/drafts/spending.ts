import { dollars } from "../dollars.ts";
import { Fault } from "../fault.ts";
import type { Budget } from "../model/budget.ts";
import type { Store } from "../store/store.ts";
import { countedCaps, createHolds } from "../work/money.ts";

export interface SpendCaps {
  perRequestUsd: number;
  perPersonDayUsd: number;
  perWorkspaceDayUsd: number;
}

/** Longer than a first call at the default effort can take, so that one slow call does not fail those behind it. */
const LONGEST_WAIT_MS = 5 * 60_000;

/** A budget under all three caps. The same `request` shares one cap across restarts. A turn's is `THREAD:NUMBER`. */
export function ledgerBudget(
  write: Store["write"],
  caps: SpendCaps,
  person: string,
  request: string,
  waitMs = LONGEST_WAIT_MS,
): Budget {
  const requestCap = {
    scope: `request:${request}`,
    usd: caps.perRequestUsd,
    refused: `One request may cost ${dollars(caps.perRequestUsd)}, which leaves no room for another call. Ask for less, or raise drafting.perRequestUsd in the team file.`,
  };
  const busy = new Fault(
    "BUDGET_BUSY",
    "What is left of today's drafting budget is set aside for other requests that are still running. Try again in a few minutes.",
  );
  const [, thread] = /^(.+):\d+$/.exec(request) ?? [];
  const on = thread ? { thread } : undefined;
  const holds = createHolds({
    write,
    waitMs,
    busy,
    caps: () => [requestCap, ...countedCaps("drafting", caps, person, on)],
  });
  return { reserve: holds.reserve, settle: ({ id }, usd) => holds.release(id, usd) };
}
