import { Fault } from "../fault.ts";
import { migrate, readVersion, SCHEMA_VERSION } from "./migrations.ts";
import { explained, type StoreSettings, storeName, unusable } from "./settings.ts";
import { openSqlite } from "./sqlite.ts";
import { lock } from "./sqlite-file.ts";
import type { Engine, Store } from "./store.ts";
import type { Db } from "./tables.ts";

/** Opens the database and changes nothing in it. A missing SQLite file is made, so ask `isPresent` first. */
export async function openAsFound(settings: StoreSettings): Promise<Engine> {
  let engine: Engine | undefined;
  try {
    // The PostgreSQL driver is slow to load, and a command on SQLite should not wait for it.
    engine = settings.databaseUrl
      ? (await import("./postgres.ts")).openPostgres(settings.databaseUrl)
      : openSqlite(settings.sqliteFile);
    await engine.version();
    return engine;
  } catch (cause) {
    await engine?.close();
    throw unusable(settings, cause);
  }
}

export async function withEngine<T>(settings: StoreSettings, work: (engine: Engine) => Promise<T>): Promise<T> {
  const engine = await openAsFound(settings);
  return explained(settings, work(engine)).finally(engine.close);
}

/** Opens the store for a server, creating or upgrading its tables where needed. */
export async function openStore(settings: StoreSettings): Promise<Engine> {
  const engine = await openAsFound(settings);
  try {
    await engine.checkWritable();
    await engine.prepareToServe?.();
    if ((await engine.version()) < SCHEMA_VERSION)
      await engine.rebuild(async (tx) => migrate(tx, await engine.version(tx)));
    return engine;
  } catch (cause) {
    await engine.close();
    throw unusable(settings, cause);
  }
}

/** The store for everything but the server. An older server may be running on it, so its format must stay. */
export async function withoutUpgrade(engine: Engine, settings: StoreSettings): Promise<Store> {
  async function create(tx: Db): Promise<void> {
    if ((await engine.version(tx)) === 0) await migrate(tx, 0);
  }
  // Asked at every write, since a server can upgrade the store while this process runs.
  async function refuseOlder(tx: Db): Promise<void> {
    const version = await readVersion(tx);
    if (version === SCHEMA_VERSION) return;
    throw new Fault(
      "STORE_TOO_OLD",
      `${storeName(settings)} is in an older Recipebot's format (${version}; this release writes ${SCHEMA_VERSION}), so nothing was done. Stop any older server, then start this release's or run \`recipebot upgrade\`.`,
    );
  }
  if ((await engine.version()) === 0) await engine.rebuild(create);
  return {
    db: engine.db,
    write: (work) => engine.write((tx) => refuseOlder(tx).then(() => work(tx))),
    close: engine.close,
  };
}

/** Throws now what the first write would: that the store is older, or read-only. */
export const checkTakesWrites = (store: Store): Promise<void> => store.write(async () => {});

/** Keeps any other server off a SQLite file, and returns the release. On PostgreSQL several may run. */
export async function lockForServer(settings: StoreSettings, wayOut: string): Promise<() => void> {
  try {
    return settings.databaseUrl ? () => {} : lock(settings.sqliteFile, wayOut);
  } catch (cause) {
    throw unusable(settings, cause);
  }
}
