// A long history in a moment: copies of a real run, with all the rows that it left.
import Database from "better-sqlite3";
import { range } from "./recipes.ts";

type Row = Record<string, unknown>;

const MINUTE_MS = 60_000;
/** Each table that a run leaves rows in, and the column that holds its id. */
const LEFT_BY_A_RUN = { runs: "id", journal: "run_id", decisions: "run_id", posts: "key", spend: "scope" };

/** Each copy is a minute older than the last. `nameOf` may give it to another recipe. */
export function copyRun(file: string, id: string, count: number, nameOf?: (index: number) => string): void {
  const db = new Database(file);
  const originals = Object.entries(LEFT_BY_A_RUN).flatMap(([table, column]) =>
    db
      .prepare<[string], Row>(`select * from ${table} where instr(${column}, ?)`)
      .all(id)
      .map((row) => {
        const columns = Object.keys(row).map((name) => `@${name}`);
        return { table, column, row, insert: db.prepare(`insert into ${table} values (${columns.join()})`) };
      }),
  );
  db.transaction(() => {
    for (const index of range(count)) {
      const [copy, at] = [crypto.randomUUID(), new Date(Date.now() - (index + 1) * MINUTE_MS).toISOString()];
      for (const { table, column, row, insert } of originals) {
        const own = table === "runs" && {
          key: copy,
          at,
          started_at: at,
          slot_at: null,
          logged: 1,
          name: nameOf?.(index) ?? row.name,
        };
        insert.run({ ...row, ...own, [column]: String(row[column]).replace(id, copy) });
      }
    }
  })();
  db.pragma("wal_checkpoint(truncate)");
  db.close();
}
