import { existsSync, statSync } from "node:fs";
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
import { readVersion } from "./migrations.ts";
import { isDamage } from "./outage.ts";
import { BUSY_MS, loadBinding, openForReading, openForWriting, refuseUnwritable, writeRefusal } from "./sqlite-file.ts";
import { oneEachTurn, reusingStatements } from "./sqlite-sharing.ts";
import type { Engine, Row } from "./store.ts";
import type { Db, Tables } from "./tables.ts";

/** Reading a larger file whole would hold up the start, so that is left to `doctor`. */
const CHECKED_AT_START_BYTES = 50_000_000;

class WritingDriver extends SqliteDriver {
  readonly #database: Database.Database;

  constructor(database: Database.Database) {
    super({ database: reusingStatements(database) });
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

/** Opens the file anew for each use, so that it follows a server that starts or stops meanwhile. */
class ReadingDriver extends SqliteDriver {
  readonly #file: string;
  readonly #open = new Map<DatabaseConnection, () => void>();

  constructor(config: SqliteDialectConfig, file: string) {
    super(config);
    this.#file = file;
  }

  override async init(): Promise<void> {}

  override async acquireConnection(): Promise<DatabaseConnection> {
    const { database, done } = openForReading(this.#file);
    const driver = new SqliteDriver({ database });
    await driver.init();
    const connection = await driver.acquireConnection();
    this.#open.set(connection, done);
    return connection;
  }

  override async releaseConnection(connection?: DatabaseConnection): Promise<void> {
    if (!connection) return;
    const done = this.#open.get(connection);
    this.#open.delete(connection);
    done?.();
  }
}

const reading = (db: Db) =>
  ({
    db,
    async version(on = db) {
      const { rows } = await sql`select 1 from sqlite_master where name = 'recipebot'`.execute(on);
      return rows.length > 0 ? readVersion(on) : 0;
    },
    snapshot: (work) => db.transaction().setAccessMode("read only").execute(work),
    rowsOf: (tx, table) => tx.withTables<Record<string, Row>>().selectFrom(table).selectAll().stream(),
    async checkWhole() {
      const { rows } = await sql<{ integrity_check: string }>`pragma integrity_check(1)`.execute(db);
      const found = rows[0]?.integrity_check ?? "";
      if (found !== "ok") throw new Database.SqliteError(found.replace(/^\*.*\n/, ""), "SQLITE_CORRUPT");
    },
    close: () => db.destroy(),
  }) satisfies Partial<Engine>;

function openReadOnly(file: string, refusal: Error): Engine {
  const refuse = () => Promise.reject(refusal);
  const config = { database: refuse };
  const dialect = new SqliteDialect(config);
  dialect.createDriver = () => new ReadingDriver(config, file);
  const db = new Kysely<Tables>({ dialect });
  return { ...reading(db), write: refuse, rebuild: refuse, checkWritable: refuse, tryWrite: refuse };
}

function openWritable(file: string): Engine {
  const database = openForWriting(file);
  database.pragma("synchronous = FULL");

  const dialect = new SqliteDialect({ database });
  dialect.createDriver = () => new WritingDriver(database);
  // Damage does not heal, and only the query that needs the broken page meets it.
  let damage: unknown;
  function noteDamage(error: unknown): void {
    if (isDamage(error)) damage = error;
  }
  const db = new Kysely<Tables>({ dialect, log: (event) => noteDamage(event.level === "error" && event.error) });
  const reader = reading(db);
  const write = oneEachTurn((work) => db.transaction().execute(work));
  // This changes the file, so it is left to those who make or serve the store.
  const share = () => void database.pragma("journal_mode = WAL");
  return {
    ...reader,
    write,
    writeUnlessBusy: (work) =>
      db.connection().execute((alone) => {
        database.pragma("busy_timeout = 0");
        return alone
          .transaction()
          .execute(work)
          .finally(() => database.pragma(`busy_timeout = ${BUSY_MS}`));
      }),
    async prepareToServe() {
      share();
      if (statSync(file).size <= CHECKED_AT_START_BYTES) await reader.checkWhole().catch(noteDamage);
    },
    rebuild(work) {
      share();
      return write(work);
    },
    async checkWritable() {
      refuseUnwritable(`${file}.lock`);
    },
    async tryWrite() {
      if (damage) throw damage;
      // SQLite skips an update that changes nothing, but not this.
      await write((tx) => sql`pragma user_version = 0`.execute(tx));
    },
  };
}

export function openSqlite(file: string): Engine {
  loadBinding();
  const refusal = writeRefusal(file);
  if (refusal && !existsSync(file)) throw refusal;
  return refusal ? openReadOnly(file, refusal) : openWritable(file);
}
