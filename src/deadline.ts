import { setImmediate } from "node:timers/promises";

const SLICE_MS = 4;

/** What `work` gives, or undefined once `ms` have passed. The work itself carries on. */
export const waitAtMost = <T>(ms: number, work: Promise<T>): Promise<T | undefined> =>
  new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ms, undefined);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });

/** A pause to await between pieces of blocking work. Every few milliseconds it lets waiting requests be served. */
export function pacer(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < SLICE_MS) return;
    await setImmediate();
    since = performance.now();
  };
}
