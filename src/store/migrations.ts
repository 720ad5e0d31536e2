import { sql } from "kysely";
import { Fault } from "../fault.ts";
import { FORMAT_1 } from "./formats/1.ts";
import { FORMAT_2 } from "./formats/2.ts";
import { FORMAT_3 } from "./formats/3.ts";
import type { Db } from "./tables.ts";

/** A statement in SQL that both databases speak, or code that rewrites rows. */
type Step = string | ((tx: Db) => Promise<void>);

/** Each entry takes the schema one version up. A released one never changes. */
const MIGRATIONS: Step[][] = [FORMAT_1, FORMAT_2, FORMAT_3];

export const SCHEMA_VERSION = MIGRATIONS.length;

/** Commands that only read never upgrade a store, so they may meet one from before it. */
export const FIRST_FORMAT_WITH_RUNS = 3;

export function refuseNewer(version: number, what: string): void {
  if (version <= SCHEMA_VERSION) return;
  throw new Fault(
    "STORE_TOO_NEW",
    `${what} was written by a newer Recipebot (format ${version}; this release knows ${SCHEMA_VERSION}). Upgrade Recipebot to open it.`,
  );
}

/** The schema version of a database that has a `recipebot` table. */
export async function readVersion(db: Db): Promise<number> {
  const { value } = await db
    .selectFrom("recipebot")
    .select("value")
    .where("name", "=", "schema")
    .executeTakeFirstOrThrow();
  refuseNewer(value, "The database");
  return value;
}

/** Format 0 is a database without our tables. */
export async function migrate(tx: Db, from: number, to = SCHEMA_VERSION): Promise<void> {
  for (const step of MIGRATIONS.slice(from, to).flat())
    await (typeof step === "string" ? sql.raw(step).execute(tx) : step(tx));
  await tx.updateTable("recipebot").set({ value: to }).where("name", "=", "schema").execute();
}

/**
 * The tables of a format, parents first. They are read from the statements that make them, so that none can be
 * forgotten, and not from the database, which may hold another program's too.
 */
export const tablesOf = (version: number): string[] =>
  MIGRATIONS.slice(0, version)
    .flat()
    .flatMap((step) => (typeof step === "string" && /^\s*create table (\w+)/i.exec(step)?.[1]) || []);
