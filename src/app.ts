// The server: the one place where Slack, the worker, the store and MCP are joined.

import { setMaxListeners } from "node:events";
import type { RequestListener } from "node:http";
import type { Logger } from "pino";
import type { ServerSettings } from "./config.ts";
import { modelsOf } from "./config.ts";
import { createPlaybookRefiner } from "./drafter/playbook-refiner.ts";
import { createThreads } from "./drafts/threads.ts";
import { createDraftWorker } from "./drafts/worker.ts";
import { listen, readiness } from "./http.ts";
import { createLog } from "./log.ts";
import { openRunning } from "./runs/running.ts";
import { openServices } from "./services.ts";
import { createDraftDelivery } from "./slack/drafts/delivery/deliver.ts";
import { listenForFeatures } from "./slack/features.ts";
import { connect } from "./slack/requests/bolt.ts";
import { createMessenger } from "./slack/runs/messenger.ts";
import { createProgressUpdates } from "./slack/send/progress.ts";
import { openSlack } from "./slack/slack.ts";
import { storeProbe } from "./store/health.ts";
import { endLeases } from "./store/ledger.ts";
import { lockForServer, openStore } from "./store/open.ts";
import { unfinishedThreads } from "./store/turns.ts";
import { createDirectory } from "./tools/slack/directory.ts";
import { createSlackReader } from "./tools/slack/read-tools.ts";
import { openToolbox } from "./tools/toolbox.ts";
import { localQueues } from "./work/local-queue.ts";

const THREADS_AT_ONCE = 200;
/** How long turns in progress get to finish at a stop, before they are handed back. */
const GRACE_MS = 12_000;

export interface RunningApp {
  port: number;
  stop(graceMs?: number): Promise<void>;
}

export async function startApp(
  settings: ServerSettings,
  log: Logger = createLog(settings.logLevel),
): Promise<RunningApp> {
  const cleanUps: (() => unknown)[] = [];
  async function cleanUp(): Promise<void> {
    for (const step of cleanUps.splice(0).reverse()) await step();
  }
  try {
    return await start(settings, log, (step) => cleanUps.push(step), cleanUp);
  } catch (error) {
    await cleanUp();
    throw error;
  }
}

async function start(
  settings: ServerSettings,
  log: Logger,
  atStop: (step: () => unknown) => void,
  cleanUp: () => Promise<void>,
): Promise<RunningApp> {
  const { databaseUrl, mcpToken, commands, caps } = settings;
  // The lock comes first, so that the store is never upgraded under another server.
  atStop(await lockForServer(settings, "Stop it, or set DATABASE_URL to run several on PostgreSQL."));
  const store = await openStore(settings);
  const services = openServices(settings, { watch: true, opened: store });
  atStop(services.close);
  // This is the only server on SQLite, so resumed turns need not wait for money that the last one held when it died.
  if (!databaseUrl) await store.write(endLeases);
  const { db } = store;
  const { team, catalog, approvers } = services;
  const [patterns, drafter] = [await services.patterns(), await services.drafter()];
  await catalog.sync();
  const slack = await openSlack(settings.slack, log);
  const reader = createSlackReader(slack);
  const toolbox = openToolbox(settings, reader);
  atStop(toolbox.close);

  const routes = new Map<string, RequestListener | undefined>();
  const server = await listen(routes, settings.host, settings.port);
  atStop(server.close);

  const queues = databaseUrl
    ? await (await import("./work/shared-queue.ts")).sharedQueues(databaseUrl, db, log)
    : localQueues(log);
  atStop(queues.close);
  const findUnfinished = (ageMs: number) => unfinishedThreads(db, ageMs);
  const queue = await queues.open({ name: "threads", mostAtOnce: THREADS_AT_ONCE, findUnfinished });
  const running = await openRunning(store, queues, log);
  const [stopping, stopped] = [new AbortController(), new AbortController()];
  const signals = { stopping: stopping.signal, stopped: stopped.signal };
  setMaxListeners(0, stopping.signal, stopped.signal);
  let graceMs = GRACE_MS;
  atStop(async () => {
    stopping.abort();
    const handBack = setTimeout(() => stopped.abort(), graceMs);
    await Promise.all([queue.stop(), running.stop()]);
    clearTimeout(handBack);
  });

  const threads = createThreads(store, queue);
  const listening = { slack, db, team, catalog, threads, commands, patterns, approvers };
  const directory = createDirectory(slack.client, async (id) => Boolean(await slack.people.member(id)));
  const environment = { team, toolbox, directory, hasKey: Boolean(settings.apiKey) };
  const forRuns = {
    ...environment,
    slack,
    db,
    catalog,
    threads,
    commands,
    approvers,
    controls: running.controls,
    hear: (payload: unknown) => running.hearSlack(reader, payload),
  };
  const bolt = await connect(settings.slack, slack, (app) => listenForFeatures(app, listening, forRuns, caps));
  atStop(bolt.close);
  const updates = createProgressUpdates(store);
  running.start(
    { ...environment, store, models: modelsOf(settings) },
    createMessenger({ slack, store, threads, updates, approvers }),
    signals,
  );
  const delivery = createDraftDelivery({ slack, team, catalog, commands, toolbox }, db, threads, updates);
  const refiner = createPlaybookRefiner(modelsOf(settings), caps.perRequestUsd);
  queue.start(
    createDraftWorker({ store, team, catalog, drafter, refiner, caps, patterns, approvers }, delivery, log, signals),
  );

  const database = storeProbe(store, (err) => log.error({ err }, "database not ready"));
  routes
    .set("/slack/events", bolt.requestListener)
    .set("/healthz", readiness({}))
    .set("/readyz", readiness({ database, slack: bolt.isConnected }))
    .set("/mcp", mcpToken ? (await import("./mcp/http.ts")).mcpOverHttp(services, mcpToken, log) : undefined);

  const facts = {
    recipes: catalog.list().length,
    problems: catalog.problems().length,
    drafting: Boolean(settings.apiKey),
  };
  log.info({ port: server.port, mode: bolt.requestListener ? "http" : "socket", ...facts }, "ready");
  return {
    port: server.port,
    stop(within = GRACE_MS) {
      graceMs = within;
      return cleanUp();
    },
  };
}
