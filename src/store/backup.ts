// A backup is JSON lines: a header, the rows of each table, and a last line that shows the rest to be whole.
import { createHash } from "node:crypto";
import { sql } from "kysely";
import * as z from "zod";
import { Fault, messageOf } from "../fault.ts";
import { migrate, refuseNewer, tablesOf } from "./migrations.ts";
import { isDamage, isOutage } from "./outage.ts";
import type { Engine, Row } from "./store.ts";
import type { Db } from "./tables.ts";

const FORMAT = "recipebot-backup";
/** A line is restored as one insert, and both databases limit its parameters. */
const ROWS_A_LINE = 200;
const CHARACTERS_A_LINE = 32_000;

const headerSchema = z.object({ format: z.literal(FORMAT), version: z.int().positive() });
const rowSchema = z.record(z.string(), z.union([z.string(), z.number(), z.null()]));

function lineSchema(version: number) {
  // The release that wrote format 1 had no checksum.
  const sha256 = version === 1 ? z.string().optional() : z.string();
  return z.union([
    z.object({ table: z.enum(dataTables(version)), rows: z.array(rowSchema).min(1) }),
    z.strictObject({ total: z.int(), sha256 }),
  ]);
}

/** The counters in `recipebot` follow from the rest. */
const dataTables = (version: number): string[] => tablesOf(version).filter((table) => table !== "recipebot");

/** The rows as JSON, a line's worth at a time. */
async function* batches(rows: AsyncIterable<Row>): AsyncGenerator<string[]> {
  let batch: string[] = [];
  let size = 0;
  for await (const row of rows) {
    const json = JSON.stringify(row);
    batch.push(json);
    size += json.length;
    if (size < CHARACTERS_A_LINE && batch.length < ROWS_A_LINE) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** Writes one consistent snapshot, in the format that the store has. Returns the number of rows. */
export function backUp(engine: Engine, writeLine: (line: string) => Promise<unknown>): Promise<number> {
  return engine.snapshot(async (tx) => {
    const hash = createHash("sha256");
    function write(line: string): Promise<unknown> {
      hash.update(line).update("\n");
      return writeLine(line);
    }
    const version = await engine.version(tx);
    await write(JSON.stringify({ format: FORMAT, version }));
    let total = 0;
    for (const table of dataTables(version)) {
      for await (const rows of batches(engine.rowsOf(tx, table))) {
        await write(`{"table":"${table}","rows":[${rows.join(",")}]}`);
        total += rows.length;
      }
    }
    await writeLine(JSON.stringify({ total, sha256: hash.digest("hex") }));
    return total;
  });
}

const invalid = (what: string, cause?: unknown) =>
  new Fault("BACKUP_INVALID", `${what}, so nothing was restored. Copy the file again, or use another backup.`, {
    cause,
  });

/** Fills an empty store from a backup of any format and upgrades it, all or nothing. Returns the number of rows. */
export function restore(engine: Engine, lines: AsyncGenerator<string>): Promise<number> {
  return engine.rebuild(async (tx) => {
    const header = await nextLine(lines);
    const { version } = await atLine(1, () => headerSchema.parse(JSON.parse(header)));
    refuseNewer(version, "This backup");
    await prepareTables(engine, tx, version);

    const [schema, hash] = [lineSchema(version), createHash("sha256").update(`${header}\n`)];
    for (let lineNumber = 2, total = 0; ; lineNumber++) {
      const text = await nextLine(lines);
      const line = await atLine(lineNumber, () => schema.parse(JSON.parse(text)));
      if ("rows" in line) {
        const insert = tx.withTables<Record<string, Row>>().insertInto(line.table).values(line.rows);
        await atLine(lineNumber, () => insert.execute());
        hash.update(text).update("\n");
        total += line.rows.length;
        continue;
      }
      if (line.total !== total) throw invalid("The backup is incomplete");
      if (line.sha256 !== undefined && line.sha256 !== hash.digest("hex"))
        throw invalid("The backup does not match its checksum: it was changed after it was written");
      for await (const more of lines) if (more.trim()) throw invalid("The file goes on after the backup's last line");
      await restoreCatalogCounter(tx);
      await migrate(tx, version);
      return total;
    }
  });
}

async function nextLine(lines: AsyncGenerator<string>): Promise<string> {
  const { done, value } = await lines.next();
  if (done) throw invalid("The backup is incomplete");
  return value;
}

/** Damage can show as bad JSON or as a row that the database refuses, long before the checksum is reached. */
async function atLine<T>(lineNumber: number, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    if (isOutage(cause) || isDamage(cause)) throw cause;
    const why =
      cause instanceof z.ZodError ? "is not what `recipebot backup` writes" : `is damaged (${messageOf(cause)})`;
    throw invalid(`Line ${lineNumber} of the backup ${why}`, cause);
  }
}

/** Leaves empty tables of the backup's own format, since migrations fill new tables from old rows. */
async function prepareTables(engine: Engine, tx: Db, version: number): Promise<void> {
  const found = await engine.version(tx);
  if (found > 0) await engine.lockTables?.(tx, tablesOf(found));
  for (const table of dataTables(found)) {
    if ((await sql`select 1 from ${sql.table(table)} limit 1`.execute(tx)).rows.length === 0) continue;
    throw new Fault(
      "STORE_NOT_EMPTY",
      "The store already holds data, so nothing was restored. Point RECIPEBOT_DATA_DIR or DATABASE_URL at an empty one.",
    );
  }
  if (found === version) return;
  for (const table of tablesOf(found).reverse()) await tx.schema.dropTable(table).execute();
  await migrate(tx, 0, version);
}

async function restoreCatalogCounter(tx: Db): Promise<void> {
  const last = await tx.selectFrom("recipes").select("seq").orderBy("seq", "desc").limit(1).executeTakeFirst();
  await tx
    .updateTable("recipebot")
    .set({ value: last?.seq ?? 0 })
    .where("name", "=", "catalog")
    .execute();
}
