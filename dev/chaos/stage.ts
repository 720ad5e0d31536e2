// What every trial has: a Slack, a store, and the real processes.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { readSettings } from "../../src/config.ts";
import { openStore } from "../../src/store/open.ts";
import { API_KEY, type FakeModel } from "../loopback/model.ts";
import { APP_TOKEN, BOT_TOKEN, createFakeSlack } from "../loopback/slack.ts";
import { type Server, startServer } from "../server.ts";

const MOST_STARTS = 5;

/** Each process has a model of its own, which shows who made a call. */
function createProcesses(env: Record<string, string | undefined>, log: (line: string) => void) {
  const running = new Map<number, { server: Server; model: FakeModel }>();
  const models: FakeModel[] = [];
  const crashes: string[] = [];

  /** A server exits if Slack fails it at start-up. It is started again, as a supervisor would do. */
  async function start(replica: number, createModel: () => FakeModel, attempt = 1): Promise<void> {
    const model = createModel();
    models.push(model);
    try {
      const server = await startServer({ ...env, ANTHROPIC_BASE_URL: await model.listen() }, log);
      running.set(replica, { server, model });
    } catch (error) {
      if (attempt === MOST_STARTS) throw error;
      await start(replica, createModel, attempt + 1);
    }
  }

  /** Resolves to the model that it had. */
  async function kill(replica: number): Promise<FakeModel> {
    const victim = running.get(replica);
    if (!victim) throw new Error(`Replica ${replica} is not running.`);
    running.delete(replica);
    const code = await victim.server.kill();
    if (code !== null) crashes.push(`Process ${victim.server.pid} had exited by itself, with ${code}`);
    return victim.model;
  }

  return { models, crashes, start, kill, killAll: () => Promise.all([...running.keys()].map(kill)) };
}

export type Stage = Awaited<ReturnType<typeof openStage>>;

/** On PostgreSQL if there is a `databaseUrl`. Its files and the servers' log go into `dir`. */
export async function openStage(replicas: number, dir: string, databaseUrl?: string) {
  const slack = createFakeSlack({ retryMs: [0, 3000, 15_000] });
  const env = {
    SLACK_BOT_TOKEN: BOT_TOKEN,
    SLACK_APP_TOKEN: APP_TOKEN,
    SLACK_API_URL: await slack.listen(),
    ANTHROPIC_API_KEY: API_KEY,
    DATABASE_URL: databaseUrl,
    RECIPEBOT_DATA_DIR: dir,
    RECIPEBOT_CONFIG: join(dir, "recipebot.yml"),
    PORT: "0",
  };
  const writeTeamFile = (team: object) => writeFileSync(env.RECIPEBOT_CONFIG, stringify(team));
  writeTeamFile({});
  const store = await openStore(readSettings(env));
  const processes = createProcesses(env, (line) => appendFileSync(join(dir, "servers.log"), `${line}\n`));
  async function close(): Promise<void> {
    await processes.killAll();
    await Promise.all([slack, store, ...processes.models].map((one) => one.close()));
  }
  return { replicas, slack, env, store, db: store.db, processes, writeTeamFile, close };
}
