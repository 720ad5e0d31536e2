import type { Db } from "./tables.ts";

export interface Store {
  /** For reading. */
  db: Db;
  /** One durable transaction. SQLite has one connection, so `work` must use only `tx`, and wait on nothing else. */
  write<T>(work: (tx: Db) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export type Row = Record<string, unknown>;

/** What differs between the two databases. */
export interface Engine extends Store {
  /** The store's format, or 0 where it has none of our tables. Refuses a newer one. */
  version(on?: Db): Promise<number>;
  prepareToServe?(): Promise<void>;
  /** One consistent view, for as long as `work` takes. */
  snapshot<T>(work: (tx: Db) => Promise<T>): Promise<T>;
  /** One transaction, for as long as `work` takes, in which no other process can change the schema. */
  rebuild<T>(work: (tx: Db) => Promise<T>): Promise<T>;
  /** Keeps others from these tables until `tx` ends, where `rebuild` does not. */
  lockTables?(tx: Db, tables: string[]): Promise<unknown>;
  /** A whole table from a snapshot, with few bytes of it in memory at a time. */
  rowsOf(tx: Db, table: string): AsyncIterable<Row>;
  /** Throws unless this user could run a server on it. Changes nothing. */
  checkWritable(): Promise<void>;
  /** The database's own check for damage, if it has one. */
  checkWhole?(): Promise<void>;
  /** As `write`, but fails at once where waiting for another process would block this one. */
  writeUnlessBusy?: Store["write"];
  /** The cheapest write that fails where a real one would. */
  tryWrite(): Promise<unknown>;
}
