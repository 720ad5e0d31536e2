import type { Progress } from "../drafter/contract.ts";
import type { Outcome } from "../store/records.ts";
import type { Job } from "./job.ts";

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
