import { HOUR_MS } from "../durations.ts";
import { nextRuns } from "../recipe/schedule.ts";
import type { Activation } from "../store/activations.ts";
import { listActivations, lockActivation, saveActivation } from "../store/activations.ts";
import { insertNotice } from "../store/notices.ts";
import type { Run } from "../store/run-records.ts";
import { busyRuns, insertRun } from "../store/runs.ts";
import { readSetup } from "../store/setups.ts";
import type { Db } from "../store/tables.ts";
import { tellSkipped } from "./other-runs.ts";

/** After downtime, a run that is later than this would do more harm than good. */
const LATEST_MS = HOUR_MS;
/** A long downtime is worked through in several transactions. */
const MOST_AT_ONCE = 200;

const isTooLate = (dueAt: number): boolean => Date.now() - dueAt >= LATEST_MS;

/** It was stored in time, but no worker got to it. It will end as `missed`, and so is in nobody's way. */
export const isTooLateToStart = ({ startedAt, dueAt }: Run): boolean =>
  !startedAt && dueAt !== undefined && isTooLate(Date.parse(dueAt));

/** A time that was worked out by a clock far ahead would keep the recipe silent until then. */
const isPlannedAhead = ({ plannedAt }: Activation): boolean => plannedAt > Date.now() + LATEST_MS;

/**
 * Gives each due time that has come its one record, and moves the schedule on, in the caller's transaction.
 * Resolves to the id of the run to start, if there is one.
 */
export async function recordDueTimes(tx: Db, name: string): Promise<string | undefined> {
  const [on, now] = [await lockActivation(tx, name), Date.now()];
  // Each replica comes for each due time, and all but the first find nothing left.
  if (!on || !((on.nextDue !== undefined && on.nextDue <= now) || isPlannedAhead(on))) return undefined;
  const setup = await readSetup(tx, on.setup);
  const after = (time: number) => nextRuns(setup.recipe.start, new Date(time), 1)[0]?.getTime();
  const { version, owner } = on;
  let { nextDue, missed } = on;
  let started: string | undefined;

  for (let count = 0; nextDue !== undefined && nextDue <= now && count < MOST_AT_ONCE; count++) {
    const [due, dueAt] = [nextDue, new Date(nextDue).toISOString()];
    const run = { key: `due:${name}:${dueAt}`, name, version, owner, dueAt, kind: "schedule" } as const;
    nextDue = after(due);
    if (isTooLate(due) || (nextDue !== undefined && nextDue <= now)) {
      await insertRun(tx, { ...run, state: "missed", ending: { why: "late" } });
      missed = { count: (missed?.count ?? 0) + 1, first: missed?.first ?? dueAt, last: dueAt };
      continue;
    }
    const busy = (await busyRuns(tx, name)).find((other) => !isTooLateToStart(other));
    if (busy) {
      await insertRun(tx, { ...run, state: "skipped", ending: { why: "busy" } });
      await tellSkipped(tx, on, dueAt, busy);
    } else started = await insertRun(tx, { ...run, setup: on.setup });
  }

  const isCaughtUp = nextDue === undefined || nextDue > now;
  if (missed && isCaughtUp) await insertNotice(tx, { kind: "missed", why: "late", to: owner, name, ...missed });
  if (isPlannedAhead(on)) nextDue = after(now);
  await saveActivation(tx, { ...on, nextDue, plannedAt: now, missed: isCaughtUp ? undefined : missed });
  return started;
}

export const plannedInTheFuture = async (db: Db): Promise<Activation[]> =>
  (await listActivations(db)).filter(isPlannedAhead);
