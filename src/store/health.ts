import { sql } from "kysely";
import { waitAtMost } from "../deadline.ts";
import { readVersion, SCHEMA_VERSION, tablesOf } from "./migrations.ts";
import { withEngine } from "./open.ts";
import { isPresent, type StoreSettings, storeName, unusable } from "./settings.ts";
import { loadBinding, refuseUnwritable } from "./sqlite-file.ts";
import type { Engine } from "./store.ts";
import { fromJson } from "./tables.ts";

const PROBE_MS = 3000;

/** One row of each table: it costs the same however large the store is. */
async function readEachTable({ db }: Engine): Promise<void> {
  for (const table of tablesOf(await readVersion(db))) await sql`select * from ${sql.table(table)} limit 1`.execute(db);
}

/** Whether the store can be read and written now. Callers that overlap share one attempt. */
export function storeProbe(engine: Engine, onFailure: (error: unknown) => void): () => Promise<boolean> {
  let underWay: Promise<boolean> | undefined;
  async function attempt(): Promise<boolean> {
    try {
      await readEachTable(engine);
      await engine.tryWrite();
      return true;
    } catch (error) {
      onFailure(error);
      return false;
    } finally {
      underWay = undefined;
    }
  }
  return async () => {
    underWay ??= attempt();
    return (await waitAtMost(PROBE_MS, underWay)) ?? false;
  };
}

/** Every text that starts like JSON is JSON. A row is named by its first column, which is its key or starts it. */
const readEveryRow = (engine: Engine, tables: string[]): Promise<void> =>
  engine.snapshot(async (tx) => {
    for (const table of tables) {
      for await (const row of engine.rowsOf(tx, table)) {
        const cells = Object.values(row);
        const texts = cells.filter((cell) => typeof cell === "string").filter((text) => /^[[{]/.test(text));
        for (const json of texts) fromJson(json, `a row of ${cells[0]} in the table ${table}`);
      }
    }
  });

async function examineEngine(engine: Engine): Promise<string> {
  await engine.checkWritable();
  const version = await engine.version();
  if (version === 0) return "answers. Its tables will be made at the first start.";
  await readEachTable(engine);
  await engine.checkWhole?.();
  await readEveryRow(engine, tablesOf(version));
  const format =
    version < SCHEMA_VERSION
      ? `in an older format (${version}). This release's server will upgrade it as it starts.`
      : "of this release's format.";
  return `reads whole, can be written, and is ${format}`;
}

/** Reads the whole store and changes nothing. Resolves to what it found, or throws what to fix. */
export async function examineStore(settings: StoreSettings): Promise<string> {
  if (isPresent(settings)) {
    const found = await withEngine(settings, examineEngine).catch((cause) => Promise.reject(unusable(settings, cause)));
    return `${storeName(settings)} ${found}`;
  }
  loadBinding();
  refuseUnwritable(settings.sqliteFile);
  return `${settings.sqliteFile} will be made at the first start.`;
}
