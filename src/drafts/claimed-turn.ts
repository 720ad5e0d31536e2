import type { Thread, Turn } from "../store/records.ts";
import { readThread, updateThread } from "../store/threads.ts";
import { takeTurn } from "../store/turns.ts";
import type { Claim } from "../work/claim.ts";
/** A turn in the hands of the one worker that may write to its thread. */
export interface ClaimedTurn extends Claim {
  turn: Turn;
  /** As it is after the last `write`. */
  readonly thread: Readonly<Thread>;
}

/** The thread's oldest unfinished turn. Finish it before taking the next. */
export async function nextTurn(claim: Claim, threadId: string): Promise<ClaimedTurn | undefined> {
  let [turn, thread] = await claim.write(
    async (tx) => [await takeTurn(tx, threadId), await readThread(tx, threadId)] as const,
  );
  if (!turn) return undefined;
  return {
    ...claim,
    turn,
    get thread() {
      return thread;
    },
    async write(work) {
      const [result, stored] = await claim.write(
        async (tx) => [await work(tx), await readThread(tx, threadId)] as const,
      );
      thread = stored;
      return result;
    },
  };
}

export const changeThread = (claimed: ClaimedTurn, changes: Partial<Thread>): Promise<void> =>
  claimed.write((tx) => updateThread(tx, claimed.thread.id, changes));
