import { Fault, Unavailable } from "../fault.ts";
import type { Retry } from "../work/retry.ts";
import { retryThroughOutage } from "../work/retry.ts";

/** After this, a message is too late to be of use, and the owner should hear of it. */
const LONGEST_OUTAGE_MS = 15 * 60_000;

/** Repeats work through an outage, up to a limit. Once `signal` aborts, it rejects with its reason. */
export const retryForAWhile =
  (signal: AbortSignal): Retry =>
  (work) => {
    const deadline = Date.now() + LONGEST_OUTAGE_MS;
    async function attempt() {
      signal.throwIfAborted();
      return work();
    }
    return retryThroughOutage(attempt, signal, (cause) => {
      if (cause instanceof Unavailable && Date.now() > deadline)
        throw new Fault("OUTAGE", `A service that it needs was away for 15 minutes (${cause.message}).`, { cause });
    }).catch((error: unknown) => Promise.reject(signal.aborted ? signal.reason : error));
  };
