// One pass over a run takes it as far as it can go now.

import type { Memory, Run, RunEnding, RunReport, Setup } from "../store/run-records.ts";
import type { Store } from "../store/store.ts";
import type { Journal } from "./journal.ts";
import type { ClaimedRun, Messenger } from "./messenger.ts";
import type { Models } from "./paid-call.ts";
import type { RunEnvironment } from "./prepare.ts";

export interface RunDependencies extends Omit<RunEnvironment, "catalog"> {
  store: Store;
  models: Models;
}

export interface Pass {
  run: Run;
  setup: Setup;
  journal: Journal;
  signal: AbortSignal;
  /** A test run has none, so it cannot send anything. */
  people?: { claimed: ClaimedRun; messenger: Messenger };
  onStep?(title: string): void;
}

export interface PassResult {
  /** With neither, the run is done. */
  ending?: RunEnding;
  pausedUntil?: number;
  /** It has not begun its steps, and waits for its turn under the hourly limit. */
  isQueued?: boolean;
  report: RunReport;
  memory: Memory;
}
