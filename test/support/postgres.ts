import { randomUUID } from "node:crypto";
import { createDatabase } from "../../dev/server.ts";

/** A new database's address when TEST_DATABASE_URL is set. Otherwise nothing, which means SQLite. */
export const freshDatabase = async () =>
  process.env.TEST_DATABASE_URL && createDatabase(process.env.TEST_DATABASE_URL, `test_${randomUUID().slice(0, 8)}`);
