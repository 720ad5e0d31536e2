import type { Revision, Thread, ThreadState } from "./records.ts";
import { type Db, fromJson, type Tables, timestamp } from "./tables.ts";

function toThread({ id, author, channel, root, status, head, state }: Tables["threads"]): Thread {
  const stored: ThreadState = JSON.parse(state);
  return { ...stored, id, author, channel: channel ?? undefined, root: root ?? undefined, status, head };
}

function toRow({ id, author, channel, root, status, head, ...state }: Thread) {
  const place = { channel: channel ?? null, root: root ?? null };
  return { id, author, ...place, status, head, state: JSON.stringify(state), updated_at: timestamp() };
}

const select = (db: Db, key: { id: string } | { channel: string; root: string }) =>
  db
    .selectFrom("threads")
    .selectAll()
    .where((is) => is.and(key));

export async function insertThread(tx: Db, thread: Thread): Promise<void> {
  await tx
    .insertInto("threads")
    .values({ ...toRow(thread), turns: 0 })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** The caller holds the thread's claim, so nobody changes it between the read and the write. */
export async function updateThread(tx: Db, id: string, changes: Partial<Thread>): Promise<void> {
  const { id: _, ...row } = toRow({ ...(await readThread(tx, id)), ...changes });
  await tx.updateTable("threads").set(row).where("id", "=", id).execute();
}

export const readThread = async (db: Db, id: string): Promise<Thread> =>
  toThread(await select(db, { id }).executeTakeFirstOrThrow());

export async function findThread(db: Db, id: string): Promise<Thread | undefined> {
  const row = await select(db, { id }).executeTakeFirst();
  return row && toThread(row);
}

export async function findThreadAt(db: Db, channel: string, root: string): Promise<Thread | undefined> {
  const row = await select(db, { channel, root }).executeTakeFirst();
  return row && toThread(row);
}

/** The thread of this conversation that changed last, if it did so within `ageMs`. */
export async function findLatestThread(db: Db, channel: string, ageMs: number): Promise<Thread | undefined> {
  const since = new Date(Date.now() - ageMs).toISOString();
  const query = db.selectFrom("threads").selectAll().where("channel", "=", channel).where("updated_at", ">", since);
  const row = await query.orderBy("updated_at", "desc").limit(1).executeTakeFirst();
  return row && toThread(row);
}

export async function addMember(tx: Db, thread_id: string, person: string): Promise<void> {
  await tx
    .insertInto("members")
    .values({ thread_id, person })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function isMember(db: Db, threadId: string, person: string): Promise<boolean> {
  const query = db.selectFrom("members").select("person").where("thread_id", "=", threadId);
  return (await query.where("person", "=", person).executeTakeFirst()) !== undefined;
}

export async function insertRevision(tx: Db, thread_id: string, revision: Revision): Promise<void> {
  const json = JSON.stringify(revision);
  await tx
    .insertInto("revisions")
    .values({ thread_id, number: revision.number, revision: json })
    .onConflict((conflict) => conflict.columns(["thread_id", "number"]).doUpdateSet({ revision: json }))
    .execute();
}

/** Revisions from `newest` downwards. */
export async function listRevisions(db: Db, threadId: string, newest: number, limit: number): Promise<Revision[]> {
  const rows = await db
    .selectFrom("revisions")
    .select("revision")
    .where("thread_id", "=", threadId)
    .where("number", "<=", newest)
    .orderBy("number", "desc")
    .limit(limit)
    .execute();
  return rows.map((row) => fromJson(row.revision, "a draft"));
}

export async function findRevision(db: Db, threadId: string, number: number): Promise<Revision | undefined> {
  if (number < 1) return undefined;
  const [revision] = await listRevisions(db, threadId, number, 1);
  return revision?.number === number ? revision : undefined;
}

export interface OpenDraft {
  thread: Thread;
  head: Revision;
}

/** The unsaved drafts that a person wrote or refined, the most recently touched first. */
export async function listOpenDrafts(db: Db, person: string, limit: number): Promise<OpenDraft[]> {
  const rows = await db
    .selectFrom("members")
    .innerJoin("threads", "threads.id", "members.thread_id")
    .innerJoin("revisions", (join) =>
      join.onRef("revisions.thread_id", "=", "threads.id").onRef("revisions.number", "=", "threads.head"),
    )
    .selectAll("threads")
    .select("revisions.revision")
    .where("members.person", "=", person)
    .where("threads.status", "=", "open")
    .orderBy("threads.updated_at", "desc")
    .limit(limit)
    .execute();
  return rows.map((row) => ({ thread: toThread(row), head: fromJson(row.revision, "a draft") }));
}
