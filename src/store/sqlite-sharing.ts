// SQLite works on the thread that also answers Slack, so these keep each of its turns there short.
import { setImmediate } from "node:timers/promises";
import type Database from "better-sqlite3";
import type { SqliteDatabase } from "kysely";
import { LRUCache } from "lru-cache";
import type { Store } from "./store.ts";

const MOST_STATEMENTS = 500;
/** A pragma can take effect when it is prepared, and a change of the schema comes only once. */
const REUSABLE = /^(select|insert|update|delete|begin|commit)\b/;

/** Kysely prepares each query anew, which takes longer than running most of them. */
export function reusingStatements(database: Database.Database): SqliteDatabase {
  const statements = new LRUCache<string, Database.Statement>({
    max: MOST_STATEMENTS,
    memoMethod: (sql) => database.prepare(sql),
  });
  return {
    prepare: (sql) => (REUSABLE.test(sql) ? statements.memo(sql) : database.prepare(sql)),
    close: () => database.close(),
    get inTransaction() {
      return database.inTransaction;
    },
  };
}

/**
 * Makes writes in the order in which they were asked for, at most one in each turn of the event loop. The driver never
 * yields, so a hundred workers' commits would otherwise all come before the next request is read.
 */
export function oneEachTurn(write: Store["write"]): Store["write"] {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const written = last.then(() => write(work));
    last = written.catch(() => {}).then(() => setImmediate());
    return written;
  };
}
