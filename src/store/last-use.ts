// When each entry of the catalog was last run, or loaded by an agent.

import { sql } from "kysely";
import { FIRST_FORMAT_WITH_RUNS, readVersion, SCHEMA_VERSION } from "./migrations.ts";
import type { Engine } from "./store.ts";
import type { Db } from "./tables.ts";
import { timestamp } from "./tables.ts";

export interface LastUse {
  name: string;
  lastRunAt?: string;
  lastLoadedAt?: string;
}

/** A load within this of the recorded one is not written. */
const LOAD_GAP_MS = 3_600_000;
const NAMES_AT_ONCE = 500;

// A literal, so that the planner can use the partial index.
const didRun = sql<boolean>`started_at is not null and kind <> 'test' and state <> 'skipped'`;

/** Records loads. The store is left alone if it is busy or of another format, and the next load tries again. */
export function loadRecorder(engine: Engine): (name: string) => Promise<void> {
  const known = new Map<string, string | undefined>();
  // A time far ahead was recorded before the clock was set back.
  const isFresh = (name: string) => Math.abs(Date.now() - Date.parse(known.get(name) ?? "")) < LOAD_GAP_MS;
  return async (name) => {
    if (isFresh(name) || (await readVersion(engine.db)) !== SCHEMA_VERSION) return;
    known.set(name, (await engine.db.selectFrom("loads").select("at").where("name", "=", name).executeTakeFirst())?.at);
    if (isFresh(name)) return;
    const at = timestamp();
    await (engine.writeUnlessBusy ?? engine.write)((tx) =>
      tx
        .insertInto("loads")
        .values({ name, at })
        .onConflict((conflict) => conflict.column("name").doUpdateSet({ at }))
        .execute(),
    );
    known.set(name, at);
  };
}

/** In the order of `names`. Test runs do not count. */
export async function lastUses(db: Db | undefined, names: string[]): Promise<LastUse[]> {
  const uses = new Map(names.map((name): [string, LastUse] => [name, { name }]));
  if (!db || (await readVersion(db)) < FIRST_FORMAT_WITH_RUNS) return [...uses.values()];
  const runs = db.selectFrom("runs").select("started_at").where("name", "=", sql.ref<string>("recipes.name"));
  const newest = runs.where(didRun).orderBy("started_at", "desc").limit(1);
  for (let from = 0; from < names.length; from += NAMES_AT_ONCE) {
    const some = names.slice(from, from + NAMES_AT_ONCE);
    const saved = db
      .selectFrom("recipes")
      .select(["name", newest.as("at")])
      .where("name", "in", some);
    for (const { name, at } of await saved.execute()) uses.set(name, { name, lastRunAt: at ?? undefined });
    for (const { name, at } of await db.selectFrom("loads").selectAll().where("name", "in", some).execute())
      uses.set(name, { ...uses.get(name), name, lastLoadedAt: at });
  }
  return [...uses.values()];
}
