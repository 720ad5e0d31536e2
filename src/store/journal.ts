// What runs have done, and what they remember of each other.

import type { Memory, RunReport } from "./run-records.ts";
import type { Db } from "./tables.ts";
import { fromJson } from "./tables.ts";

export interface JournalKey {
  step: string;
  part: string;
}

export const readJournal = (db: Db, runId: string): Promise<(JournalKey & { value: string })[]> =>
  db.selectFrom("journal").select(["step", "part", "value"]).where("run_id", "=", runId).execute();

export async function writeJournal(tx: Db, run_id: string, key: JournalKey, json: string): Promise<void> {
  await tx
    .insertInto("journal")
    .values({ run_id, ...key, value: json })
    .onConflict((conflict) => conflict.columns(["run_id", "step", "part"]).doUpdateSet({ value: json }))
    .execute();
}

export async function eraseJournal(tx: Db, run_id: string, { step, part }: JournalKey): Promise<void> {
  await tx
    .deleteFrom("journal")
    .where((is) => is.and({ run_id, step, part }))
    .execute();
}

const REPORT = { step: "", part: "report" };

export const writeReport = (tx: Db, runId: string, report: RunReport): Promise<void> =>
  writeJournal(tx, runId, REPORT, JSON.stringify(report));

export async function findReport(db: Db, run_id: string): Promise<RunReport | undefined> {
  const row = await db
    .selectFrom("journal")
    .select("value")
    .where((is) => is.and({ run_id, ...REPORT }))
    .executeTakeFirst();
  return row && fromJson(row.value, "a run's results");
}

export async function readMemory(db: Db, name: string, owner: string): Promise<Memory> {
  const row = await db
    .selectFrom("memories")
    .select("memory")
    .where((is) => is.and({ name, owner }))
    .executeTakeFirst();
  return row ? fromJson(row.memory, "a run's results") : { results: [], sources: [] };
}

export async function writeMemory(tx: Db, name: string, owner: string, value: Memory): Promise<void> {
  const memory = JSON.stringify(value);
  await tx
    .insertInto("memories")
    .values({ name, owner, memory })
    .onConflict((conflict) => conflict.columns(["name", "owner"]).doUpdateSet({ memory }))
    .execute();
}
