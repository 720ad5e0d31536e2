import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import {
  CompiledQuery,
  type DatabaseConnection,
  Kysely,
  SqliteDialect,
  type SqliteDialectConfig,
  SqliteDriver,
  sql,
  type TransactionSettings,
} from "kysely";
import { LRUCache } from "lru-cache";
import { codeOf, Fault } from "../fault.ts";
import { groupCommits } from "./group-commit.ts";
import type { Engine } from "./store.ts";
import type { Tables } from "./tables.ts";

class Driver extends SqliteDriver {
  readonly #database: Database.Database;

  constructor(config: SqliteDialectConfig, database: Database.Database) {
    super(config);
    this.#database = database;
  }

  /** Takes the write lock at `begin`. Taken later, it fails at once if another process has written since. */
  override async beginTransaction(connection: DatabaseConnection, settings?: TransactionSettings): Promise<void> {
    await connection.executeQuery(
      CompiledQuery.raw(settings?.accessMode === "read only" ? "begin" : "begin immediate"),
    );
  }

  /** On a full disk SQLite rolls back by itself. Doing so again would fail, and that error would hide the cause. */
  override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    if (this.#database.inTransaction) await super.rollbackTransaction(connection);
  }
}

export function openSqlite(file: string): Engine {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const database = new Database(file, { timeout: 2000 });
  database.pragma("journal_mode = WAL");
  database.pragma("synchronous = FULL");

  // Kysely prepares every query anew, which takes longer than running it.
  const statements = new LRUCache<string, Database.Statement>({
    max: 200,
    memoMethod: (text) => database.prepare(text),
  });
  const config = { database: { prepare: (text: string) => statements.memo(text), close: () => database.close() } };
  const dialect = new SqliteDialect(config);
  dialect.createDriver = () => new Driver(config, database);
  const db = new Kysely<Tables>({ dialect });
  return {
    db,
    write: groupCommits(db, database),
    hasSchema: async (on) =>
      (await sql`select 1 from sqlite_master where name = 'recipebot'`.execute(on)).rows.length > 0,
    close: () => db.destroy(),
  };
}

/** Holds a file lock that the system drops when this process ends, however it ends. Returns its release. */
export function lockForServer(file: string): () => void {
  const lock = new Database(`${file}.lock`, { timeout: 0 });
  try {
    lock.pragma("journal_mode = MEMORY");
    lock.exec("begin exclusive");
  } catch (cause) {
    lock.close();
    if (codeOf(cause) !== "SQLITE_BUSY") throw cause;
    throw new Fault(
      "STORE_IN_USE",
      `Another Recipebot server is using ${file}. Stop it, or set DATABASE_URL to run several on PostgreSQL.`,
    );
  }
  return () => lock.close();
}
