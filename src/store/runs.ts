import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import type { Run, RunDetails, RunEnding } from "./run-records.ts";
import type { Db, Tables } from "./tables.ts";
import { fromJson, timestamp } from "./tables.ts";
import { AT_ONCE, isPending, wakeAt } from "./wakes.ts";
export type NewRun = Pick<Run, "name" | "version" | "kind" | "owner" | "setup" | "dueAt" | keyof RunDetails> & {
  /** What makes it the same run when it is asked for twice. */
  key: string;
  state?: "skipped" | "missed";
};

// Literals, so that the planner can use the partial indexes.
const isDone = sql<boolean>`state = 'done' and kind <> 'test'`;
const isRetryable = sql<boolean>`retryable = 1`;

export const toRun = (row: Tables["runs"]): Run => ({
  ...fromJson<RunDetails>(row.details, "a run"),
  id: row.id,
  name: row.name,
  version: row.version ?? undefined,
  kind: row.kind,
  owner: row.owner,
  state: row.state,
  setup: row.setup ?? undefined,
  costUsd: row.cost,
  activeMs: row.active_ms,
  retries: row.retries,
  retryable: row.retryable > 0,
  dueAt: row.due_at ?? undefined,
  startedAt: row.started_at ?? undefined,
  endedAt: row.ended_at ?? undefined,
  at: row.at,
});

const all = (db: Db) => db.selectFrom("runs").selectAll();
const read = async (query: ReturnType<typeof all>): Promise<Run[]> => (await query.execute()).map(toRun);
const one = (tx: Db, id: string) => tx.updateTable("runs").where("id", "=", id);

export const startsByItself = ({ kind }: Pick<Run, "kind">): boolean => kind === "schedule" || kind === "event";

/** Whether one message in its owner's DM shows how it stands. A playbook's answer speaks for itself. */
export const hasOwnMessage = (run: Run): boolean => !startsByItself(run) && !run.use;

/** Resolves to the id of a run that needs a worker: none for a repeated key, or for one that is skipped or missed. */
export async function insertRun(tx: Db, run: NewRun): Promise<string | undefined> {
  const { key, name, version, kind, owner, setup, dueAt, state, ...details } = run;
  const [id, at] = [randomUUID(), timestamp()];
  const life = state ? { state, pending: 0, ended_at: at } : { state: "queued" as const, pending: 1, setup };
  const counters = { cost: 0, active_ms: 0, retries: 0, retryable: 0, attempts: 0 };
  const added = await tx
    .insertInto("runs")
    .values({
      id,
      key,
      name,
      version,
      kind,
      owner,
      details: JSON.stringify(details),
      due_at: dueAt,
      at: dueAt ?? at,
      ...life,
      ...counters,
    })
    .onConflict((conflict) => conflict.column("key").doNothing())
    .returning("id")
    .executeTakeFirst();
  return state ? undefined : added?.id;
}

export const findRun = async (db: Db, id: string): Promise<Run | undefined> =>
  (await read(all(db).where("id", "=", id)))[0];

export const readRun = async (db: Db, id: string): Promise<Run> =>
  toRun(await all(db).where("id", "=", id).executeTakeFirstOrThrow());

/** Reads the run, and keeps others from changing it until `tx` ends. */
export async function lockRun(tx: Db, id: string): Promise<Run | undefined> {
  const row = await one(tx, id).set({ id }).returningAll().executeTakeFirst();
  return row && toRun(row);
}

interface Wanted {
  name?: string;
  offset?: number;
  /** Test runs are of drafts, which may be private, so only this person's are given. */
  testsOf?: string;
}

/** Newest first. An event that did not meet the recipe's `where` started nothing, and is left out. */
export function listRuns(db: Db, limit: number, { name, offset = 0, testsOf = "" }: Wanted = {}): Promise<Run[]> {
  // The first half is the condition of the indexes by time and by name, word for word.
  const shown = all(db).where(
    sql<boolean>`not (kind = 'event' and state = 'skipped') and (kind <> 'test' or owner = ${testsOf})`,
  );
  return read(
    (name === undefined ? shown : shown.where("name", "=", name)).orderBy("at", "desc").limit(limit).offset(offset),
  );
}

export const lastDoneRun = async (db: Db, name: string): Promise<Run | undefined> =>
  (await read(all(db).where("name", "=", name).where(isDone).orderBy("started_at", "desc").limit(1)))[0];

/** The newest run that shows what a recipe costs: one of this version, or else a test run of this revision. */
export async function lastPaidRun(
  db: Db,
  name: string,
  { version = 0, draft }: Pick<Run, "version" | "draft">,
): Promise<Run | undefined> {
  const paid = all(db).where("name", "=", name).where("cost", ">", 0).orderBy("at", "desc").limit(1);
  const [real] = version ? await read(paid.where(isDone).where("version", "=", version)) : [];
  const tests = paid.where("kind", "=", "test").where("state", "=", "done");
  return real ?? (await read(tests.where("details", "like", `%"draft":${JSON.stringify(draft)}%`)))[0];
}

const unfinished = (db: Db, name: string) =>
  all(db).where("name", "=", name).where("ended_at", "is", null).where("kind", "<>", "test");

export const busyRuns = (db: Db, name: string): Promise<Run[]> =>
  read(unfinished(db, name).where("state", "in", ["queued", "running"]));

/** Whether this run, or one of this recipe, has ended but still needs its worker: it may have a post on its way. */
export async function isClosing(db: Db, idOrName: string): Promise<boolean> {
  // Few runs need a worker, and a recipe may have very many that do not, so the database is not asked for the name.
  const some = db.selectFrom("runs").select(["id", "name", "ended_at"]);
  const rows = await some
    .where(isPending)
    .unionAll(some.where("wake_at", "=", AT_ONCE))
    .execute();
  return rows.some(({ id, name, ended_at }) => ended_at && [id, name].includes(idOrName));
}

/** Counts a worker's start. Resolves to how many there were since the run last got anywhere. */
export async function countAttempt(tx: Db, id: string): Promise<number> {
  return (await one(tx, id).set({ attempts: sql`attempts + 1` }).returning("attempts").executeTakeFirstOrThrow())
    .attempts;
}

/** The run has got somewhere. Its working time is stored as it goes, so that a crash does not give it new minutes. */
export const noteProgress = async (tx: Db, id: string, active_ms: number): Promise<Run> =>
  toRun(await one(tx, id).set({ attempts: 0, active_ms }).returningAll().executeTakeFirstOrThrow());

/** Stores what can change of a run. The caller has locked it. */
export async function updateRun(tx: Db, run: Run): Promise<Run> {
  const { state, costUsd, activeMs, retries, event, draft, use, ending } = run;
  const times = { started_at: run.startedAt ?? null, ended_at: run.endedAt ?? null, active_ms: activeMs };
  const details = JSON.stringify({ event, draft, use, ending });
  await one(tx, run.id)
    .set({ state, cost: costUsd, retries, retryable: Number(run.retryable), details, ...times })
    .execute();
  return run;
}

/** Resolves to whether it was still unfinished. Its worker then closes what it has open. */
export async function cancelRun(tx: Db, id: string, ending: RunEnding): Promise<boolean> {
  const run = await lockRun(tx, id);
  if (!run || run.endedAt) return false;
  await updateRun(tx, { ...run, state: "cancelled", ending, endedAt: timestamp() });
  await wakeAt(tx, "runs", id, AT_ONCE);
  return true;
}

/** Resolves to the ids of those that were unfinished. None of the recipe's runs can be retried afterwards. */
export async function cancelRunsOf(tx: Db, name: string, ending: RunEnding): Promise<string[]> {
  // A run can fail, or be retried, at this very moment, so one query finds both kinds, and each is locked in turn.
  const live = await unfinished(tx, name)
    .unionAll(all(tx).where("name", "=", name).where(isRetryable))
    .execute();
  const ids: string[] = [];
  for (const id of live.map((row) => row.id).sort()) if (await cancelRun(tx, id, ending)) ids.push(id);
  await endRetries(tx, name);
  return ids;
}

export async function endRetries(tx: Db, name: string, before = timestamp()): Promise<void> {
  await tx
    .updateTable("runs")
    .set({ retryable: 0 })
    .where("name", "=", name)
    .where(isRetryable)
    .where("at", "<=", before)
    .execute();
}

/** Among the recipe's other runs, future slots included. */
export async function nthLatestSlot(db: Db, name: string, id: string, nth: number): Promise<number | null | undefined> {
  const slots = db
    .selectFrom("runs")
    .select("slot_at")
    .where("name", "=", name)
    .where("slot_at", "is not", null)
    .where("id", "<>", id);
  return (
    await slots
      .orderBy("slot_at", "desc")
      .limit(1)
      .offset(nth - 1)
      .executeTakeFirst()
  )?.slot_at;
}

export async function setSlot(tx: Db, id: string, slot_at: number): Promise<void> {
  await one(tx, id).set({ slot_at }).execute();
}
