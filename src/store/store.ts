import { Fault, messageOf } from "../fault.ts";
import { migrate, readVersion, SCHEMA_VERSION } from "./migrations.ts";
import type { Db } from "./tables.ts";

export interface Store {
  /** For reading. */
  db: Db;
  /**
   * Runs `work` as one durable transaction. It must use only `tx`, and wait on nothing else. Unless it is `alone`, it
   * may see writes that are committed, or lost, together with it, so it must keep nothing of what it reads.
   */
  write<T>(work: (tx: Db) => Promise<T>, options?: { alone: boolean }): Promise<T>;
  close(): Promise<void>;
}

/** The little that differs between the two databases. */
export interface Engine extends Store {
  hasSchema(db: Db): Promise<boolean>;
  /** Keeps other processes from migrating until `tx` ends. */
  lockSchema?(tx: Db): Promise<unknown>;
}

export interface StoreSettings {
  databaseUrl?: string;
  sqliteFile: string;
}

/** Opens the store, creating or upgrading its tables where needed. */
export const openStore = (settings: StoreSettings): Promise<Store> =>
  withEngine(settings, async (engine) => {
    await upgrade(engine);
    return engine;
  });

/** Whether the database has Recipebot's tables. `DATABASE_URL` may well be another program's. */
export const isInstalled = (settings: StoreSettings): Promise<boolean> =>
  withEngine(settings, async (engine) => {
    const installed = await engine.hasSchema(engine.db);
    await engine.close();
    return installed;
  });

async function withEngine<T>(
  { databaseUrl, sqliteFile }: StoreSettings,
  work: (engine: Engine) => Promise<T>,
): Promise<T> {
  let engine: Engine | undefined;
  try {
    engine = databaseUrl
      ? (await import("./postgres.ts")).openPostgres(databaseUrl)
      : (await import("./sqlite.ts")).openSqlite(sqliteFile);
    return await work(engine);
  } catch (cause) {
    await engine?.close();
    if (cause instanceof Fault) throw cause;
    const [what, setting] = databaseUrl ? ["PostgreSQL", "DATABASE_URL"] : [sqliteFile, "RECIPEBOT_DATA_DIR"];
    throw new Fault("STORE_UNAVAILABLE", `Cannot open ${what}: ${messageOf(cause)}. Check ${setting}.`, { cause });
  }
}

async function upgrade(engine: Engine): Promise<void> {
  const version = async (db: Db) => ((await engine.hasSchema(db)) ? readVersion(db) : 0);
  if ((await version(engine.db)) === SCHEMA_VERSION) return;
  await engine.write(async (tx) => {
    await engine.lockSchema?.(tx);
    await migrate(tx, await version(tx));
  });
}
