import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InvalidArgumentError, Option, program } from "commander";
import pg from "pg";
import { createDatabase } from "../server.ts";
import { tryDrafts } from "./drafts/trial.ts";
import type { Plan } from "./plan.ts";
import { tryRuns } from "./runs/trial.ts";
import { openStage } from "./stage.ts";

const whole = (least: number) => (typed: string) => {
  if (/^\d+$/.test(typed) && Number(typed) >= least) return Number(typed);
  throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
};

const { replicas, minutes, only, part, together, faults, ...sizes } = program
  .name("npm run chaos --")
  .description("Kills real servers while Slack and the model misbehave, then checks that nothing was lost or doubled.")
  .option("--seed <n>", "fixes what people do and which faults come, but not the timing", whole(0), 1)
  .option("--turns <n>", "requests to have acknowledged", whole(1), 1000)
  .option("--threads <n>", "threads to spread them over", whole(1), 100)
  .option("--due-times <n>", "due times of recipes that are on, at least", whole(1), 1000)
  .option("--approvals <n>", "approvals among their runs, at least", whole(0), 200)
  .option("--rounds <n>", "minutes to spread the due times over", whole(1), 5)
  .option("--kills <n>", "times to kill -9 a server and start it again", whole(0), 20)
  .option("--faults <percent>", "of the calls to each service", whole(0), 5)
  .option("--replicas <n>", "servers on PostgreSQL", whole(1), 3)
  .option("--minutes <n>", "the time limit of each part on each database", whole(1), 10)
  .addOption(new Option("--only <database>", "try one database").choices(["postgres", "sqlite"]))
  .addOption(new Option("--part <name>", "try one part").choices(["drafts", "runs"]))
  .option("--together", "try both databases at the same time")
  .addHelpText("after", "\nIt makes and drops databases on the server at TEST_DATABASE_URL.")
  .showHelpAfterError()
  .parse()
  .opts<
    Omit<Plan, "deadline"> & {
      replicas: number;
      minutes: number;
      only?: string;
      part?: "drafts" | "runs";
      together?: true;
    }
  >();

const adminUrl = process.env.TEST_DATABASE_URL;
if (sizes.threads > sizes.turns) program.error("Each thread needs a turn: raise --turns, or lower --threads.");
if (sizes.rounds + 2 > Math.min(minutes, 60))
  program.error("--rounds must be at least 2 below --minutes, and below 59.");
if (only === "postgres" && !adminUrl) program.error("--only postgres needs TEST_DATABASE_URL.");

const TRIALS = { drafts: tryDrafts, runs: tryRuns };

async function trial(name: keyof typeof TRIALS, databaseUrl?: string): Promise<void> {
  const [began, dir] = [Date.now(), mkdtempSync(join(tmpdir(), "recipebot-chaos-"))];
  const plan = { ...sizes, faults: faults / 100, deadline: began + minutes * 60_000 };
  const stage = await openStage(databaseUrl ? replicas : 1, dir, databaseUrl);
  const { text, passed } = await TRIALS[name](plan, stage).finally(stage.close);
  const seconds = Math.round((Date.now() - began) / 1000);
  console.log(
    `${databaseUrl ? `PostgreSQL, ${replicas} replicas` : "SQLite, one process"}: ${name}, seed ${sizes.seed}`,
  );
  console.log(`${text}\n  ${passed ? "Passed" : "Failed"} in ${seconds} s.${passed ? "" : ` The log is in ${dir}.`}`);
  if (passed) rmSync(dir, { recursive: true });
  else process.exitCode = 1;
}

async function onPostgres(name: keyof typeof TRIALS): Promise<void> {
  if (!adminUrl || only === "sqlite") return;
  const database = `recipebot_chaos_${process.pid}_${Date.now()}`;
  const databaseUrl = await createDatabase(adminUrl, database);
  try {
    await trial(name, databaseUrl);
  } finally {
    const admin = new pg.Client(adminUrl);
    await admin.connect();
    await admin.query(`drop database ${database} with (force)`).finally(() => admin.end());
  }
}

const onSqlite = async (name: keyof typeof TRIALS) => only === "postgres" || trial(name);

if (!adminUrl && !only) console.log("TEST_DATABASE_URL is not set, so only SQLite is tried.");
for (const name of part ? [part] : (["drafts", "runs"] as const)) {
  if (together) await Promise.all([onPostgres(name), onSqlite(name)]);
  else await onPostgres(name).then(() => onSqlite(name));
}
