import { SCHEMA_VERSION, tablesOf } from "../../src/store/migrations.ts";

/** Every row of every table as one text, so that a test also covers tables that are added later. */
export async function everythingIn({ db }) {
  const tables = tablesOf(SCHEMA_VERSION).map((table) => db.selectFrom(table).selectAll().execute());
  const rows = (await Promise.all(tables)).flat();
  return rows
    .map((row) => JSON.stringify(row))
    .sort()
    .join("\n");
}
