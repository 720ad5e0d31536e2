import type { Progress } from "../drafter/contract.ts";
import type { Outcome, Thread, Turn } from "../store/records.ts";
import type { Db } from "../store/tables.ts";

/** A turn in the hands of the one worker that may write to its thread. */
export interface Job {
  /** As last stored; `write` keeps it current. */
  thread: Thread;
  turn: Turn;
  /** A transaction that outlasts a database outage, and fails once another worker has taken the thread over. */
  write<T>(work: (tx: Db, thread: Thread) => Promise<T>): Promise<T>;
}

/**
 * Tells people what happens to their turns. A call is repeated after `Unavailable` and after a crash,
 * so none may do anything twice that people would see.
 */
export interface Courier {
  /** Gives the thread a place to be answered in. A `Fault` fails the turn before anything is spent. */
  begin(job: Job): Promise<void>;
  progress(job: Job, progress: Progress): void;
  deliver(job: Job, outcome: Outcome): Promise<void>;
  /** The last resort when delivery cannot work. */
  apologise(job: Job, outcome: Outcome): Promise<void>;
}
