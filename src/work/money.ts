import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { dollars } from "../dollars.ts";
import type { Fault } from "../fault.ts";
import type { Cap } from "../store/ledger.ts";
import { LEASE_MS, renew, reserve, settle, spentUsd } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import type { Db } from "../store/tables.ts";
import type { SpendKind, SpentOn } from "../store/usage.ts";
import { monthOf, usageScope } from "../store/usage.ts";

const FIRST_POLL_MS = 100;
const LONGEST_POLL_MS = 1000;

export interface WordedCap extends Cap {
  /** What it says once it is full. */
  refused: string;
}

interface Waiting {
  signal?: AbortSignal;
  onWait?(): void;
}

interface Holding {
  write: Store["write"];
  /** Asked at each attempt, since a wait can pass midnight. */
  caps(): WordedCap[];
  /** How long to wait for money that other calls hold, and what to throw then. */
  waitMs: number;
  busy: Fault;
}

/** Holds money in the ledger for one call after another, and keeps each hold alive until it is released. */
export function createHolds({ write, caps, waitMs, busy }: Holding) {
  const renewals = new Map<string, NodeJS.Timeout>();

  /** Asks the store again and again, since the money may be held by another replica. */
  async function inTurn(id: string, usd: [number, number], { signal, onWait }: Waiting) {
    const deadline = performance.now() + waitMs;
    for (let tries = 0; ; tries++) {
      const answer = await write((tx) => reserve(tx, id, caps(), usd));
      if (!("busy" in answer)) return answer;
      if (tries === 0) onWait?.();
      await sleep(Math.min(FIRST_POLL_MS * 2 ** tries, LONGEST_POLL_MS), undefined, { signal }).catch(() => {});
      if (signal?.aborted || performance.now() > deadline) break;
    }
    await write((tx) => settle(tx, id, 0));
    signal?.throwIfAborted();
    throw busy;
  }

  return {
    async reserve(leastUsd: number, mostUsd: number, waiting: Waiting = {}) {
      // The time comes first, since the ledger serves waiting calls in the order of their ids.
      const id = `${Date.now()}-${randomUUID()}`;
      const held = await inTurn(id, [leastUsd, mostUsd], waiting);
      if ("full" in held) return { refused: held.full.refused };
      // If renewing fails, the hold only counts as spent until it is settled.
      const keep = () => write((tx) => renew(tx, id)).catch(() => {});
      renewals.set(id, setInterval(keep, LEASE_MS / 3).unref());
      return { id, usd: held.usd, limit: held.tightest?.refused };
    },
    /** `commit` may settle it in a transaction of the caller's. If that fails, it is settled all the same. */
    async release(id: string, usd: number, commit: (settleIn: (tx: Db) => Promise<void>) => Promise<void> = write) {
      clearInterval(renewals.get(id));
      const settleIn = (tx: Db) => settle(tx, id, usd);
      await commit(settleIn).catch((error: unknown) => write(settleIn).then(() => Promise.reject(error)));
    },
  };
}

interface DailyLimits {
  perPersonDayUsd: number;
  perWorkspaceDayUsd: number;
}

/** `kind` is the team file's key. Drafting and runs are counted apart. */
export function dailyCaps(
  kind: SpendKind,
  limits: DailyLimits,
  person: string,
  now = new Date(),
): [WordedCap, WordedCap] {
  const day = now.toISOString().slice(0, 10);
  const [prefix, budget] = kind === "runs" ? ["runs:", "budget for runs today"] : ["", "drafting budget for today"];
  function cap(scope: string, whose: string, setting: keyof DailyLimits): WordedCap {
    const usd = limits[setting];
    const refused = `${whose} ${budget} (${dollars(usd)}) is used up. It resets at midnight UTC, and ${kind}.${setting} in the team file raises it.`;
    return { scope: prefix + scope, usd, refused };
  }
  return [
    cap(`person:${day}:${person}`, "Your", "perPersonDayUsd"),
    cap(`workspace:${day}`, "The workspace's", "perWorkspaceDayUsd"),
  ];
}

/** The daily caps, and the month's total that moves with them, so that usage always agrees with the ledger. */
export function countedCaps(kind: SpendKind, limits: DailyLimits, person: string, on: SpentOn): WordedCap[] {
  const now = new Date();
  const total = { scope: usageScope(monthOf(now), kind, person, on), usd: Number.POSITIVE_INFINITY, refused: "" };
  return [...dailyCaps(kind, limits, person, now), total];
}

export interface Spending {
  person: { usd: number; capUsd: number };
  workspace: { usd: number; capUsd: number };
  resets: Date;
}

export async function spendingToday(db: Db, [mine, ours]: [Cap, Cap]): Promise<Spending> {
  return {
    person: { usd: await spentUsd(db, mine.scope), capUsd: mine.usd },
    workspace: { usd: await spentUsd(db, ours.scope), capUsd: ours.usd },
    resets: new Date(new Date().setUTCHours(24, 0, 0, 0)),
  };
}
