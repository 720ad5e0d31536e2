// The built program, or a baseline, in a loopback workspace.
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { API_KEY, createFakeModel } from "../loopback/model.ts";
import { BOT_TOKEN, createFakeSlack, SIGNING_SECRET } from "../loopback/slack.ts";
import { PROGRAM, startServer } from "../server.ts";
import type { Playbooks } from "./catalogs.ts";
import { connect } from "./load.ts";
import { atEnd, scratch } from "./setup.ts";

export const MCP_TOKEN = "bench-token-of-a-respectable-length";

/** Where each server leaves a CPU profile, which it can do only if it is stopped gently. */
const { PROFILE_DIR } = process.env;
const PROFILING = PROFILE_DIR ? ["--cpu-prof", `--cpu-prof-dir=${resolve(PROFILE_DIR)}`] : [];

interface Options {
  /** Node's arguments. The default is `recipebot serve`. */
  args?: string[];
  env?: Record<string, string>;
  /** More of the team file. */
  team?: object;
  onLog?(line: string): void;
}

export type App = Awaited<ReturnType<typeof start>>;

export async function start({ dir, names }: Playbooks, options: Options = {}) {
  const { args = [PROGRAM, "serve"], env: more, team, onLog } = options;
  const home = scratch();
  // A slow acknowledgement is a figure to report, not a failure.
  const slack = createFakeSlack({ ackMs: 30_000 });
  const model = createFakeModel();
  atEnd(() => Promise.all([slack.close(), model.close()]));
  const drafting = { perPersonDayUsd: 1000, perWorkspaceDayUsd: 1000 };
  writeFileSync(join(home, "recipebot.yml"), JSON.stringify({ drafting, ...team }));
  const env = {
    SLACK_BOT_TOKEN: BOT_TOKEN,
    SLACK_SIGNING_SECRET: SIGNING_SECRET,
    SLACK_API_URL: await slack.listen(),
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: await model.listen(),
    RECIPEBOT_RECIPES_DIR: dir,
    RECIPEBOT_DATA_DIR: home,
    RECIPEBOT_CONFIG: join(home, "recipebot.yml"),
    PORT: "0",
    ...more,
  };
  const spawnedAt = performance.now();
  const server = await startServer(env, onLog, [...PROFILING, ...args]);
  atEnd(PROFILE_DIR ? server.stop : server.kill);
  slack.deliverTo(`http://127.0.0.1:${server.port}/slack/events`);
  return { ...server, ...connect(server.port), slack, model, env, names, spawnedAt };
}

/** From the spawn to the answer to a first search, which must hold `expected`. */
export async function timeToReady(catalog: Playbooks, args?: string[], expected = "Best matches"): Promise<number> {
  const server = await start(catalog, { args });
  await server.ask("search review code", expected);
  const took = performance.now() - server.spawnedAt;
  await server.kill();
  return took;
}
