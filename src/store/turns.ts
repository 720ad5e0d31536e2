import { sql } from "kysely";
import type { Outcome, Turn } from "./records.ts";
import { type Db, type Tables, timestamp } from "./tables.ts";

type TurnId = Pick<Turn, "threadId" | "number">;

// A literal, so that the planner can use the partial index.
const unfinished = sql<boolean>`state <> 'delivered'`;

const toTurn = (row: Tables["turns"]): Turn => ({
  threadId: row.thread_id,
  number: row.number,
  by: JSON.parse(row.person),
  from: JSON.parse(row.whereabouts),
  request: JSON.parse(row.request),
  outcome: row.outcome ? JSON.parse(row.outcome) : undefined,
  attempts: row.attempts,
  at: row.at,
});

const update = (tx: Db, turn: TurnId) =>
  tx.updateTable("turns").where("thread_id", "=", turn.threadId).where("number", "=", turn.number);

/** Adds a turn to the end of its thread. `key` is unique: a second turn with the same key is not added. */
export async function appendTurn(
  tx: Db,
  key: string,
  turn: Pick<Turn, "threadId" | "by" | "from" | "request">,
): Promise<"added" | "duplicate" | "no-thread"> {
  // The update locks the thread, so turns are numbered in the order that they commit.
  const thread = await tx
    .updateTable("threads")
    .set((row) => ({ turns: row("turns", "+", 1) }))
    .where("id", "=", turn.threadId)
    .returning("turns")
    .executeTakeFirst();
  if (!thread) return "no-thread";
  const added = await tx
    .insertInto("turns")
    .values({
      thread_id: turn.threadId,
      number: thread.turns,
      key,
      state: "waiting",
      person: JSON.stringify(turn.by),
      whereabouts: JSON.stringify(turn.from),
      request: JSON.stringify(turn.request),
      attempts: 0,
      at: timestamp(),
    })
    .onConflict((conflict) => conflict.column("key").doNothing())
    .returning("number")
    .executeTakeFirst();
  return added ? "added" : "duplicate";
}

export async function findTurn(db: Db, threadId: string, number: number): Promise<Turn | undefined> {
  const query = db.selectFrom("turns").selectAll().where("thread_id", "=", threadId);
  const row = await query.where("number", "=", number).executeTakeFirst();
  return row && toTurn(row);
}

export async function findTurnByKey(db: Db, key: string): Promise<Turn | undefined> {
  const row = await db.selectFrom("turns").selectAll().where("key", "=", key).executeTakeFirst();
  return row && toTurn(row);
}

/** The last few turns before this one, oldest first. */
export async function turnsBefore(db: Db, turn: TurnId, limit: number): Promise<Turn[]> {
  const query = db.selectFrom("turns").selectAll().where("thread_id", "=", turn.threadId);
  const rows = await query.where("number", "<", turn.number).orderBy("number", "desc").limit(limit).execute();
  return rows.reverse().map(toTurn);
}

/** The thread's oldest unfinished turn, with this attempt counted. */
export async function takeTurn(tx: Db, threadId: string): Promise<Turn | undefined> {
  const oldest = tx.selectFrom("turns").select("number").where("thread_id", "=", threadId).where(unfinished);
  const row = await tx
    .updateTable("turns")
    .set((turn) => ({ attempts: turn("attempts", "+", 1) }))
    .where("thread_id", "=", threadId)
    .where("number", "=", oldest.orderBy("number").limit(1))
    .returningAll()
    .executeTakeFirst();
  return row && toTurn(row);
}

/** Takes back an attempt that ended on purpose, so that it does not count as a crash. */
export async function returnTurn(tx: Db, turn: TurnId): Promise<void> {
  await update(tx, turn).set({ attempts: 0 }).execute();
}

export async function markAnswered(tx: Db, turn: TurnId, outcome: Outcome): Promise<void> {
  await update(tx, turn)
    .set({ state: "answered", outcome: JSON.stringify(outcome), attempts: 1 })
    .execute();
}

/** Also forgets the response URL, which lets its holder post. */
export async function markDelivered(tx: Db, turn: TurnId): Promise<void> {
  await update(tx, turn).set({ state: "delivered", whereabouts: "{}" }).execute();
}

/** The threads with an unfinished turn, less the turns of the last `ageMs`. */
export async function unfinishedThreads(db: Db, ageMs = 0): Promise<string[]> {
  const now = Date.now();
  const [since, until] = [new Date(now - ageMs).toISOString(), new Date(now).toISOString()];
  const query = db.selectFrom("turns").select("thread_id").distinct().where(unfinished);
  // A turn from the future was stored before the clock was set back, and may be of any age.
  const rows = await query.where((is) => is.or([is("at", "<=", since), is("at", ">", until)])).execute();
  return rows.map((row) => row.thread_id);
}
