import { setImmediate, setTimeout as sleep } from "node:timers/promises";

const GROUP = 12;
const QUIET_MS = 40;
const LONGEST_WAIT_MS = 1000;

/**
 * Lets a lone caller through at once. In a rush it holds callers until the rush pauses, and then lets them through in
 * small groups: Slack wants its acknowledgements within three seconds, and a draft can wait for one.
 */
export function createTurnstile(): () => Promise<void> {
  let lastCall = Number.NEGATIVE_INFINITY;
  let passed = 0;
  let line = Promise.resolve();
  const isRush = () => performance.now() - lastCall < QUIET_MS;

  return () => {
    const crowded = isRush();
    lastCall = performance.now();
    const deadline = lastCall + LONGEST_WAIT_MS;
    line = line.then(async () => {
      while (crowded && isRush() && performance.now() < deadline) await sleep(QUIET_MS / 4);
      if (++passed % GROUP === 0) await setImmediate();
    });
    return line;
  };
}
