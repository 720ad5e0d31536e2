import { copyFileSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { describe, expect, it, onTestFinished } from "vitest";
import { channels } from "../../dev/loopback/slack.ts";
import { reserve, settle, spentUsd } from "../../src/store/ledger.ts";
import { SCHEMA_VERSION, tablesOf } from "../../src/store/migrations.ts";
import { openStore } from "../../src/store/open.ts";
import { addVersion, recipeChanges } from "../../src/store/recipes.ts";
import { openForReading } from "../../src/store/sqlite-file.ts";
import { findThread, insertThread } from "../../src/store/threads.ts";
import { appendTurn } from "../../src/store/turns.ts";
import { takeClaim } from "../../src/work/claim.ts";
import { openTerminal } from "../support/cli.ts";
import { freshDatabase } from "../support/postgres.ts";
import { ciDigest } from "../support/recipes.ts";
import { edited, openWorkspace, scratch, set } from "../support/workspace.ts";
import { OLD_BACKUP } from "./format-1.ts";

const TABLES = tablesOf(SCHEMA_VERSION).filter((table) => table !== "recipebot");
const thread = { id: "t", author: "U1", about: "", status: "open", head: 0, costUsd: 0 };

/** Two connections to one new store, as two processes would have. */
async function twoStores() {
  const settings = { databaseUrl: await freshDatabase(), sqliteFile: join(scratch(), "recipebot.db") };
  const first = await openStore(settings);
  // Within one process, a second SQLite connection would block the first.
  const second = settings.databaseUrl ? await openStore(settings) : first;
  onTestFinished(() => Promise.all([first.close(), second.close()]));
  return { settings, first, either: (index) => (index % 2 ? first : second) };
}

const twenty = (work) => Promise.all(Array.from({ length: 20 }, (_, index) => work(index)));

describe("the store", () => {
  it("numbers concurrent turns apart, and keeps one of each key", async () => {
    const { first, either } = await twoStores();
    await first.write((tx) => insertThread(tx, thread));
    const turn = { threadId: "t", by: { id: "U1" }, from: {}, request: { kind: "ask", text: "a\0b\ud83d" } };
    const results = await twenty((index) => either(index).write((tx) => appendTurn(tx, `key-${index >> 1}`, turn)));
    expect(results.filter((result) => result === "added")).toHaveLength(10);
    const rows = await first.db.selectFrom("turns").selectAll().execute();
    expect(new Set(rows.map((row) => row.number)).size).toBe(10);
    expect(JSON.parse(rows[0].request)).toEqual(turn.request);
  });

  it("on SQLite, writes in order and lets other work in between, also after a write that fails", async () => {
    const store = await openStore({ sqliteFile: join(scratch(), "recipebot.db") });
    onTestFinished(store.close);
    const seen = [];
    const write = (name) =>
      store.write(async () => {
        seen.push(name);
        setImmediate(() => seen.push("other"));
        if (name === "second") throw new Error("Refused");
      });
    const results = await Promise.allSettled(["first", "second", "third"].map(write));
    expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect(seen).toEqual(["first", "other", "second", "other", "third"]);
  });

  it("never reserves past a cap, and settles once", async () => {
    const { first, either } = await twoStores();
    const caps = [{ scope: "day", usd: 1 }];
    const held = await twenty((index) => either(index).write((tx) => reserve(tx, `r${index}`, caps, [0.1, 0.3])));
    expect(held.flatMap(({ usd }) => usd ?? []).sort()).toEqual([0.3, 0.3, 0.3]);
    const id = `r${held.findIndex(({ usd }) => usd === 0.3)}`;
    await twenty((index) => either(index).write((tx) => settle(tx, id, 0.05)));
    expect(await spentUsd(first.db, "day")).toBe(0.05);
  });

  it("undoes a failed transaction, and no other", async () => {
    const { first } = await twoStores();
    const save = (name) => (tx) => addVersion(tx, { recipe: { ...ciDigest, name }, by: "U1" });
    const failing = (tx) => save("lost")(tx).then(() => Promise.reject(new Error("no")));
    const results = await Promise.allSettled([save("one"), failing, save("two")].map(first.write));
    expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    const { changed } = await recipeChanges(first.db)(0);
    expect(changed.map(({ recipe }) => recipe.name).sort()).toEqual(["one", "two"]);
  });

  it("takes no write from a worker whose thread was taken over", async () => {
    const { first } = await twoStores();
    await first.write((tx) => insertThread(tx, thread));
    const take = () => takeClaim(first, { table: "threads", id: "t" }, (work) => work());
    const [old, current] = [await take(), await take()];
    await expect(old.write((tx) => findThread(tx, "t"))).rejects.toMatchObject({ code: "CLAIM_LOST" });
    expect(await current.write((tx) => findThread(tx, "t"))).toMatchObject(thread);
  });

  it("refuses a database from a newer release", async () => {
    const { first, settings } = await twoStores();
    await first.db.updateTable("recipebot").set({ value: 999 }).where("name", "=", "schema").execute();
    await expect(openStore(settings)).rejects.toThrow("newer Recipebot");
  });
});

describe("a backup", () => {
  it("of SQLite restores whole into an empty store, and only into one", async () => {
    const source = await openWorkspace({ env: { DATABASE_URL: "" } });
    const thread = await source.ada.saved();
    await thread.refine("cap it", edited(set("budget.costUsd", 20)));
    const from = await openTerminal(source.env);
    await from.run("backup", "all.jsonl");
    expect((await from.run("backup", "all.jsonl")).stderr).toContain("already exists");
    const backup = readFileSync(join(from.cwd, "all.jsonl"), "utf8");

    const target = await openWorkspace();
    const { run, write, cwd } = await openTerminal(target.env);
    const restore = async (text) => (await run("restore", write("in.jsonl", text))).stderr;
    expect(await restore(backup.replace(/.*\n$/, ""))).toContain("incomplete");
    expect(await restore(backup.slice(0, 500))).toMatch(/Line \d .* damaged/);
    expect(await restore(backup.replace(/"version":\d+/, '"version":999'))).toContain("newer Recipebot");
    expect(await restore(backup)).toContain("Restored");
    expect(await restore(backup)).toContain("already holds data");

    for (const table of TABLES) expect(await target.rows(table)).toEqual(await source.rows(table));
    expect(await target.ada.command("/recipe show ci-digest")).toShow("Weekly CI digest");
    await target.ada.saved({ ...ciDigest, name: "next-one" });
    expect(await target.ada.command("/recipe list")).toShow("next-one");
    await run("backup", "again.jsonl");
    expect(readFileSync(join(cwd, "again.jsonl"), "utf8")).toContain("next-one");
  });
});

describe("what format 1 stored", () => {
  async function expectWhole({ ada, ben, settled, model }) {
    expect(await ada.command("/recipe history ci-digest")).toShow(/Version 2.*Budget: \$5 → \$20.*Version 1/s);
    await settled();
    // Its last turn was still waiting, in a thread whose root this Slack has never seen.
    expect(model.requests).toHaveLength(1);
    expect(ben.thread(ben.appDm).card()).toShow(/Revision 4.*\$20 a run.*1 at a time/s);
  }

  it("opens as a database", async () => {
    const dir = scratch();
    copyFileSync("test/store/format-1/recipebot.db", join(dir, "recipebot.db"));
    const replies = [edited(set("maxConcurrent", 1))];
    await expectWhole(await openWorkspace({ env: { RECIPEBOT_DATA_DIR: dir, DATABASE_URL: "" }, replies }));
  });

  it("opens as a backup that is restored under a running server", async () => {
    const { ada, env, app } = await openWorkspace();
    const { run } = await openTerminal(env);
    expect((await run("restore", OLD_BACKUP)).stderr).toContain("Restored 25 rows");
    expect(await ada.quickly.command(channels.general, "/recipe list")).toShow("ci-digest");
    expect((await fetch(`http://127.0.0.1:${app().port}/readyz`)).status).toBe(200);
  });

  it("opens as a backup", async () => {
    const { run, cwd, env } = await openTerminal();
    await run("restore", OLD_BACKUP);
    const replies = [edited(set("maxConcurrent", 1))];
    await expectWhole(await openWorkspace({ env: { ...env, RECIPEBOT_DATA_DIR: join(cwd, "data") }, replies }));
  });
});

it("reports a full SQLite file as such, and writes once there is room", async () => {
  const store = await openStore({ sqliteFile: join(scratch(), "recipebot.db") });
  onTestFinished(store.close);
  const room = (pages) => sql.raw(`pragma max_page_count = ${pages}`).execute(store.db);
  const recipe = { ...ciDigest, description: "x".repeat(100_000) };
  const save = () => store.write((tx) => addVersion(tx, { recipe, by: "U1" }));
  await room(1);
  await expect(save()).rejects.toMatchObject({ code: "SQLITE_FULL" });
  await room(1000);
  expect(await save()).toBe(1);
});

it("does not trust an unshared read of a SQLite file that was written meanwhile", async () => {
  const sqliteFile = join(scratch(), "a #1?.db");
  await (await openStore({ sqliteFile })).close();
  utimesSync(sqliteFile, 0, 0);
  const { database, done } = openForReading(sqliteFile);
  expect(database.prepare("select * from threads").all()).toEqual([]);
  const store = await openStore({ sqliteFile });
  await store.write((tx) => insertThread(tx, thread));
  await store.close();
  expect(done).toThrow("changed while it was being read");
});
