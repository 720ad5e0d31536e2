import { Kysely, PostgresDialect, sql } from "kysely";
import pg from "pg";
import type { Engine } from "./store.ts";
import type { Tables } from "./tables.ts";

const SCHEMA_LOCK = 7_265_636;

export function openPostgres(connectionString: string): Engine {
  const pool = new pg.Pool({
    connectionString,
    connectionTimeoutMillis: 5000,
    query_timeout: 30_000,
    keepAlive: true,
    allowExitOnIdle: true,
    // A frozen replica must not keep its locks from the one that takes over.
    idle_in_transaction_session_timeout: 10_000,
  });
  // A dropped connection also fails its query, or is replaced on next use. Unheard, its event would end the process.
  const ignore = () => {};
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));

  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
  return {
    db,
    write: (work) => db.transaction().execute(work),
    async hasSchema(on) {
      const tables = sql`select 1 from pg_tables where schemaname = current_schema() and tablename = 'recipebot'`;
      return (await tables.execute(on)).rows.length > 0;
    },
    lockSchema: (tx) => sql`select pg_advisory_xact_lock(${SCHEMA_LOCK})`.execute(tx),
    close: () => db.destroy(),
  };
}
