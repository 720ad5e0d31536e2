import type { Recipe } from "../recipe/schema.ts";
import { type Db, fromJson, timestamp } from "./tables.ts";

export interface StoredRecipe {
  recipe: Recipe;
  version: number;
  archived: boolean;
  /** Rises with every change to any saved recipe. */
  seq: number;
  /** Who saved this version, and when. */
  by: string;
  at: string;
}

export interface StoredVersion {
  recipe: Recipe;
  version: number;
  /** Who pressed Save. */
  by: string;
  /** Whose edits it holds. */
  editors: string[];
  approver?: string;
  threadId?: string;
  /** The older version that this one brought back. */
  restored?: number;
  at: string;
}

const STORED = ["recipe", "recipes.version", "archived", "seq", "versions.person as by", "versions.at"] as const;

const newest = (db: Db) =>
  db
    .selectFrom("recipes")
    .innerJoin("versions", (join) =>
      join.onRef("versions.name", "=", "recipes.name").onRef("versions.version", "=", "recipes.version"),
    )
    .select(STORED);

/** The same rows. SQLite keeps the order of a cross join, so it can start from the index of the versions' times. */
const newestByTime = (db: Db) =>
  db
    .selectFrom("versions")
    .crossJoin("recipes")
    .whereRef("versions.name", "=", "recipes.name")
    .whereRef("versions.version", "=", "recipes.version")
    .select(STORED)
    .orderBy("versions.at", "desc");

async function read(query: ReturnType<typeof newest>): Promise<StoredRecipe[]> {
  return (await query.execute()).map((row) => ({
    ...row,
    recipe: fromJson(row.recipe, "a saved recipe"),
    archived: row.archived > 0,
  }));
}

export const findRecipe = async (db: Db, name: string): Promise<StoredRecipe | undefined> =>
  (await read(newest(db).where("recipes.name", "=", name)))[0];

export const listRecentlySaved = (db: Db, limit: number): Promise<StoredRecipe[]> =>
  read(newestByTime(db).where("archived", "=", 0).orderBy("seq", "desc").limit(limit));

export const listArchived = (db: Db, limit: number): Promise<StoredRecipe[]> =>
  read(newest(db).where("archived", "=", 1).orderBy("seq", "desc").limit(limit));

/** The feed that keeps a catalog up to date. It is asked on every look-up, so its usual query is compiled once. */
export function recipeChanges(db: Db) {
  const counter = db.selectFrom("recipebot").select("value").where("name", "=", "catalog").compile();
  return async (cursor: number): Promise<{ changed: StoredRecipe[]; cursor: number }> => {
    const { rows } = await db.executeQuery(counter);
    if (rows[0]?.value === cursor) return { changed: [], cursor };
    const changed = await read(newest(db).where("seq", ">", cursor).orderBy("seq"));
    return { changed, cursor: changed.at(-1)?.seq ?? cursor };
  };
}

/** Versions from `from` downwards. */
export async function listVersions(db: Db, name: string, from: number, limit: number): Promise<StoredVersion[]> {
  const query = db.selectFrom("versions").selectAll().where("name", "=", name).where("version", "<=", from);
  return (await query.orderBy("version", "desc").limit(limit).execute()).map((row) => ({
    recipe: fromJson(row.recipe, "a saved recipe"),
    version: row.version,
    by: row.person,
    editors: JSON.parse(row.editors ?? "[]"),
    approver: row.approver ?? undefined,
    threadId: row.thread_id ?? undefined,
    restored: row.restored ?? undefined,
    at: row.at,
  }));
}

export async function findVersion(db: Db, name: string, version: number): Promise<StoredVersion | undefined> {
  const [found] = await listVersions(db, name, version, 1);
  return found?.version === version ? found : undefined;
}

/** The first version after `version` that did not come from this thread. */
export async function firstOtherVersion(db: Db, name: string, version: number, threadId: string) {
  const row = await db
    .selectFrom("versions")
    .select("version")
    .where("name", "=", name)
    .where("version", ">", version)
    .where((is) => is.or([is("thread_id", "is", null), is("thread_id", "<>", threadId)]))
    .orderBy("version")
    .limit(1)
    .executeTakeFirst();
  return row?.version;
}

async function advanceCatalogCounter(tx: Db, by: number): Promise<number> {
  const { value } = await tx
    .updateTable("recipebot")
    .set((row) => ({ value: row("value", "+", by) }))
    .where("name", "=", "catalog")
    .returning("value")
    .executeTakeFirstOrThrow();
  return value;
}

/** Keeps every other change to the catalog waiting until `tx` ends. */
export const lockCatalog = (tx: Db): Promise<unknown> => advanceCatalogCounter(tx, 0);

/** Stores the recipe's next version and returns its number. */
export async function addVersion(tx: Db, saved: Omit<StoredVersion, "version" | "at">): Promise<number> {
  const { name } = saved.recipe;
  const stamp = { person: saved.by, at: timestamp() };
  const seq = await advanceCatalogCounter(tx, 1);
  const { version } = await tx
    .insertInto("recipes")
    .values({ name, version: 1, archived: 0, seq, ...stamp })
    .onConflict((conflict) =>
      conflict.column("name").doUpdateSet((row) => ({ version: row("recipes.version", "+", 1), seq, ...stamp })),
    )
    .returning("version")
    .executeTakeFirstOrThrow();
  const origin = { approver: saved.approver, thread_id: saved.threadId, restored: saved.restored };
  await tx
    .insertInto("versions")
    .values({
      name,
      version,
      recipe: JSON.stringify(saved.recipe),
      editors: JSON.stringify(saved.editors),
      ...origin,
      ...stamp,
    })
    .execute();
  return version;
}

/** One archiving or unarchiving, and the version that was the newest then. */
export interface Archival {
  version: number;
  archived: boolean;
  by: string;
  approver?: string;
  at: string;
}

export async function setArchived(
  tx: Db,
  name: string,
  { version, by, approver, ...to }: Omit<Archival, "at">,
): Promise<void> {
  const change = { archived: Number(to.archived), person: by, at: timestamp() };
  await tx
    .updateTable("recipes")
    .set({ ...change, seq: await advanceCatalogCounter(tx, 1) })
    .where("name", "=", name)
    .execute();
  await tx
    .insertInto("archivals")
    .values({ name, version, approver, ...change })
    .execute();
}

/** The newest first. */
export async function listArchivals(db: Db, name: string): Promise<Archival[]> {
  const rows = await db.selectFrom("archivals").selectAll().where("name", "=", name).orderBy("at", "desc").execute();
  return rows.map(({ version, archived, person, approver, at }) => ({
    version,
    archived: archived > 0,
    by: person,
    approver: approver ?? undefined,
    at,
  }));
}
