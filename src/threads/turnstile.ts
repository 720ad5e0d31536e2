import { setImmediate, setTimeout as sleep } from "node:timers/promises";

const GROUP = 12;
/** A rush is this many callers within `QUIET_MS`. */
const CROWD = 4;
const QUIET_MS = 40;
const LONGEST_WAIT_MS = 1000;

/**
 * Lets a few callers through at once. In a rush it holds callers until the rush pauses, and then lets them through in
 * small groups: Slack wants its acknowledgements within three seconds, and a draft can wait for one.
 */
export function createTurnstile(): () => Promise<void> {
  let lastCalls: number[] = [];
  let passed = 0;
  let line = Promise.resolve();
  const isRush = () => lastCalls.filter((at) => performance.now() - at < QUIET_MS).length === CROWD;

  return () => {
    lastCalls = [...lastCalls, performance.now()].slice(-CROWD);
    const deadline = performance.now() + LONGEST_WAIT_MS;
    line = line.then(async () => {
      while (isRush() && performance.now() < deadline) await sleep(QUIET_MS / 4);
      if (++passed % GROUP === 0) await setImmediate();
    });
    return line;
  };
}
