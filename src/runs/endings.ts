// What follows from a pass over a run: its new state, who hears of it, and whether the recipe stays on.

import { listed } from "../recipe/words.ts";
import type { Activation } from "../store/activations.ts";
import { lockActivation, turnOff } from "../store/activations.ts";
import { closeQuestion } from "../store/conversations.ts";
import { findReport, readJournal, writeMemory, writeReport } from "../store/journal.ts";
import { takenUsd } from "../store/ledger.ts";
import { insertNotice } from "../store/notices.ts";
import type { Run, RunEnding } from "../store/run-records.ts";
import { endRetries, listRuns, startsByItself, updateRun } from "../store/runs.ts";
import { hashOf } from "../store/setups.ts";
import type { Db } from "../store/tables.ts";
import { fromJson, timestamp } from "../store/tables.ts";
import { wakeAt } from "../store/wakes.ts";
import { isPassing, stateAfter } from "./halts.ts";
import { writesInDoubt } from "./journal.ts";
import { tellIfPreviousMoved } from "./other-runs.ts";
import { runScope } from "./paid-call.ts";
import type { PassResult } from "./pass.ts";

const MOST_FAILURES = 3;
/** Trying again could only end in the same way. */
const NO_RETRY = ["RUN_CAP", "TIME_LIMIT", "TOO_MANY_STEPS", "OWNER_LEFT"];

type Failure = Extract<RunEnding, { why: "fault" }>;

/** Retry repeats every change that is in doubt, so the owner hears of all, whichever lane failed first and why. */
async function withDoubts(tx: Db, id: string, failure: Failure): Promise<Failure> {
  const doubts = writesInDoubt(await readJournal(tx, id)).map(({ value }) => `“${fromJson(value, "a run's journal")}”`);
  if (doubts.length === 0) return failure;
  const text = `${failure.text}\n${listed(doubts)} may or may not have happened. Look there before you try again.`;
  return { ...failure, code: NO_RETRY.includes(failure.code) ? failure.code : "WRITE_IN_DOUBT", text };
}

/** The run is locked. One that was cancelled meanwhile stays so. */
export async function storePass(
  tx: Db,
  before: Run,
  { ending, pausedUntil, isQueued, report, memory }: Partial<PassResult>,
): Promise<Run> {
  const { id, name, owner, kind } = before;
  if (report) await writeReport(tx, id, report);
  const run = { ...before, costUsd: await takenUsd(tx, runScope(id)) };
  if (run.endedAt) return updateRun(tx, run);
  if (pausedUntil !== undefined) {
    await wakeAt(tx, "runs", id, pausedUntil);
    return updateRun(tx, { ...run, state: isQueued ? "queued" : "waiting" });
  }
  if (!ending && memory?.results.length && kind !== "test") await writeMemory(tx, name, owner, memory);
  const retryable = ending?.why === "fault" && kind !== "test" && !NO_RETRY.includes(ending.code);
  const told = ending?.why === "fault" ? await withDoubts(tx, id, ending) : ending;
  return updateRun(tx, { ...run, state: stateAfter(ending), ending: told, endedAt: timestamp(), retryable });
}

async function hasFailedTooOften(tx: Db, { name, at }: Activation): Promise<boolean> {
  const runs = await listRuns(tx, 50, { name });
  const counted = runs.filter(
    (run) =>
      run.at >= at &&
      startsByItself(run) &&
      ["done", "stopped", "failed"].includes(run.state) &&
      !isPassing(run.ending),
  );
  return counted.length >= MOST_FAILURES && counted.slice(0, MOST_FAILURES).every(({ state }) => state === "failed");
}

async function tellOwner(tx: Db, run: Run): Promise<void> {
  const { id, name, owner: to, ending, retries, at } = run;
  const today = timestamp().slice(0, 10);
  if (ending?.why === "late" || ending?.why === "too-many") {
    await insertNotice(
      tx,
      { kind: "missed", why: ending.why, to, name, count: 1, first: at, last: at },
      ending.why === "late" ? `late:${id}` : `too-many:${name}:${to}:${today}`,
    );
    return;
  }
  const isSilentStop = ending && "hasOnFail" in ending && !ending.hasOnFail;
  const hadNothingToSend =
    ["done", "stopped"].includes(run.state) &&
    (await findReport(tx, id))?.happenings.some(({ kind }) => kind === "empty");
  if (ending?.why !== "fault" && !isSilentStop && !hadNothingToSend) return;
  const isDaily = ending?.why === "fault" && isPassing(ending) && retries === 0 && !run.use;
  await insertNotice(
    tx,
    { kind: "ended", to, name, run: id },
    isDaily ? `${ending.code}:${name}:${to}:${today}` : `ended:${id}:${retries}`,
  );
}

/** A card shows what each test run cost, and the first real run of a version. */
async function tellCost(tx: Db, { id, name, owner, kind, version }: Run): Promise<void> {
  // A draft's name may be private, and a notice's id outlasts `forget`.
  await insertNotice(
    tx,
    { kind: "cost", to: owner, name, run: id },
    `cost:${hashOf(name)}:${kind === "test" ? id : version}`,
  );
}

/** Safe to repeat. It is a transaction of its own, since a recipe is locked before its runs. */
export async function afterEnd(tx: Db, run: Run): Promise<void> {
  const { name, state, ending, use } = run;
  if (use) {
    if (use.after && use.place) await closeQuestion(tx, use.place.channel, run.owner, use.after.run);
    return tellOwner(tx, run);
  }
  const on = await lockActivation(tx, name);
  if (state === "done" && run.kind !== "test") await endRetries(tx, name, run.at);
  if (state === "done" && run.costUsd > 0) await tellCost(tx, run);
  if (state === "done" && on) await tellIfPreviousMoved(tx, on, run);
  if (!startsByItself(run)) return;
  const hasLeft = ending?.why === "fault" && ending.code === "OWNER_LEFT";
  if (!hasLeft) await tellOwner(tx, run);
  if (state !== "failed") return;
  // Someone has taken the recipe over since this run started.
  if (on?.owner !== run.owner) await updateRun(tx, { ...run, retryable: false });
  else if (hasLeft) await turnOff(tx, name, { why: "owner-left" });
  else if (await hasFailedTooOften(tx, on)) await turnOff(tx, name, { why: "failures" });
}
