import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InvalidArgumentError, Option, program } from "commander";
import pg from "pg";
import { createDatabase } from "../server.ts";
import { report } from "./report.ts";
import { run } from "./run.ts";

const whole = (least: number) => (typed: string) => {
  if (/^\d+$/.test(typed) && Number(typed) >= least) return Number(typed);
  throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
};

const { replicas, minutes, only, faults, ...sizes } = program
  .name("npm run chaos --")
  .description("Kills real servers while Slack and the model misbehave, then checks that nothing was lost or doubled.")
  .option("--seed <n>", "fixes what people do and which faults come, but not the timing", whole(0), 1)
  .option("--turns <n>", "requests to have acknowledged", whole(1), 1000)
  .option("--threads <n>", "threads to spread them over", whole(1), 100)
  .option("--kills <n>", "times to kill -9 a server and start it again", whole(0), 20)
  .option("--faults <percent>", "of the calls to each service", whole(0), 5)
  .option("--replicas <n>", "servers on PostgreSQL", whole(1), 3)
  .option("--minutes <n>", "the time limit of each half", whole(1), 10)
  .addOption(new Option("--only <half>", "run one half").choices(["postgres", "sqlite"]))
  .addHelpText("after", "\nThe PostgreSQL half makes and drops a database on the server at TEST_DATABASE_URL.")
  .showHelpAfterError()
  .parse()
  .opts<
    Record<"seed" | "turns" | "threads" | "kills" | "faults" | "replicas" | "minutes", number> & { only?: string }
  >();

const adminUrl = process.env.TEST_DATABASE_URL;
if (sizes.threads > sizes.turns) program.error("Each thread needs a turn: raise --turns, or lower --threads.");
if (only === "postgres" && !adminUrl) program.error("--only postgres needs TEST_DATABASE_URL.");

async function half(title: string, processes: number, databaseUrl?: string): Promise<void> {
  console.log(`${title}, seed ${sizes.seed}`);
  const [began, dir] = [Date.now(), mkdtempSync(join(tmpdir(), "recipebot-chaos-"))];
  const plan = { ...sizes, faults: faults / 100, deadline: began + minutes * 60_000 };
  const { text, passed } = report(await run(plan, processes, dir, databaseUrl));
  const seconds = Math.round((Date.now() - began) / 1000);
  console.log(`${text}\n  ${passed ? "Passed" : "Failed"} in ${seconds} s.${passed ? "" : ` The log is in ${dir}.`}`);
  if (passed) rmSync(dir, { recursive: true });
  else process.exitCode = 1;
}

async function onPostgres(url: string): Promise<void> {
  const name = `recipebot_chaos_${process.pid}_${Date.now()}`;
  const databaseUrl = await createDatabase(url, name);
  try {
    await half(`PostgreSQL, ${replicas} replicas`, replicas, databaseUrl);
  } finally {
    const admin = new pg.Client(url);
    await admin.connect();
    await admin.query(`drop database ${name} with (force)`).finally(() => admin.end());
  }
}

if (only !== "sqlite") {
  if (adminUrl) await onPostgres(adminUrl);
  else console.log("TEST_DATABASE_URL is not set, so only the SQLite half runs.");
}
if (only !== "postgres") await half("SQLite, one process", 1);
