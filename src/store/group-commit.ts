import { setImmediate } from "node:timers/promises";
import type Database from "better-sqlite3";
import { isOutage } from "./outage.ts";
import type { Store } from "./store.ts";
import type { Db } from "./tables.ts";

/** What waited for a group carries on all at once, so a larger one would hold the event loop. */
const GROUP_SIZE = 12;

interface Write {
  /** Resolves to what tells the writer of its result, once that is on disk. */
  run(tx: Db): Promise<() => void>;
  reject(error: unknown): void;
}

/** Writes that arrive together share one sync to disk. Each has a savepoint, so it still fails alone. */
export function groupCommits(db: Db, database: Database.Database): Store["write"] {
  const waiting: Write[] = [];
  let flushing = false;

  async function attempt(tx: Db, write: Write): Promise<() => void> {
    database.exec("savepoint one");
    const report = await write.run(tx).catch((error: unknown) => {
      if (isOutage(error)) throw error;
      database.exec("rollback to one");
      return () => write.reject(error);
    });
    database.exec("release one");
    return report;
  }

  async function commitGroup(): Promise<void> {
    const group = waiting.splice(0, GROUP_SIZE);
    const reports: (() => void)[] = [];
    try {
      await db.transaction().execute(async (tx) => {
        for (const write of group) reports.push(await attempt(tx, write));
      });
      for (const report of reports) report();
    } catch (error) {
      for (const write of group) write.reject(error);
    }
  }

  async function flush(): Promise<void> {
    flushing = true;
    while (waiting.length > 0) await setImmediate().then(commitGroup);
    flushing = false;
  }

  return (work, options) =>
    options?.alone
      ? db.transaction().execute(work)
      : new Promise((resolve, reject) => {
          waiting.push({ run: (tx) => work(tx).then((result) => () => resolve(result)), reject });
          if (!flushing) void flush();
        });
}
