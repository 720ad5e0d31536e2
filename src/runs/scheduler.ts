// The one clock of runs. Every replica has it, and the store decides which of them gets each due time.

import type { Logger } from "pino";
import { dueActivations } from "../store/activations.ts";
import type { Store } from "../store/store.ts";
import type { Db } from "../store/tables.ts";
import type { WakeTable } from "../store/wakes.ts";
import { idsToWake, takeWake } from "../store/wakes.ts";
import type { Queue } from "../work/queue.ts";
import { plannedInTheFuture, recordDueTimes } from "./due-times.ts";

const TICK_MS = 1000;
const CLOCK_CHECK_TICKS = 60;
const WAKES_AT_ONCE = 500;

export interface RunScheduler {
  /** Stores something, and wakes the run whose id that resolves to. */
  submit(work: (tx: Db) => Promise<string | undefined>, table?: WakeTable): Promise<string | undefined>;
  /** Looks now, and not at the next tick. */
  poke(): void;
  start(): void;
  stop(): Promise<void>;
}

export function createScheduler(store: Store, queues: Record<WakeTable, Queue>, log: Logger): RunScheduler {
  const { db } = store;
  let timer: NodeJS.Timeout | undefined;
  let looking: Promise<void> | undefined;
  let [isOn, isWanted, ticks] = [false, false, 0];

  async function submit(work: (tx: Db) => Promise<string | undefined>, table: WakeTable = "runs") {
    const id = await store.write(async (tx) => {
      const id = await work(tx);
      if (id) await queues[table].enqueue?.(tx, id);
      return id;
    });
    if (id) queues[table].wake(id);
    return id;
  }

  async function look(): Promise<void> {
    const now = Date.now();
    const stuck = ticks++ % CLOCK_CHECK_TICKS === 0 ? await plannedInTheFuture(db) : [];
    for (const { name } of [...(await dueActivations(db, now)), ...stuck]) {
      // One recipe's fault must not hold up the others.
      await submit((tx) => recordDueTimes(tx, name)).catch((err) =>
        log.error({ recipe: name, err }, "due time not stored"),
      );
    }
    for (const table of ["runs", "notices"] as const) {
      for (const id of await idsToWake(db, table, now, WAKES_AT_ONCE))
        await submit(async (tx) => ((await takeWake(tx, table, id, now)) ? id : undefined), table);
    }
  }

  async function lookWhileWanted(): Promise<void> {
    while (isOn && isWanted) {
      isWanted = false;
      await look().catch((err) => log.warn({ err }, "scheduler could not look"));
    }
    looking = undefined;
  }

  function poke(): void {
    isWanted = true;
    if (isOn) looking ??= lookWhileWanted();
  }

  function tick(): void {
    poke();
    // Due times are whole minutes, so a tick on the second meets them at once.
    timer = setTimeout(tick, TICK_MS - (Date.now() % TICK_MS));
  }

  return {
    submit,
    poke,
    start() {
      isOn = true;
      tick();
    },
    async stop() {
      isOn = false;
      clearTimeout(timer);
      await looking;
    },
  };
}
