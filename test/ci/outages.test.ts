import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { describe, expect, it, onTestFinished } from "vitest";
import { channels } from "../../dev/loopback/slack.ts";
import { startServer } from "../../dev/server.ts";
import { backUp, restore } from "../../src/store/backup.ts";
import { openStore, withEngine } from "../../src/store/open.ts";
import { openTerminal } from "../support/cli.ts";
import { freshDatabase } from "../support/postgres.ts";
import { drafted, edited, gate, openWorkspace, set } from "../support/workspace.ts";

const here = channels.general;
const cap = (usd) => edited(set("budget.costUsd", usd));
const readyz = async ({ app }) => (await fetch(`http://127.0.0.1:${app().port}/readyz`)).status;

async function postgres() {
  const url = await freshDatabase();
  if (!url) throw new Error("Set TEST_DATABASE_URL to a PostgreSQL server on this machine.");
  return url;
}

/** A way to the database that can be cut. */
async function through(url) {
  const target = new URL(url);
  const sockets = new Set();
  let [cut, frozen] = [false, false];
  const server = createServer((near) => {
    if (cut) return near.destroy();
    if (frozen) return sockets.add(near.on("error", () => {}));
    const far = connect(Number(target.port), target.hostname);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ])
      sockets.add(from.on("error", () => to.destroy()).pipe(to));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return {
    url: Object.assign(new URL(url), { port: server.address().port }).href,
    cut() {
      cut = true;
      for (const socket of sockets) socket.destroy();
    },
    /** Connections stay open, and nothing gets through. */
    freeze() {
      frozen = true;
      for (const socket of sockets) socket.pause();
    },
    mend() {
      cut = false;
    },
  };
}

/** The database fails while the model is answering, and stays so while people keep working. */
async function expectNothingLost({ ada, model, slack, logs, settled }, fail, mend) {
  const thread = await ada.draft();
  const answer = gate();
  model.respondWith(() => answer.opened);
  await ada.quickly.say(here, "cap it", { thread: thread.root });
  await slack.until(() => model.requests.length === 2);
  await fail();
  answer.open(cap(20));
  await slack.until(() => logs.some((line) => line.includes("waiting out an outage")));

  expect(await ada.quickly.command(here, "/draft my long description")).toShow(
    /nothing was done.*my long description/s,
  );
  expect(await ada.quickly.command(here, "/recipe list")).toShow("video-explainer");
  await expect(ada.quickly.say(here, "no, 30", { thread: thread.root })).rejects.toThrow();

  await mend();
  model.replies(cap(30));
  await settled(30_000);
  await slack.redeliver();
  await settled(30_000);
  expect(thread.card()).toShow(/Revision 3.*\$30 a run/s);
  expect(model.requests).toHaveLength(3);
}

describe("an answer is kept, and nothing unstored is acknowledged,", () => {
  it("while PostgreSQL is away", async () => {
    const way = await through(await postgres());
    const workspace = await openWorkspace({ spawned: true, env: { DATABASE_URL: way.url } });
    async function cut() {
      way.cut();
      expect(await readyz(workspace)).toBe(503);
    }
    await expectNothingLost(workspace, cut, way.mend);
  });

  it("while PostgreSQL is full", async () => {
    const workspace = await openWorkspace({ spawned: true, env: { DATABASE_URL: await postgres() } });
    const run = (text) => () => sql.raw(text).execute(workspace.store().db);
    const fill = `create function no_room() returns trigger language plpgsql as 'begin raise disk_full; end';
      create trigger no_room before insert or update on turns execute function no_room()`;
    await expectNothingLost(workspace, run(fill), run("drop trigger no_room on turns"));
  });

  it("while SQLite cannot write", async () => {
    const workspace = await openWorkspace({ spawned: true, env: { DATABASE_URL: "" } });
    const limit = (bytes) => () => execFileSync("prlimit", [`--pid=${workspace.app().pid}`, `--fsize=${bytes}:`]);
    async function fill() {
      limit(1)();
      expect(await readyz(workspace)).toBe(503);
    }
    await expectNothingLost(workspace, fill, limit("unlimited"));
    expect(await readyz(workspace)).toBe(200);
  });
});

it("lets people browse while PostgreSQL takes queries and never answers", async () => {
  const way = await through(await postgres());
  const { ada, app } = await openWorkspace({ spawned: true, env: { DATABASE_URL: way.url } });
  await ada.saved();
  expect(await ada.command("/recipe list")).toShow("ci-digest");
  way.freeze();
  expect(await ada.quickly.command(here, "/recipe show ci-digest")).toShow("Weekly CI digest");
  expect(await readyz({ app })).toBe(503);
});

it("fails doctor, /readyz and the start on a read-only PostgreSQL, which can still be read", async () => {
  const url = new URL(await postgres());
  const way = await through(url.href);
  const workspace = await openWorkspace({ spawned: true, env: { DATABASE_URL: way.url } });
  await workspace.ada.saved();
  const readOnly = sql`alter database ${sql.id(url.pathname.slice(1))} set default_transaction_read_only = on`;
  await readOnly.execute(workspace.store().db);
  way.cut();
  way.mend();
  const { run } = await openTerminal(workspace.env);
  expect((await run("doctor")).stdout).toMatch(/FAIL +Database.*read-only/);
  expect(await readyz(workspace)).toBe(503);
  expect(workspace.logs.findLast((line) => line.includes("database not ready"))).toContain("read-only");
  expect((await run("serve")).stderr).toMatch(/^Cannot use PostgreSQL.*read-only.*\n$/);
  expect((await run("list")).stdout).toContain("ci-digest");
  expect((await run("backup", "all.jsonl")).code).toBe(0);
});

it("fails doctor on a read-only PostgreSQL that has no tables yet", async () => {
  const { run } = await openTerminal({
    DATABASE_URL: `${await postgres()}?options=-c default_transaction_read_only=on`,
  });
  expect((await run("doctor")).stdout).toMatch(/FAIL +Database.*read-only/);
});

it("lets a backup, a restore and an upgrade outlast the limits that turns have", async () => {
  const [source, target] = [
    await openStore({ databaseUrl: await postgres() }),
    await openStore({ databaseUrl: await postgres() }),
  ];
  onTestFinished(() => Promise.all([source.close(), target.close()]));
  const lines = readFileSync("test/store/format-1/backup.jsonl", "utf8").split("\n");
  async function* slowly() {
    yield* lines.slice(0, 3);
    await sleep(11_000);
    yield* lines.slice(3);
  }
  const results = await Promise.allSettled([
    backUp(source, (line) => sleep(line.includes("format") ? 11_000 : 0)),
    restore(target, slowly()),
    source.rebuild((tx) => sql`select pg_sleep(31)`.execute(tx)),
    source.write((tx) => sleep(11_000).then(() => sql`select 1`.execute(tx))),
  ]);
  expect(results.map(({ status }) => status)).toEqual(["fulfilled", "fulfilled", "fulfilled", "rejected"]);
});

it("makes no tables in a PostgreSQL database that it only reads", async () => {
  const databaseUrl = await postgres();
  const { run } = await openTerminal({ DATABASE_URL: databaseUrl });
  expect((await run("list")).stdout).toContain("video-explainer");
  expect(await withEngine({ databaseUrl }, (engine) => engine.version())).toBe(0);
});

describe("two replicas", () => {
  async function twoReplicas() {
    const workspace = await openWorkspace({ spawned: true, env: { DATABASE_URL: await postgres() } });
    const other = await startServer(workspace.env);
    onTestFinished(other.kill);
    const talkTo = (...servers) =>
      workspace.slack.deliverTo(...servers.map(({ port }) => `http://127.0.0.1:${port}/slack/events`));
    return { ...workspace, first: workspace.app(), other, talkTo };
  }

  it("share a thread and the catalog", async () => {
    const { ada, first, other, talkTo, model, settled } = await twoReplicas();
    talkTo(first, other);
    const thread = await ada.draft();
    model.respondWith((user) => cap(Number(/make it (\d+)/.exec(user)[1])));
    for (const usd of [6, 7, 8, 9]) await ada.quickly.say(here, `make it ${usd}`, { thread: thread.root });
    await settled();
    expect(thread.replies().map(({ text }) => /\$\d → \$\d/.exec(text)[0])).toEqual([
      "$5 → $6",
      "$6 → $7",
      "$7 → $8",
      "$8 → $9",
    ]);
    await thread.save();
    for (const replica of [first, other]) {
      talkTo(replica);
      expect(await ada.command("/recipe show ci-digest")).toShow("$9");
    }
  });

  it("take over from one that died before the database's clock was set back", async () => {
    const { ada, first, other, talkTo, model, slack, settled, store, env } = await twoReplicas();
    await other.stop();
    model.respondWith(() => gate().opened);
    await ada.quickly.command(here, "/draft digest");
    await slack.until(() => model.requests.length === 1);
    await first.kill();
    const ahead = sql`now() + interval '1 hour'`;
    await sql`update pgboss.job set start_after = ${ahead}, started_on = ${ahead}, heartbeat_on = ${ahead};
      update pgboss.queue set monitor_claim_on = ${ahead}, monitor_on = ${ahead}`.execute(store().db);
    model.replies(drafted());
    const heir = await startServer(env);
    onTestFinished(heir.kill);
    talkTo(heir);
    await settled(40_000);
    expect(ada.thread().card()).toShow("Weekly CI digest");
  });

  it("take over from a frozen one, which changes nothing when it wakes", async () => {
    const { ada, first, other, talkTo, model, slack, settled, rows, env } = await twoReplicas();
    await other.stop();
    const late = gate();
    model.respondWith(() => late.opened);
    await ada.quickly.command(here, "/draft digest");
    await slack.until(() => model.requests.length === 1);
    process.kill(first.pid, "SIGSTOP");
    model.replies(drafted());
    const heir = await startServer(env);
    onTestFinished(heir.kill);
    talkTo(heir);
    await settled(30_000);

    late.open({ source: "refused", explanation: "Too late." });
    process.kill(first.pid, "SIGCONT");
    await slack.until(async () => (await rows("reservations")).length === 0);
    // Long enough for the progress update that it had in hand.
    await sleep(1500);
    expect(await first.stop()).toBe(0);
    expect(ada.thread().card()).toShow("Weekly CI digest");
    expect(await rows("revisions")).toHaveLength(1);
  });
});
