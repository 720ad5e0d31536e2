// What every replica does about runs that are over: logs each, and later erases it.

import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { DAY_MS, HOUR_MS } from "../durations.ts";
import { pruningBatches } from "../store/prune.ts";
import { takeEndedRuns } from "../store/run-log.ts";
import type { Run } from "../store/run-records.ts";
import type { Store } from "../store/store.ts";

const LOOK_MS = 1000;
const LOGGED_AT_ONCE = 50;
const PRUNE_EVERY_MS = HOUR_MS;
/** Between two writes, so that a backlog leaves most of the store's time to people. */
const BREAK_MS = 10;

/** Resolves to false once the server stops. */
const pause = (ms: number, signal?: AbortSignal) => sleep(ms, true, { signal }).catch(() => false);

/** A draft's name may be private, so a test run has its thread instead. */
const lineOf = ({ id, name, draft, version, kind, owner, state, ending, costUsd, activeMs, retries, dueAt }: Run) => ({
  run: id,
  ...(kind === "test" ? { thread: draft?.threadId } : { recipe: name, version }),
  ...{ kind, owner, state, why: ending?.why === "fault" ? ending.code : ending?.why },
  ...{ costUsd, activeMs, retries, dueAt },
});

/** The lines come from the store, so a run has one however it ended: also one that no worker ever had. */
async function logEndings(store: Store, log: Logger, stopping: AbortSignal): Promise<void> {
  for (let isOn = true, count = 0; isOn; ) {
    isOn = await pause(count === LOGGED_AT_ONCE ? BREAK_MS : LOOK_MS, stopping);
    // An outage is logged by the scheduler, and the lines follow after it.
    const ended = await takeEndedRuns(store, LOGGED_AT_ONCE).catch(() => []);
    for (const run of ended) log.info(lineOf(run), "run ended");
    count = ended.length;
  }
}

export async function prune(store: Store, keepDays: number, stopping?: AbortSignal): Promise<void> {
  const before = new Date(Math.max(Date.now() - keepDays * DAY_MS, 0)).toISOString();
  for await (const batch of pruningBatches(store.db, before)) {
    await store.write(batch);
    if (!(await pause(BREAK_MS, stopping))) return;
  }
}

async function pruneHourly(store: Store, keepDays: number, log: Logger, stopping: AbortSignal): Promise<void> {
  let last = 0;
  while (await pause(LOOK_MS, stopping)) {
    if (Math.abs(Date.now() - last) < PRUNE_EVERY_MS) continue;
    last = Date.now();
    await prune(store, keepDays, stopping).catch((err) => log.warn({ err }, "old runs could not be erased"));
  }
}

/** Goes on until `stopping`. */
export const keepUp = (store: Store, keepDays: number, log: Logger, stopping: AbortSignal): Promise<unknown> =>
  Promise.all([logEndings(store, log, stopping), pruneHourly(store, keepDays, log, stopping)]);
