import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stringify } from "yaml";
import { readSettings } from "../../src/config.ts";
import { openStore } from "../../src/store/open.ts";
import { API_KEY } from "../loopback/model.ts";
import { APP_TOKEN, BOT_TOKEN, createFakeSlack } from "../loopback/slack.ts";
import { createCrowd } from "./crowd.ts";
import { type Evidence, readThreads } from "./evidence.ts";
import { upsetSlack } from "./faults.ts";
import { createFleet } from "./fleet.ts";
import { diceFor, type Plan, waitFor } from "./plan.ts";

/** Long enough for a progress update that was still queued to land on a finished card. */
const QUIET_MS = 5000;

/** One run, on PostgreSQL if there is a `databaseUrl`. Its files and the servers' log go into `dir`. */
export async function run(plan: Plan, replicas: number, dir: string, databaseUrl?: string): Promise<Evidence> {
  const caps = { perRequestUsd: 0.5, perPersonDayUsd: Math.max(1, plan.turns / 200), perWorkspaceDayUsd: 100 };
  writeFileSync(join(dir, "recipebot.yml"), stringify({ drafting: caps }));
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
  const store = await openStore(readSettings(env));
  const { db } = store;
  const fleet = createFleet(plan, env, db, (line) => appendFileSync(join(dir, "servers.log"), `${line}\n`));
  const crowd = createCrowd(slack, plan);

  /** Spread evenly over the finished turns, however fast the machine is. */
  async function kill(): Promise<void> {
    const dice = diceFor(plan, "kills");
    const finished = async () => crowd.asked.length - (await fleet.unfinished()).length;
    for (let count = 1; count <= plan.kills && Date.now() < plan.deadline; count++) {
      await waitFor(async () => (await finished()) >= (count * plan.turns) / (plan.kills + 1), plan.deadline);
      await dice.pause(300);
      await fleet.killAndRestart(count % replicas);
    }
  }

  try {
    for (let replica = 0; replica < replicas; replica++) await fleet.start(replica);
    const slackFaults = upsetSlack(slack, plan);
    await Promise.all([crowd.work(), kill()]);
    await waitFor(async () => (await fleet.unfinished()).length === 0, plan.deadline);
    await Promise.all([fleet.watched(), sleep(QUIET_MS)]);
    return {
      ...fleet,
      ...crowd,
      plan,
      caps,
      slackCalls: slack.calls.length,
      slackFaults: slackFaults.length,
      threads: await readThreads(db, crowd),
      versions: await db.selectFrom("versions").selectAll().execute(),
      ledger: await db.selectFrom("spend").selectAll().execute(),
    };
  } finally {
    await fleet.close();
    await Promise.all([slack.close(), store.close()]);
  }
}
