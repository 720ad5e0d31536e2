// Another run of a recipe can take something from its schedule: a due time, or the period that the next run looks back
// on. That run may have sent its messages elsewhere, so the schedule's owner is told.

import type { Activation } from "../store/activations.ts";
import { listDecisions } from "../store/decisions.ts";
import { insertNotice } from "../store/notices.ts";
import type { Run } from "../store/run-records.ts";
import { lastDoneRun } from "../store/runs.ts";
import { readSetup } from "../store/setups.ts";
import type { Db } from "../store/tables.ts";
import { referencesOf } from "./pin.ts";

/** With the same owner, version and inputs, a run by hand sends what the schedule would, to the same people. */
const standsIn = (run: Run, on: Activation): boolean => run.owner === on.owner && run.setup === on.setup;

/** Whether it is just the schedule's last run taking long, and not an old one that Retry or an approval has resumed. */
const isOverrunning = async (db: Db, run: Run, on: Activation): Promise<boolean> =>
  run.kind === "schedule" &&
  run.owner === on.owner &&
  run.retries === 0 &&
  (await listDecisions(db, { runId: run.id })).length === 0;

/** Once for each run that is in the way, however many due times it outlasts. */
export async function tellSkipped(tx: Db, on: Activation, dueAt: string, busy: Run): Promise<void> {
  const isByHand = busy.kind === "manual";
  if (isByHand ? standsIn(busy, on) : await isOverrunning(tx, busy, on)) return;
  await insertNotice(
    tx,
    { kind: "skipped", to: on.owner, name: on.name, dueAt, by: isByHand ? busy.owner : undefined },
    `skipped:${busy.id}:${busy.retries}:${on.owner}`,
  );
}

/** For a run that is done. `{{run.previous}}` is the last such run's start, whoever owned it. */
export async function tellIfPreviousMoved(tx: Db, on: Activation, run: Run): Promise<void> {
  const { id, name, kind, owner: by, startedAt } = run;
  if (kind !== "manual" || !startedAt || standsIn(run, on)) return;
  if (!referencesOf(await readSetup(tx, on.setup)).includes("run.previous")) return;
  if ((await lastDoneRun(tx, name))?.id !== id) return;
  await insertNotice(tx, { kind: "previous-moved", to: on.owner, name, by, startedAt }, `previous-moved:${id}`);
}
