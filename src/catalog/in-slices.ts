import { setImmediate } from "node:timers/promises";

const SLICE_MS = 4;

/** Does blocking work on each item, and lets waiting requests be served every few milliseconds. */
export async function inSlices<T>(items: Iterable<T>, work: (item: T) => void): Promise<void> {
  let pauseAt = performance.now() + SLICE_MS;
  for (const item of items) {
    work(item);
    if (performance.now() < pauseAt) continue;
    await setImmediate();
    pauseAt = performance.now() + SLICE_MS;
  }
}
