import { sql } from "kysely";
import type { Run } from "./run-records.ts";
import { toRun } from "./runs.ts";
import type { Store } from "./store.ts";

// `logged` counts a run's endings, of which each retry adds one. A literal, so that the planner can use the partial index.
const isUnlogged = sql<boolean>`logged <= retries and ended_at is not null and pending = 0 and wake_at is null`;

/** Runs that have ended and been closed, so that their cost is final. Each is given once, over all replicas. */
export async function takeEndedRuns({ db, write }: Store, limit: number): Promise<Run[]> {
  const ids = await db.selectFrom("runs").select("id").where(isUnlogged).orderBy("ended_at").limit(limit).execute();
  if (ids.length === 0) return [];
  return write(async (tx) => {
    const taken: Run[] = [];
    // In the order in which Turn off locks them.
    for (const id of ids.map((row) => row.id).sort()) {
      const unlogged = tx.updateTable("runs").where("id", "=", id).where(isUnlogged);
      taken.push(...(await unlogged.set({ logged: sql`retries + 1` }).returningAll().execute()).map(toRun));
    }
    return taken;
  });
}
