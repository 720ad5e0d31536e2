import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Fault } from "../fault.ts";
import type { Budget, Waiting } from "../model/budget.ts";
import { dollars } from "../recipe/money.ts";
import { LEASE_MS, renew, reserve, settle, spentUsd } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import type { Db } from "../store/tables.ts";

export interface SpendCaps {
  perRequestUsd: number;
  perPersonDayUsd: number;
  perWorkspaceDayUsd: number;
}

/** Longer than a first call at the default effort can take, so that one slow call does not fail those behind it. */
const LONGEST_WAIT_MS = 5 * 60_000;
const FIRST_POLL_MS = 100;
const LONGEST_POLL_MS = 1000;

function dailyCaps(caps: SpendCaps, person: string, now: Date) {
  const day = now.toISOString().slice(0, 10);
  const full = (whose: string, usd: number, setting: string) =>
    `${whose} drafting budget for today (${dollars(usd)}) is used up. It resets at midnight UTC, and drafting.${setting} in the team file raises it.`;
  const { perPersonDayUsd: mine, perWorkspaceDayUsd: ours } = caps;
  return [
    { scope: `person:${day}:${person}`, usd: mine, refused: full("Your", mine, "perPersonDayUsd") },
    { scope: `workspace:${day}`, usd: ours, refused: full("The workspace's", ours, "perWorkspaceDayUsd") },
  ] as const;
}

/** A budget under all three caps. The same `request` shares one cap across restarts. */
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
  const renewals = new Map<string, NodeJS.Timeout>();

  /** Asks the store again and again, since the money may be held by another replica. */
  async function inTurn(id: string, usd: [number, number], { signal, onWait }: Waiting) {
    const deadline = performance.now() + waitMs;
    for (let tries = 0; ; tries++) {
      const answer = await write((tx) => reserve(tx, id, [requestCap, ...dailyCaps(caps, person, new Date())], usd));
      if (!("busy" in answer)) return answer;
      if (tries === 0) onWait?.();
      await sleep(Math.min(FIRST_POLL_MS * 2 ** tries, LONGEST_POLL_MS), undefined, { signal }).catch(() => {});
      if (signal?.aborted || performance.now() > deadline) break;
    }
    await write((tx) => settle(tx, id, 0));
    signal?.throwIfAborted();
    throw new Fault(
      "BUDGET_BUSY",
      "What is left of today's drafting budget is set aside for other requests that are still running. Try again in a few minutes.",
    );
  }

  return {
    async reserve(leastUsd, mostUsd, waiting = {}) {
      // The time comes first, since the ledger serves waiting calls in the order of their ids.
      const id = `${Date.now()}-${randomUUID()}`;
      const held = await inTurn(id, [leastUsd, mostUsd], waiting);
      if ("full" in held) return { refused: held.full.refused };
      // If renewing fails, the hold only counts as spent until it is settled.
      const keep = () => write((tx) => renew(tx, id)).catch(() => {});
      renewals.set(id, setInterval(keep, LEASE_MS / 3).unref());
      return { id, usd: held.usd, limit: held.tightest?.refused };
    },
    settle({ id }, usd) {
      clearInterval(renewals.get(id));
      return write((tx) => settle(tx, id, usd));
    },
  };
}

export interface Spending {
  person: { usd: number; capUsd: number };
  workspace: { usd: number; capUsd: number };
  resets: Date;
}

export async function spendingToday(db: Db, caps: SpendCaps, person: string): Promise<Spending> {
  const now = new Date();
  const [mine, ours] = dailyCaps(caps, person, now);
  return {
    person: { usd: await spentUsd(db, mine.scope), capUsd: mine.usd },
    workspace: { usd: await spentUsd(db, ours.scope), capUsd: ours.usd },
    resets: new Date(new Date(now).setUTCHours(24, 0, 0, 0)),
  };
}
