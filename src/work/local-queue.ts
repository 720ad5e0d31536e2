import { setImmediate } from "node:timers/promises";
import type { Logger } from "pino";
import type { Queue, QueueOptions, Queues, Worker } from "./queue.ts";

const RESCAN_MS = 5000;

function localQueue({ name, mostAtOnce, findUnfinished }: QueueOptions, log: Logger): Queue {
  const busy = new Map<string, Promise<void>>();
  /** May hold a busy id, since work can arrive just as its worker finds none left. */
  const woken = new Set<string>();
  let worker: Worker | undefined;
  let timer: NodeJS.Timeout | undefined;

  async function workOn(id: string): Promise<void> {
    // Lets whoever stored the work acknowledge it first.
    await setImmediate();
    await worker?.(id).catch((err) => log.error({ queue: name, id, err }, "work stalled"));
    busy.delete(id);
    fill();
  }

  function fill(): void {
    for (const id of woken) {
      if (!worker || busy.size >= mostAtOnce) return;
      if (!busy.has(id) && woken.delete(id)) busy.set(id, workOn(id));
    }
  }

  function wake(id: string): void {
    woken.add(id);
    fill();
  }

  const rescan = () =>
    findUnfinished(0).then(
      (ids) => ids.forEach(wake),
      (err) => log.warn({ err }, "rescan failed"),
    );

  return {
    wake,
    start(given) {
      worker = given;
      timer = setInterval(rescan, RESCAN_MS);
      void rescan();
    },
    async stop() {
      worker = undefined;
      clearInterval(timer);
      await Promise.all(busy.values());
    },
  };
}

/** For the one server on a SQLite file. */
export const localQueues = (log: Logger): Queues => ({
  open: async (options) => localQueue(options, log),
  async close() {},
});
