import { setTimeout as sleep } from "node:timers/promises";
import { Unavailable } from "../fault.ts";
import { isOutage } from "../store/outage.ts";

const FIRST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 10_000;
const BRIEF_WAITS_MS = [200, 600, 1200];

/** Repeats `work` through an outage. */
export type Retry = <T>(work: () => Promise<T>) => Promise<T>;

/** Repeats `work` through an outage, for as long as it lasts or until `signal` aborts. */
export async function retryThroughOutage<T>(
  work: () => Promise<T>,
  signal: AbortSignal,
  onWait: (error: unknown) => void,
): Promise<T> {
  for (let wait = FIRST_WAIT_MS; ; wait = Math.min(wait * 2, LONGEST_WAIT_MS)) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Unavailable || isOutage(error))) throw error;
      onWait(error);
      const asked = error instanceof Unavailable ? error.retryAfterMs : 0;
      // The jitter keeps workers that failed together from all coming back together.
      await sleep(asked + wait * (0.5 + Math.random() / 2), undefined, { signal });
    }
  }
}

/** Repeats `work` through a moment's outage, for answers that are not stored and so get no later attempt. */
export async function retryBriefly<T>(work: () => Promise<T>): Promise<T> {
  for (const wait of BRIEF_WAITS_MS) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Unavailable) || error.retryAfterMs > LONGEST_WAIT_MS) throw error;
      await sleep(error.retryAfterMs + wait);
    }
  }
  return work();
}
