// Peak memory of backup and restore, with a year of threads and with a tenth of that.
// PostgreSQL is measured too when TEST_DATABASE_URL names a server.

import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { appendFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { openStore } from "../../../src/store/open.ts";
import type { Engine } from "../../../src/store/store.ts";
import { type Db, timestamp } from "../../../src/store/tables.ts";
import { createDatabase, PROGRAM } from "../../server.ts";
import { atMost, compared, number, type Row } from "../report.ts";
import { atEnd, scratch } from "../setup.ts";

const [LARGE, SMALL] = [20_000, 2000];
const TURNS = [1, 2, 3, 4];
const SAVED = JSON.stringify({ kind: "saved", name: "digest", version: 1 });
const SAY_PEAK = 'data:text/javascript,process.on("exit", () => console.log(process.resourceUsage().maxRSS))';

const json = (characters: number) => JSON.stringify({ text: randomBytes(characters / 2).toString("hex") });

/** About 22 kB a thread. One in a hundred holds a recipe of forty times the usual size. */
async function addThread(tx: Db, index: number): Promise<void> {
  const [thread_id, at] = [`thread-${index}`, timestamp()];
  const thread = { id: thread_id, author: "U1", head: 4, state: json(300), turns: 4, updated_at: at };
  await tx
    .insertInto("threads")
    .values({ ...thread, status: "open" })
    .execute();
  for (const number of TURNS) {
    const key = `${thread_id}:${number}`;
    const turn = { thread_id, number, key, person: json(60), whereabouts: "{}", request: json(300), attempts: 1, at };
    await tx
      .insertInto("turns")
      .values({ ...turn, state: "delivered", outcome: number === 4 ? SAVED : json(600) })
      .execute();
    const revision = json(index % 100 === 0 ? 120_000 : 3000);
    await tx.insertInto("revisions").values({ thread_id, number, revision }).execute();
    await tx.insertInto("posts").values({ key, channel: "C1", ts: "1.1", at }).execute();
  }
}

/** As the release of format 1 wrote it: 200 rows a line, whatever their size. */
async function writeFormat1(store: Engine, file: string): Promise<void> {
  const write = (line: object) => appendFileSync(file, `${JSON.stringify(line)}\n`);
  write({ format: "recipebot-backup", version: 1 });
  let total = 0;
  for (const table of ["threads", "turns", "revisions", "posts"]) {
    const rows: object[] = [];
    for await (const row of store.rowsOf(store.db, table)) {
      total++;
      if (rows.push(row) === 200) write({ table, rows: rows.splice(0) });
    }
    if (rows.length > 0) write({ table, rows });
  }
  write({ total });
}

async function peakMb(env: NodeJS.ProcessEnv, ...args: string[]): Promise<number> {
  // Linux counts a parent's memory in its child's peak, so a shell stands between.
  const command = ["-c", '"$@"; exit', "sh", process.execPath, "--import", SAY_PEAK, PROGRAM, ...args];
  const { stdout } = await promisify(execFile)("/bin/sh", command, { env, cwd: scratch() });
  return Number(stdout) / 1024;
}

async function passingDatabase(adminUrl: string): Promise<string> {
  const name = `bench_${randomBytes(4).toString("hex")}`;
  const url = await createDatabase(adminUrl, name);
  atEnd(async () => {
    const admin = new pg.Client(adminUrl);
    await admin.connect();
    await admin.query(`drop database ${name} with (force)`).finally(() => admin.end());
  });
  return url;
}

async function measure(threads: number) {
  const dir = scratch();
  atEnd(() => rmSync(dir, { recursive: true }));
  const store = await openStore({ sqliteFile: join(dir, "recipebot.db") });
  await store.write(async (tx) => {
    for (let index = 0; index < threads; index++) await addThread(tx, index);
  });
  const [file, older] = [join(dir, "sqlite.jsonl"), join(dir, "format-1.jsonl")];
  await writeFormat1(store, older);
  await store.close();

  const peaks = new Map<string, number>();
  peaks.set("`backup` of SQLite", await peakMb({ RECIPEBOT_DATA_DIR: dir }, "backup", file));
  peaks.set("`restore` to SQLite", await peakMb({ RECIPEBOT_DATA_DIR: join(dir, "copy") }, "restore", file));
  peaks.set(
    "`restore` of format 1 to SQLite",
    await peakMb({ RECIPEBOT_DATA_DIR: join(dir, "old") }, "restore", older),
  );
  if (process.env.TEST_DATABASE_URL) {
    const env = { DATABASE_URL: await passingDatabase(process.env.TEST_DATABASE_URL) };
    peaks.set("`restore` to PostgreSQL", await peakMb(env, "restore", file));
    peaks.set("`backup` of PostgreSQL", await peakMb(env, "backup", join(dir, "postgres.jsonl")));
    const another = { DATABASE_URL: await passingDatabase(process.env.TEST_DATABASE_URL) };
    peaks.set("`restore` of format 1 to PostgreSQL", await peakMb(another, "restore", older));
  }
  return { peaks, size: `${number(threads)} threads, ${number(statSync(file).size / 1e6)} MB` };
}

export async function backup(): Promise<Row[]> {
  const [small, large] = [await measure(SMALL), await measure(LARGE)];
  const mb = (value: number) => `${number(value)} MB`;
  return [...large.peaks].map(([what, peak]) =>
    compared(`Peak memory of ${what}, ${large.size}`, small.size, [peak, small.peaks.get(what) ?? 0], mb, atMost(1.5)),
  );
}
