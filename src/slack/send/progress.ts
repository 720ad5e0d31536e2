import { takeProgressSlot } from "../../store/posts.ts";
import type { Store } from "../../store/store.ts";

/** One update in four seconds, over all replicas, leaves 35 of Slack's 50 a minute for results. */
const GAP_MS = 4000;
const TICK_MS = 400;

export interface ProgressUpdates {
  /** Replaces whatever this draft or run was waiting to show. */
  show(key: string, send: () => Promise<unknown>): void;
  /** Drops what is waiting. Returns the update that is on its way, if there is one, which may land after the result. */
  clear(key: string): Promise<unknown> | undefined;
}

/** Progress is a courtesy: each key keeps only its newest update, and nothing waits for one or retries it. */
export function createProgressUpdates(store: Store): ProgressUpdates {
  const waiting = new Map<string, () => Promise<unknown>>();
  const inFlight = new Map<string, Promise<unknown>>();
  let ticking = false;

  async function sendNext(): Promise<void> {
    if (waiting.size === 0) {
      ticking = false;
      return;
    }
    const ours = await store.write((tx) => takeProgressSlot(tx, GAP_MS)).catch(() => false);
    const [key, send] = [...waiting].find(([id]) => !inFlight.has(id)) ?? [];
    if (ours && key && send) {
      waiting.delete(key);
      const done = () => inFlight.delete(key);
      inFlight.set(key, send().then(done, done));
    }
    setTimeout(sendNext, ours ? GAP_MS : TICK_MS).unref();
  }

  return {
    show(key, send) {
      waiting.set(key, send);
      if (!ticking) setTimeout(sendNext, TICK_MS).unref();
      ticking = true;
    },
    clear(key) {
      waiting.delete(key);
      return inFlight.get(key);
    },
  };
}
