import { randomUUID } from "node:crypto";
import type { Budget } from "../drafter/contract.ts";
import { dollars } from "../recipe/money.ts";
import { reserve, settle, spentUsd } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import type { Db } from "../store/tables.ts";
import type { SpendCaps } from "./workshop.ts";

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
export function ledgerBudget(write: Store["write"], caps: SpendCaps, person: string, request: string): Budget {
  const requestCap = {
    scope: `request:${request}`,
    usd: caps.perRequestUsd,
    refused: `One request may cost ${dollars(caps.perRequestUsd)}, which leaves no room for another call. Ask for less, or raise drafting.perRequestUsd in the team file.`,
  };
  return {
    async reserve(leastUsd, mostUsd) {
      let id = "";
      const held = await write((tx) => {
        id = randomUUID();
        return reserve(tx, id, [requestCap, ...dailyCaps(caps, person, new Date())], [leastUsd, mostUsd]);
      });
      return "full" in held ? { refused: held.full.refused } : { id, usd: held.usd, limit: held.tightest?.refused };
    },
    settle: ({ id }, usd) => write((tx) => settle(tx, id, usd)),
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
