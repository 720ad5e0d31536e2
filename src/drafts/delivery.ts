import type { Progress } from "../drafter/contract.ts";
import type { Outcome } from "../store/records.ts";
import type { ClaimedTurn } from "./claimed-turn.ts";

/**
 * Tells people what happens to their turns. A call is repeated after `Unavailable` and after a crash,
 * so none may do anything twice that people would see.
 */
export interface Delivery {
  /**
   * Gives the thread a place to be answered in. A `Fault` fails the turn before anything is spent.
   * Resolves to the text of the file that the turn uploads, which is too large to be stored with it.
   */
  begin(claimed: ClaimedTurn): Promise<string | undefined>;
  progress(claimed: ClaimedTurn, progress: Progress): void;
  deliver(claimed: ClaimedTurn, outcome: Outcome): Promise<void>;
  /** The last resort when delivery cannot work. */
  apologise(claimed: ClaimedTurn, outcome: Outcome): Promise<void>;
}
