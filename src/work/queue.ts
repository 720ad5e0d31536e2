import type { Db } from "../store/tables.ts";

/** Does all that there is to do for one id. Resolves to whether it got to the end. */
export type Worker = (id: string) => Promise<boolean>;

/** What wakes a worker. The store's rows say what there is to do; a queue only says which id to look at. */
export interface Queue {
  /** Called inside the transaction that stores the work. */
  enqueue?(tx: Db, id: string): Promise<unknown>;
  /** Called once that transaction has committed. */
  wake(id: string): void;
  start(worker: Worker): void;
  /** Resolves when no worker is busy here any more. */
  stop(): Promise<void>;
}

export interface QueueOptions {
  name: string;
  /** For each process. */
  mostAtOnce: number;
  /** The ids with work left, less those that got it in the last `ageMs`. */
  findUnfinished(ageMs: number): Promise<string[]>;
}

export interface Queues {
  open(options: QueueOptions): Promise<Queue>;
  close(): Promise<void>;
}

export interface StopSignals {
  /** Aborts when no further work may start. */
  stopping: AbortSignal;
  /** Aborts when work in progress must be handed back. */
  stopped: AbortSignal;
}
