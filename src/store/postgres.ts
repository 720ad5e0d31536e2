import { Kysely, PostgresDialect, sql } from "kysely";
import pg from "pg";
import { codeOf } from "../fault.ts";
import { readVersion } from "./migrations.ts";
import type { Engine, Row } from "./store.ts";
import type { Db, Tables } from "./tables.ts";

const SCHEMA_LOCK = 7_265_636;
const DEADLOCK = "40P01";
const BYTES_A_FETCH = 256_000;

// Limits are set in each transaction: PgBouncer refuses them at start-up, and hands a session's to other clients.
/** A frozen replica must not keep its locks from the one that takes over. */
const SHORT = sql`set local idle_in_transaction_session_timeout = '10s'`;
const UNLIMITED = sql`set local idle_in_transaction_session_timeout = 0; set local statement_timeout = 0`;

function connect(config: pg.PoolConfig): Db {
  const pool = new pg.Pool({ ...config, connectionTimeoutMillis: 5000, keepAlive: true, allowExitOnIdle: true });
  // A dropped connection also fails its query, or is replaced on next use. Unheard, its event would end the process.
  const ignore = () => {};
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  return new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
}

/** A cursor counts rows, which can be of any size, so it gives only their addresses, in groups of even bytes. */
async function* rowsOf(tx: Db, table: string): AsyncGenerator<Row> {
  const name = sql.table(table);
  const sized = sql`select ctid, sum(octet_length(t::text)) over (order by ctid) as bytes from ${name} t`;
  await sql`declare groups no scroll cursor for select array_agg(ctid)::text as ids from (${sized}) sized
    group by bytes / ${sql.lit(BYTES_A_FETCH)} order by min(bytes)`.execute(tx);
  for (;;) {
    const [group] = (await sql<{ ids: string }>`fetch groups`.execute(tx)).rows;
    if (!group) break;
    yield* (await sql<Row>`select * from ${name} where ctid = any(${group.ids}::tid[])`.execute(tx)).rows;
  }
  await sql`close groups`.execute(tx);
}

export function openPostgres(connectionString: string): Engine {
  const db = connect({ connectionString, query_timeout: 30_000 });
  /** For work that grows with the store. It connects only when it is used. */
  const untimed = connect({ connectionString });
  const readOnly = untimed.transaction().setAccessMode("read only").setIsolationLevel("repeatable read");

  const snapshot: Engine["snapshot"] = (work) => readOnly.execute((tx) => UNLIMITED.execute(tx).then(() => work(tx)));
  const write: Engine["write"] = (work) => db.transaction().execute((tx) => SHORT.execute(tx).then(() => work(tx)));
  const tryWrite = () => sql`update recipebot set value = value where false`.execute(db);
  async function version(on = db): Promise<number> {
    const ours = sql`select 1 from pg_tables where schemaname = current_schema() and tablename = 'recipebot'`;
    return (await ours.execute(on)).rows.length > 0 ? readVersion(on) : 0;
  }

  return {
    db,
    // The loser of a deadlock is rolled back whole, and the winner is then ahead of it.
    write: (work) => write(work).catch((error) => (codeOf(error) === DEADLOCK ? write(work) : Promise.reject(error))),
    version,
    snapshot,
    rebuild: (work) =>
      untimed.transaction().execute(async (tx) => {
        await UNLIMITED.execute(tx);
        await sql`select pg_advisory_xact_lock(${SCHEMA_LOCK})`.execute(tx);
        return work(tx);
      }),
    lockTables: (tx, tables) => sql`lock table ${sql.join(tables.map(sql.table))} in exclusive mode`.execute(tx),
    rowsOf,
    async checkWritable() {
      if ((await version()) > 0) return void (await tryWrite());
      const { rows } = await sql`select 1 where current_setting('transaction_read_only') = 'off'
        and has_schema_privilege(current_schema(), 'create')
        and (has_database_privilege(current_database(), 'create') or to_regnamespace('pgboss') is not null)`.execute(
        db,
      );
      if (rows.length === 0) throw new Error("it is read-only, or this role may not create tables and a schema in it");
    },
    tryWrite,
    close: async () => void (await Promise.all([db.destroy(), untimed.destroy()])),
  };
}
