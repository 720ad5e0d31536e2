// When each entry of the catalog was last run, or loaded by an agent.

import { sql } from "kysely";
import { HOUR_MS } from "../durations.ts";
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
const LOAD_GAP_MS = HOUR_MS;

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
  if (!db || (await readVersion(db)) < FIRST_FORMAT_WITH_RUNS) return names.map((name) => ({ name }));
  const uses: LastUse[] = [];
  for (const name of names) {
    const runs = db.selectFrom("runs").select("started_at").where("name", "=", name).where(didRun);
    const load = db.selectFrom("loads").select("at").where("name", "=", name);
    const last = db.selectNoFrom([runs.orderBy("started_at", "desc").limit(1).as("run"), load.as("load")]);
    const found = await last.executeTakeFirstOrThrow();
    uses.push({ name, lastRunAt: found.run ?? undefined, lastLoadedAt: found.load ?? undefined });
  }
  return uses;
}
