import { sql } from "kysely";
import { Fault } from "../fault.ts";
import type { Db } from "./tables.ts";

/** Each entry takes the schema one version up, in SQL that both databases speak. A released one never changes. */
const MIGRATIONS: string[][] = [
  [
    "create table recipebot (name text primary key, value double precision not null)",
    "insert into recipebot values ('schema', 0), ('catalog', 0), ('progress', 0)",
    `create table threads (id text primary key, author text not null, channel text, root text, status text not null,
      head integer not null, state text not null, turns integer not null, claim text, updated_at text not null)`,
    "create index threads_by_root on threads (channel, root)",
    `create table turns (thread_id text not null references threads, number integer not null, key text not null unique,
      state text not null, person text not null, whereabouts text not null, request text not null, outcome text,
      attempts integer not null, at text not null, primary key (thread_id, number))`,
    "create index turns_unfinished on turns (thread_id, number) where state <> 'delivered'",
    `create table revisions (thread_id text not null references threads, number integer not null,
      revision text not null, primary key (thread_id, number))`,
    `create table members (thread_id text not null references threads, person text not null,
      primary key (person, thread_id))`,
    "create table posts (key text primary key, channel text not null, ts text, at text not null)",
    "create index posts_in_doubt on posts (channel) where ts is null",
    `create table recipes (name text primary key, version integer not null, archived integer not null,
      seq integer not null unique, person text not null, at text not null)`,
    `create table versions (name text not null references recipes, version integer not null, recipe text not null,
      person text not null, approver text, thread_id text, restored integer, at text not null,
      primary key (name, version))`,
    "create table spend (scope text primary key, micros double precision not null)",
    "create table reservations (id text primary key, scopes text not null, micros double precision not null)",
  ],
];

export const SCHEMA_VERSION = MIGRATIONS.length;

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

export async function migrate(tx: Db, from: number): Promise<void> {
  for (const statement of MIGRATIONS.slice(from).flat()) await sql.raw(statement).execute(tx);
  await tx.updateTable("recipebot").set({ value: SCHEMA_VERSION }).where("name", "=", "schema").execute();
}
