import { randomUUID } from "node:crypto";
import { takenUsd } from "../store/ledger.ts";
import type { Run, RunEvent, RunReport, Setup } from "../store/run-records.ts";
import { timestamp } from "../store/tables.ts";
import { execute } from "./execute.ts";
import { stateAfter } from "./halts.ts";
import { createJournal } from "./journal.ts";
import { runScope } from "./paid-call.ts";
import type { RunDependencies } from "./pass.ts";
/** A test run that needs no server, and leaves no record but its spend. */
export async function testRun(
  dependencies: RunDependencies,
  setup: Setup,
  event?: RunEvent,
): Promise<Pick<Run, "state" | "costUsd" | "ending"> & RunReport> {
  const { store } = dependencies;
  const [id, at] = [randomUUID(), timestamp()];
  const counters = { costUsd: 0, activeMs: 0, retries: 0, retryable: false };
  const run: Run = {
    id,
    name: setup.recipe.name,
    kind: "test",
    owner: "cli",
    state: "running",
    event,
    startedAt: at,
    at,
    ...counters,
  };
  const journal = createJournal([], async (_key, _json, also) => also && store.write(also));
  const { ending, report = { happenings: [], sources: [] } } = await execute(dependencies, {
    run,
    setup,
    journal,
    signal: new AbortController().signal,
  });
  return { state: stateAfter(ending), ending, costUsd: await takenUsd(store.db, runScope(id)), ...report };
}
