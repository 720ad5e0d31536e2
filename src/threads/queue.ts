import type { Logger } from "pino";
import type { Db } from "../store/tables.ts";
import { unfinishedThreads } from "../store/turns.ts";
import { createTurnstile } from "./turnstile.ts";
import type { Drain } from "./worker.ts";

/** What wakes the worker. The turns' rows are the truth; a queue only says which thread to look at. */
export interface Queue {
  /** Called inside the transaction that stores a turn. */
  enqueue?(tx: Db, threadId: string): Promise<unknown>;
  /** Called once that transaction has committed. */
  wake(threadId: string): void;
  start(drain: Drain): void;
  /** Resolves when no thread is being drained here any more. */
  stop(): Promise<void>;
}

const RESCAN_MS = 5000;

/** For the one server on a SQLite file. */
export function localQueue(db: Db, log: Logger): Queue {
  const running = new Map<string, Promise<void>>();
  const woken = new Set<string>();
  const turnstile = createTurnstile();
  let drain: Drain | undefined;
  let timer: NodeJS.Timeout | undefined;

  async function run(threadId: string): Promise<void> {
    await turnstile();
    // A turn can arrive just as the drain finds none left.
    while (woken.delete(threadId)) {
      await drain?.(threadId).catch((err) => log.error({ thread: threadId, err }, "thread stalled"));
    }
    running.delete(threadId);
  }

  function wake(threadId: string): void {
    if (!drain) return;
    woken.add(threadId);
    if (!running.has(threadId)) running.set(threadId, run(threadId));
  }

  const rescan = () =>
    unfinishedThreads(db).then(
      (ids) => ids.forEach(wake),
      (err) => log.warn({ err }, "rescan failed"),
    );

  return {
    wake,
    start(worker) {
      drain = worker;
      timer = setInterval(rescan, RESCAN_MS);
      void rescan();
    },
    async stop() {
      drain = undefined;
      clearInterval(timer);
      await Promise.all(running.values());
    },
  };
}
