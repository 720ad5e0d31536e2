import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { describe, expect, it, onTestFinished } from "vitest";
import { channels } from "../../dev/loopback/slack.ts";
import { startServer } from "../../dev/server.ts";
import { isInstalled } from "../../src/store/store.ts";
import { openTerminal } from "../support/cli.ts";
import { freshDatabase } from "../support/postgres.ts";
import { drafted, edited, gate, openWorkspace, set } from "../support/workspace.ts";

const here = channels.general;
const cap = (usd) => edited(set("budget.costUsd", usd));

async function postgres() {
  const url = await freshDatabase();
  if (!url) throw new Error("Set TEST_DATABASE_URL to a PostgreSQL server on this machine.");
  return url;
}

/** A way to the database that can be cut. */
async function through(url) {
  const target = new URL(url);
  const sockets = new Set();
  let cut = false;
  const server = createServer((near) => {
    if (cut) return near.destroy();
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
      expect((await fetch(`http://127.0.0.1:${workspace.app().port}/readyz`)).status).toBe(503);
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
    await expectNothingLost(workspace, limit(1), limit("unlimited"));
  });
});

it("lets people browse while PostgreSQL takes queries and never answers", async () => {
  const way = await through(await postgres());
  const { ada } = await openWorkspace({ spawned: true, env: { DATABASE_URL: way.url } });
  await ada.saved();
  expect(await ada.command("/recipe list")).toShow("ci-digest");
  way.freeze();
  expect(await ada.quickly.command(here, "/recipe show ci-digest")).toShow("Weekly CI digest");
});

it("makes no tables in a PostgreSQL database that it only reads", async () => {
  const databaseUrl = await postgres();
  const { run } = await openTerminal({ DATABASE_URL: databaseUrl });
  expect((await run("list")).stdout).toContain("video-explainer");
  expect(await isInstalled({ databaseUrl })).toBe(false);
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
