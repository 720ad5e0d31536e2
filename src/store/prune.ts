// What `runs.keepDays` erases. Drafts, recipes, memories and the totals of the ledger are never touched.

import { sql } from "kysely";
import { deleteSetup, eraseRun, untoldNotices, unusedSetups } from "./erase.ts";
import { lockRun } from "./runs.ts";
import type { Db } from "./tables.ts";

const ROWS_AT_ONCE = 100;

/** One short transaction. Several replicas may make the same one, since the second changes nothing. */
type Batch = (tx: Db) => Promise<unknown>;

const isClosed = sql<boolean>`pending = 0 and wake_at is null`;

/** Rows of a run that is not yet erased stay: it may be waiting, or be retried. A run's id has 36 characters. */
const runIsErased = (column: string, after: string) =>
  sql`not exists (select 1 from runs
    where id = substr(${sql.ref(column)}, ${sql.lit(after.length + 1)}, 36) and setup is not null)`;

/** Each table's key, and which of its rows have had their time. */
const bookkeeping = (before: string) =>
  [
    ["notices", "id", sql`at < ${before} and ${isClosed}`],
    [
      "posts",
      "key",
      sql`(key like 'run:%' or key like 'state:%' or key like 'notice:%') and at < ${before}
        and ${runIsErased("posts.key", "run:")} and ${runIsErased("posts.key", "state:")}`,
    ],
    ["spend", "scope", sql`at < ${before} and ${runIsErased("spend.scope", "run:")}`],
    // A hold whose lease ran out has counted as spent ever since, and still does without its row.
    ["reservations", "id", sql`expires < ${Date.parse(before)}`],
  ] as const;

async function* runBatches(db: Db, before: string): AsyncGenerator<Batch> {
  const stillToTell = (await untoldNotices(db)).flatMap(({ notice }) => ("run" in notice ? notice.run : []));
  const kept = db.selectFrom("runs").select("id").where("setup", "is not", null);
  const old = kept.where("ended_at", "<", before).where(isClosed);
  for (;;) {
    const found = await old.limit(ROWS_AT_ONCE + stillToTell.length).execute();
    const ids = found.map(({ id }) => id).filter((id) => !stillToTell.includes(id));
    if (ids.length === 0) return;
    for (const id of ids) {
      yield async (tx) => {
        const run = await lockRun(tx, id);
        // It may have been retried since it was found.
        if (run && (await tx.executeQuery(old.where("id", "=", id))).rows.length > 0) await eraseRun(tx, run);
      };
    }
  }
}

/** The writes that erase what ended before `before`. Commit each before taking the next. With nothing to erase, it only reads. */
export async function* pruningBatches(db: Db, before: string): AsyncGenerator<Batch> {
  yield* runBatches(db, before);
  for (const id of await unusedSetups(db, before)) yield (tx) => deleteSetup(tx, id, before);
  for (const [name, key, isOld] of bookkeeping(before)) {
    const [table, column] = [sql.table(name), sql.ref(key)];
    const some = sql`select ${column} from ${table} where ${isOld} limit ${sql.lit(ROWS_AT_ONCE)}`;
    while ((await some.execute(db)).rows.length > 0)
      yield (tx) => sql`delete from ${table} where ${column} in (${some})`.execute(tx);
  }
}
