// The product's own parts, aimed at one channel of a real workspace, and the undoing of what they post there.

import { createHmac, randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startApp } from "../../src/app.ts";
import { loadEnvFile, modelsOf, readSettings } from "../../src/config.ts";
import { createThreads } from "../../src/drafts/threads.ts";
import { createLog } from "../../src/log.ts";
import { pin } from "../../src/runs/pin.ts";
import { prepare } from "../../src/runs/prepare.ts";
import { testRun } from "../../src/runs/test-run.ts";
import { openServices } from "../../src/services.ts";
import { sampleViews } from "../../src/slack/samples.ts";
import { openSlack } from "../../src/slack/slack.ts";
import { openStore } from "../../src/store/open.ts";
import { call, refusalOf } from "../../src/tools/slack/api.ts";
import { createDirectory } from "../../src/tools/slack/directory.ts";
import { createSlackReader } from "../../src/tools/slack/read-tools.ts";
import { openToolbox } from "../../src/tools/toolbox.ts";
import { takeClaim } from "../../src/work/claim.ts";
import { retryThroughOutage } from "../../src/work/retry.ts";

/** No other setting is taken over, so that the suite meets neither a real database nor a server's sockets. */
const TAKEN = /^(SLACK_(BOT_TOKEN|API_URL)|ANTHROPIC_(API_KEY|WORKSPACE_ID|BASE_URL)|GITHUB_(TOKEN|API_URL))$/;

const retry = (work) => retryThroughOutage(work, AbortSignal.timeout(60_000), () => {});
export const ask = (request) => retry(() => call(request()));

/** Deleting a message may take its file with it. */
const unlessGone = (error) => /^file_(deleted|not_found)$/.test(refusalOf(error) ?? "") || Promise.reject(error);

function required(env, name, pattern, what) {
  if (!pattern.test(env[name] ?? "")) throw new Error(`Set ${name} to ${what}. See docs/live-tests.md.`);
  return env[name];
}

/** The ids are not read from `.env`, so that nothing is posted unless this run asks for it. */
export function readTarget() {
  const channel = required(process.env, "RECIPEBOT_LIVE_CHANNEL", /^[CG]\w{8,}$/, "the id of a channel kept for tests");
  const person = required(process.env, "RECIPEBOT_LIVE_PERSON", /^[UW]\w{8,}$/, "your own member id");
  const env = Object.fromEntries(Object.entries(loadEnvFile({ ...process.env })).filter(([name]) => TAKEN.test(name)));
  required(env, "SLACK_BOT_TOKEN", /\S/, "the Bot User OAuth Token");
  required(env, "ANTHROPIC_API_KEY", /\S/, "a key that may spend a few cents");
  const repo = process.env.RECIPEBOT_LIVE_REPO;
  if (repo) {
    required(process.env, "RECIPEBOT_LIVE_REPO", /^[\w.-]+\/[\w.-]+$/, "a repository with a commit, as owner/name");
    required(env, "GITHUB_TOKEN", /\S/, "a token that may read that repository");
  }
  return { channel, person, repo, env };
}

/** `atEnd` is given what to undo, to be run last first. */
export async function openSession({ channel, person, env }, atEnd) {
  const dir = mkdtempSync(join(tmpdir(), "recipebot-live-"));
  atEnd(() => rmSync(dir, { recursive: true, force: true }));
  const github = { token: `$\{GITHUB_TOKEN}`, url: env.GITHUB_API_URL, users: "everyone" };
  const team = { drafting: { perRequestUsd: 0.5 }, runs: { defaultUsd: 0.5 }, connections: { github } };
  writeFileSync(join(dir, "team.yml"), JSON.stringify(team));
  const own = { SLACK_SIGNING_SECRET: randomUUID(), RECIPEBOT_CONFIG: join(dir, "team.yml"), PORT: "0" };
  const settingsFor = (name) => readSettings({ ...env, ...own, RECIPEBOT_DATA_DIR: join(dir, name) });
  const settings = settingsFor("parts");
  const log = createLog("warn");
  const slack = await openSlack(settings.slack, log);
  const { client, bot } = slack;
  const { channel: found } = await ask(() => client.conversations.info({ channel }));
  if (!found.is_member || found.is_ext_shared)
    throw new Error(`Invite Recipebot to ${channel}, which must not be shared with another organisation.`);

  /** A message and its replies, as Slack holds them. */
  const read = async (where, ts) => (await ask(() => client.conversations.replies({ channel: where, ts }))).messages;

  /** Goes by the store's own record, since a server with the same token may be posting too. */
  async function deletePosts({ db }) {
    const threads = await db.selectFrom("posts").selectAll().where("key", "like", "root:%").execute();
    for (const { channel, ts } of threads.filter((root) => root.ts)) {
      for (const message of (await read(channel, ts)).filter(({ user }) => user === bot.userId).reverse()) {
        await ask(() => client.chat.delete({ channel, ts: message.ts }));
        for (const { id } of message.files ?? []) await ask(() => client.files.delete({ file: id })).catch(unlessGone);
      }
    }
  }

  const services = openServices(settings);
  atEnd(services.close);
  const store = await services.store();
  atEnd(() => deletePosts(store));
  const views = Object.fromEntries(await sampleViews(services.team, await services.patterns(), settings.commands));

  // Delivery works for a turn, so there is one that no worker takes.
  const turn = { key: "live", by: { id: person }, from: {}, request: { kind: "discard" } };
  const threadId = await new Promise((wake, reject) => createThreads(store, { wake }).start(turn).catch(reject));
  const claim = await takeClaim(store, { table: "threads", id: threadId }, retry);

  /** Starts the server, and sends it `/draft` as Slack would. Resolves to the server's store. */
  async function draft(text) {
    const served = settingsFor("server");
    const its = await openStore(served);
    atEnd(() => deletePosts(its).finally(its.close));
    const app = await startApp(served, log);
    atEnd(() => app.stop(0));
    const from = { team_id: bot.teamId, channel_id: channel, user_id: person, trigger_id: randomUUID() };
    const body = String(new URLSearchParams({ command: "/draft", text, ...from }));
    const now = String(Math.floor(Date.now() / 1000));
    const headers = {
      "content-type": "application/x-www-form-urlencoded",
      "x-slack-request-timestamp": now,
      "x-slack-signature": `v0=${createHmac("sha256", own.SLACK_SIGNING_SECRET).update(`v0:${now}:${body}`).digest("hex")}`,
    };
    const ack = await fetch(`http://127.0.0.1:${app.port}/slack/events`, { method: "POST", headers, body });
    const objection = await ack.text();
    if (!ack.ok || objection) throw new Error(`/draft was not taken (HTTP ${ack.status}): ${objection}`);
    return its;
  }

  const toolbox = openToolbox(settings, createSlackReader(slack));
  atEnd(toolbox.close);

  /** A test run, and the bodies of its calls to the model. The effort is high, so that the model thinks. */
  async function tryOut(recipe) {
    const directory = createDirectory(client, async () => true);
    const environment = { ...services, toolbox, directory, hasKey: true };
    const { setup, obstacles } = await prepare(environment, pin(services.catalog, recipe), {}, {});
    if (obstacles.length > 0) throw new Error(`It cannot run: ${JSON.stringify(obstacles)}`);
    const sent = [];
    function noting(url, init) {
      if (String(url).endsWith("/v1/messages")) sent.push(JSON.parse(init.body));
      return settings.network.fetch(url, init);
    }
    const models = { ...modelsOf(settings), effort: "high", network: { ...settings.network, fetch: noting } };
    return { sent, ...(await testRun({ ...environment, store, models }, setup)) };
  }

  return { slack, services, views, claim, read, draft, toolbox, tryOut };
}
