import { codeOf } from "../fault.ts";
import type { Claimable } from "../store/claims.ts";
import { claimOf, lockClaimed, setClaim } from "../store/claims.ts";
import type { Store } from "../store/store.ts";
import type { Db } from "../store/tables.ts";
import type { Retry } from "./retry.ts";
/** One worker's right to write for a row. A frozen worker carries on after a takeover, so each write checks it. */
export interface Claim {
  db: Db;
  /** The store's `write`, retried through an outage. Fails with CLAIM_LOST once another worker has taken over. */
  write: Store["write"];
  retry: Retry;
  isHeld(): Promise<boolean>;
}

/** Takes a row from whoever had it. */
export async function takeClaim(store: Store, row: Claimable, retry: Retry): Promise<Claim> {
  const token = crypto.randomUUID();
  await retry(() => store.write((tx) => setClaim(tx, row, token)));
  return {
    db: store.db,
    write: (work) => retry(() => store.write((tx) => lockClaimed(tx, row, token).then(() => work(tx)))),
    retry,
    isHeld: async () => (await claimOf(store.db, row)) === token,
  };
}

/** Whether an error ends a worker's part in a row, which the next worker takes up: its server stops, or its claim is gone. */
export const endsClaim = (error: unknown, stop: AbortSignal): boolean => stop.aborted || codeOf(error) === "CLAIM_LOST";
