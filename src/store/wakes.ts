// When a run or a notice needs its worker.
import { sql } from "kysely";
import type { Db } from "./tables.ts";

export type WakeTable = "runs" | "notices";

// A literal, so that the planner can use the partial indexes.
export const isPending = sql<boolean>`pending > 0`;

/** Any moment in the past: as soon as the scheduler looks. */
export const AT_ONCE = 0;

export const pendingIds = async (db: Db, table: WakeTable): Promise<string[]> =>
  (await db.selectFrom(table).select("id").where(isPending).execute()).map(({ id }) => id);

export const pendingOf = async (db: Db, table: WakeTable, id: string): Promise<number> =>
  (await db.selectFrom(table).select("pending").where("id", "=", id).executeTakeFirst())?.pending ?? 0;

export async function idsToWake(db: Db, table: WakeTable, now: number, limit: number): Promise<string[]> {
  const rows = await db
    .selectFrom(table)
    .select("id")
    .where("wake_at", "<=", now)
    .orderBy("wake_at")
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}

/** Turns a time that has come into a call on the worker. Resolves to false if another replica was first. */
export async function takeWake(tx: Db, table: WakeTable, id: string, now: number): Promise<boolean> {
  const due = tx.updateTable(table).where("id", "=", id).where("wake_at", "<=", now);
  return (await due.set({ wake_at: null, pending: sql`pending + 1` }).returning("id").executeTakeFirst()) !== undefined;
}

/** Asks for the worker at that time, unless it is asked for sooner already. Locks the row. */
export async function wakeAt(tx: Db, table: WakeTable, id: string, at: number): Promise<void> {
  const sooner = sql<number>`case when wake_at < ${at} then wake_at else ${at} end`;
  await tx.updateTable(table).set({ wake_at: sooner }).where("id", "=", id).execute();
}

/** The worker is done with the `seen` calls that there were when it began. Any that came since stay pending. */
export async function answerCalls(tx: Db, table: WakeTable, id: string, seen: number): Promise<void> {
  await tx
    .updateTable(table)
    .set({ pending: sql`pending - ${seen}` })
    .where("id", "=", id)
    .where("pending", ">=", seen)
    .execute();
}

/** Nothing is left to do, now or later. */
export async function closeCalls(tx: Db, table: WakeTable, id: string): Promise<void> {
  await tx.updateTable(table).set({ pending: 0, wake_at: null }).where("id", "=", id).execute();
}
