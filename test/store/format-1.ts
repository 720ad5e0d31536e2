import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { migrate } from "../../src/store/migrations.ts";
import { withEngine } from "../../src/store/open.ts";
import { freshDatabase } from "../support/postgres.ts";
import { scratch } from "../support/workspace.ts";

export const OLD_BACKUP = join(process.cwd(), "test/store/format-1/backup.jsonl");

/** A place for a store, on the database under test: its settings, and the same as an environment. */
export async function place() {
  const [databaseUrl, dir] = [await freshDatabase(), scratch()];
  const settings = { databaseUrl, sqliteFile: join(dir, "recipebot.db") };
  return { settings, env: { DATABASE_URL: databaseUrl, RECIPEBOT_DATA_DIR: dir } };
}

/** The lines of a backup that hold rows. */
export const rowsIn = (backup) =>
  readFileSync(backup, "utf8")
    .trim()
    .split("\n")
    .slice(1, -1)
    .map((line) => JSON.parse(line));

/** A store as the release of that format left it. */
export async function olderStore({ empty = false, format = 1 } = {}) {
  const made = await place();
  if (!made.settings.databaseUrl && !empty) {
    copyFileSync(`test/store/format-${format}/recipebot.db`, made.settings.sqliteFile);
    return made;
  }
  async function fill(tx) {
    await migrate(tx, 0, format);
    if (empty) return;
    for (const { table, rows } of rowsIn(`test/store/format-${format}/backup.jsonl`))
      await tx.insertInto(table).values(rows).execute();
    await tx.updateTable("recipebot").set({ value: 2 }).where("name", "=", "catalog").execute();
  }
  await withEngine(made.settings, (engine) => engine.rebuild(fill));
  return made;
}

export const versionOf = (settings) => withEngine(settings, (engine) => engine.version());

/** Every row of every table that the database has, in a fixed order. */
export const contentsOf = (settings) =>
  withEngine(settings, async ({ db }) => {
    const contents = {};
    for (const { name, schema } of await db.introspection.getTables()) {
      if (schema === "pgboss") continue;
      contents[name] = (await db.selectFrom(name).selectAll().execute()).map((row) => JSON.stringify(row)).sort();
    }
    return contents;
  });
