import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { channels } from "../../dev/loopback/slack.ts";
import { startApp } from "../../src/app.ts";
import { readSettings } from "../../src/config.ts";
import { examine } from "../../src/doctor.ts";
import { openStore } from "../../src/store/open.ts";
import { takeProgressSlot } from "../../src/store/posts.ts";
import { insertThread } from "../../src/store/threads.ts";
import { appendTurn, unfinishedThreads } from "../../src/store/turns.ts";
import { openTerminal } from "../support/cli.ts";
import { freshDatabase } from "../support/postgres.ts";
import { drafted, gate, openWorkspace, scratch } from "../support/workspace.ts";

async function failures(env) {
  const found = {};
  for await (const { subject, ok, text } of examine(env)) if (!ok) found[subject] = text;
  return found;
}

describe("recipebot doctor", () => {
  it("finds nothing wrong with a good set-up, and shows Slack every view", async () => {
    const { env, slack, ben } = await openWorkspace({ socket: true, teamFile: { approvers: ["U0BEN00001"] } });
    expect(await failures(env)).toEqual({});
    expect(slack.calls.filter(({ method }) => method === "blocks.validate").length).toBeGreaterThan(25);
    expect(ben.sees(ben.appDm)).toEqual([]);
  });

  it("says how to fix each fault", async () => {
    const manifest = { scopes: ["commands", "chat:write", "users:read"] };
    const { env, slack } = await openWorkspace({ slack: { manifest }, teamFile: { approvers: ["U0GUEST001"] } });
    slack.fail("blocks.validate", { error: "invalid_blocks" });
    const broken = { SLACK_APP_TOKEN: "xapp-wrong", ANTHROPIC_API_KEY: "wrong", RECIPEBOT_RECIPES_DIR: "src" };
    expect(await failures({ ...env, ...broken, DATABASE_URL: "", RECIPEBOT_DATA_DIR: "package.json/data" })).toEqual({
      "Bot token": expect.stringMatching(/lacks.*im:history.*reinstall/s),
      "App token": expect.stringContaining("connections:write"),
      Approvers: expect.stringContaining("U0GUEST001"),
      Database: expect.stringContaining("RECIPEBOT_DATA_DIR"),
      Model: expect.stringContaining("ANTHROPIC_API_KEY"),
      Playbooks: expect.stringContaining("catalog"),
      Views: expect.stringContaining("recipe help"),
    });
  });

  it("checks the rest when Slack is not set up", async () => {
    expect(Object.keys(await failures({}))).toEqual(["Settings", "Model"]);
  });
});

describe("the server", () => {
  it("does not start with a token that Slack refuses, or on a port in use", async () => {
    const { env, app, dir, slack } = await openWorkspace();
    const start = (more) =>
      startApp(readSettings({ ...env, RECIPEBOT_DATA_DIR: `${dir}/other`, LOG_LEVEL: "silent", ...more }));
    await expect(start({ SLACK_BOT_TOKEN: "xoxb-wrong" })).rejects.toThrow("Slack refused SLACK_BOT_TOKEN");
    await expect(start({ SLACK_APP_TOKEN: "xapp-wrong" })).rejects.toThrow("SLACK_APP_TOKEN must be");
    slack.fail("auth.test", { error: "internal_error" });
    await expect(start({})).rejects.toThrow("Cannot reach Slack");
    await expect(start({ PORT: String(app().port) })).rejects.toThrow("it is in use");
  });

  it("answers health checks, and refuses what Slack did not sign", async () => {
    const { app } = await openWorkspace();
    const status = async (path, init) => (await fetch(`http://127.0.0.1:${app().port}${path}`, init)).status;
    const statuses = [
      status("/healthz"),
      status("/readyz"),
      status("/"),
      status("/slack/events"),
      status("/slack/events", { method: "POST", body: "{}" }),
    ];
    expect(await Promise.all(statuses)).toEqual([200, 200, 404, 405, 401]);
  });

  it("logs each turn as JSON with its ids, timings and cost, and no text or token", async () => {
    const { ada, logs, slack } = await openWorkspace();
    slack.fail("chat.update", { status: 500 });
    await ada.draft("a confidential digest");
    await slack.until(() => logs.some((line) => line.includes("turn finished")));
    const turn = logs.map((line) => JSON.parse(line)).find(({ msg }) => msg === "turn finished");
    expect(turn).toMatchObject({ request: `${turn.thread}:1`, outcome: "revised", answerMs: expect.any(Number) });
    expect(turn.costUsd).toBeGreaterThan(0);
    expect(logs.join()).not.toMatch(/confidential|Weekly CI|xoxb|sk-ant/);
  });
});

describe("a damaged SQLite file", () => {
  const readyz = async (app) => (await fetch(`http://127.0.0.1:${app().port}/readyz`)).status;

  /** A stopped server's store, with the first page of a table or index overwritten. */
  async function damagedAt(name) {
    const workspace = await openWorkspace({ env: { DATABASE_URL: "" } });
    await workspace.ada.saved();
    await workspace.app().stop();
    const { db } = workspace.store();
    const [{ rootpage }] = (await sql`select rootpage from sqlite_master where name = ${name}`.execute(db)).rows;
    await workspace.store().close();
    const file = join(workspace.env.RECIPEBOT_DATA_DIR, "recipebot.db");
    writeFileSync(file, readFileSync(file).fill(7, (rootpage - 1) * 4096, rootpage * 4096));
    return workspace;
  }

  it.each(["revisions", "threads_by_root"])("fails doctor and /readyz (%s)", async (name) => {
    const { env, start, app, logs } = await damagedAt(name);
    expect((await failures(env)).Database).toMatch(/is damaged.*restore/s);
    await start();
    expect(await readyz(app)).toBe(503);
    expect(logs.join()).toContain("SQLITE_CORRUPT");
  });

  it("is named by the command line, and leaves no backup", async () => {
    const { run, cwd } = await openTerminal((await damagedAt("versions")).env);
    for (const args of [["list"], ["backup", "all.jsonl"]])
      expect(await run(...args)).toMatchObject({ code: 1, stderr: expect.stringMatching(/^.*is damaged.*\n$/) });
    expect(readdirSync(cwd)).toEqual([]);
  });
});

describe("after the clock is set back", () => {
  const HOUR = 3_600_000;

  it("a turn that was acknowledged is answered at the next start", async () => {
    const { ada, model, slack, app, start, rows, store, env } = await openWorkspace();
    model.respondWith(() => gate().opened);
    await ada.quickly.command(channels.general, "/draft digest");
    await slack.until(() => model.requests.length === 1);
    await app().stop(0);
    const ahead = new Date(Date.now() + HOUR).toISOString();
    await store().db.updateTable("turns").set({ at: ahead }).execute();
    if (env.DATABASE_URL) await sql`update pgboss.job set start_after = ${ahead}`.execute(store().db);
    model.replies(drafted());
    await start();
    await slack.until(async () => (await rows("turns"))[0].state === "delivered");
    expect(ada.thread().card()).toShow("Weekly CI digest");
  });

  it("a rescan finds older turns, and progress is shown", async () => {
    const store = await openStore({ databaseUrl: await freshDatabase(), sqliteFile: join(scratch(), "recipebot.db") });
    onTestFinished(store.close);
    const takeSlot = () => store.write((tx) => takeProgressSlot(tx, HOUR / 10));
    await store.write(async (tx) => {
      await insertThread(tx, { id: "t", author: "U1", about: "", status: "open", head: 0, costUsd: 0 });
      await appendTurn(tx, "key", { threadId: "t", by: { id: "U1" }, from: {}, request: { kind: "ask", text: "a" } });
    });
    expect([await takeSlot(), await takeSlot(), await unfinishedThreads(store.db, HOUR / 10)]).toEqual([
      true,
      false,
      [],
    ]);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - HOUR });
    onTestFinished(() => void vi.useRealTimers());
    expect([await takeSlot(), await takeSlot(), await unfinishedThreads(store.db, HOUR / 10)]).toEqual([
      true,
      false,
      ["t"],
    ]);
  });
});
