import * as z from "zod";
import { startApp } from "../../src/app.ts";
import { loadEnvFile, readLocalSettings, readSettings } from "../../src/config.ts";
import { Fault } from "../../src/fault.ts";
import { APP_TOKEN, BOT_TOKEN, createFakeSlack } from "../loopback/slack.ts";
import { keepIn } from "./keep.ts";
import { servePage } from "./server.ts";

const DATA_DIR = ".playground";

// Only these reach the app, so the playground can touch neither a real workspace nor real data.
const PASSED_ON = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_WORKSPACE_ID",
  "ANTHROPIC_BASE_URL",
  "HTTPS_PROXY",
  "https_proxy",
  "NO_PROXY",
  "no_proxy",
  "RECIPEBOT_RECIPES_DIR",
  "RECIPEBOT_CONFIG",
];

try {
  loadEnvFile();
  const port = z.coerce
    .number()
    .int()
    .min(0)
    .max(65_535)
    .safeParse(process.env.PORT || 3000).data;
  if (port === undefined) throw new Fault("SETTINGS_INVALID", "PORT must be a number from 0 to 65535.");
  const env = Object.fromEntries(PASSED_ON.map((name) => [name, process.env[name]]));
  const { recipe, draft } = readLocalSettings(env).commands;
  const commands = [
    { command: recipe, should_escape: false },
    { command: draft, should_escape: true },
  ];
  const slack = createFakeSlack({ manifest: { commands } });
  keepIn(`${DATA_DIR}/slack.json`, slack);
  const settings = readSettings({
    ...env,
    SLACK_API_URL: await slack.listen(),
    SLACK_BOT_TOKEN: BOT_TOKEN,
    SLACK_APP_TOKEN: APP_TOKEN,
    RECIPEBOT_DATA_DIR: DATA_DIR,
    PORT: "0",
    LOG_LEVEL: "warn",
  });
  const app = await startApp(settings);
  const url = await servePage(slack, port);
  console.log(`The Recipebot playground is at ${url}`);
  console.log(
    process.env.ANTHROPIC_API_KEY
      ? "ANTHROPIC_API_KEY is set, so drafts are real and cost money."
      : `Without ANTHROPIC_API_KEY, drafts start from a pattern: try ${draft}.`,
  );
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => app.stop().finally(() => process.exit()));
} catch (error) {
  console.error(error instanceof Fault ? error.message : error);
  process.exit(1);
}
