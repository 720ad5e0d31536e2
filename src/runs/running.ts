// The server's runs: their queues, workers and clock.

import type { Logger } from "pino";
import type { Store } from "../store/store.ts";
import type { WakeTable } from "../store/wakes.ts";
import { pendingIds } from "../store/wakes.ts";
import type { SlackReader } from "../tools/slack/transcript.ts";
import { inBackground } from "../work/background.ts";
import type { Queues, StopSignals } from "../work/queue.ts";
import { createControls } from "./controls.ts";
import { hearSlack } from "./events.ts";
import type { Messenger } from "./messenger.ts";
import { createNoticeWorker } from "./notices.ts";
import type { RunDependencies } from "./pass.ts";
import { createPoller } from "./poller.ts";
import { createScheduler } from "./scheduler.ts";
import { keepUp } from "./upkeep.ts";
import { createRunWorker } from "./worker.ts";

/** Runs have a limit of their own, so that drafts never queue behind them. */
const RUNS_AT_ONCE = 100;
const NOTICES_AT_ONCE = 50;

export async function openRunning(store: Store, queues: Queues, log: Logger) {
  const open = (name: WakeTable, mostAtOnce: number) =>
    queues.open({ name, mostAtOnce, findUnfinished: () => pendingIds(store.db, name) });
  const [runs, notices] = [await open("runs", RUNS_AT_ONCE), await open("notices", NOTICES_AT_ONCE)];
  const scheduler = createScheduler(store, { runs, notices }, log);
  let polling: Promise<void> | undefined;
  let upkeep: Promise<unknown> | undefined;
  return {
    hearSlack: (slack: SlackReader, payload: unknown) => hearSlack(store.db, scheduler, slack, payload),
    controls: createControls(store, scheduler),
    start(dependencies: RunDependencies, messenger: Messenger, signals: StopSignals) {
      const background = inBackground(store);
      runs.start(createRunWorker({ ...dependencies, store: background }, messenger, log, signals, scheduler.poke));
      notices.start(createNoticeWorker(background, messenger, log, signals));
      scheduler.start();
      polling = createPoller(dependencies, scheduler, log, signals.stopping)();
      upkeep = keepUp(store, dependencies.team.runs.keepDays, log, signals.stopping);
    },
    stop: () => Promise.all([scheduler.stop(), runs.stop(), notices.stop(), polling, upkeep]),
  };
}
