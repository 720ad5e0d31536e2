import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { parse as parseEnv } from "dotenv";
import * as z from "zod";
import { readText } from "./catalog/text-file.ts";
import { Fault, messageOf } from "./fault.ts";
import { type Network, networkOf } from "./network.ts";
import { bundled } from "./package.ts";
import { DEFAULT_TEAM_FILE, readTeamFile, type TeamFile } from "./team-file.ts";
import type { SlackSettings } from "./tools/slack/api.ts";

export type Env = Record<string, string | undefined>;

export interface Settings extends TeamFile {
  slack?: SlackSettings;
  network: Network;
  /** For the `${NAME}`s of connections. */
  env: Env;
  host: string;
  port: number;
  apiKey?: string;
  workspaceId?: string;
  baseUrl?: string;
  databaseUrl?: string;
  sqliteFile: string;
  recipesDir: string;
  mcpToken?: string;
  logLevel: string;
}

export type ServerSettings = Settings & { slack: SlackSettings };

const webAddress = z.url({ protocol: /^https?$/, error: "must be an http or https address" });
const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

const everywhere = z.object({
  ANTHROPIC_API_KEY: z.string().optional(),
  ANTHROPIC_WORKSPACE_ID: z.string().optional(),
  ANTHROPIC_BASE_URL: webAddress.optional(),
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, "must start with postgres://; unset it to use SQLite")
    .optional(),
  RECIPEBOT_DATA_DIR: z.string().default("data"),
  RECIPEBOT_RECIPES_DIR: z.string().refine(isFolder, "must be a folder of playbook folders, and is not one").optional(),
});

const forServing = z.object({
  SLACK_BOT_TOKEN: z
    .string()
    .startsWith("xoxb-", "must be the Bot User OAuth Token, which starts with xoxb-")
    .optional(),
  SLACK_APP_TOKEN: z.string().startsWith("xapp-", "must be an app-level token, which starts with xapp-").optional(),
  SLACK_SIGNING_SECRET: z.string().optional(),
  SLACK_API_URL: webAddress.optional(),
  HOST: z.string().default("127.0.0.1"),
  PORT: z.coerce
    .number({ error: "must be a port number" })
    .refine((port) => Number.isInteger(port) && port >= 0 && port < 65536, "must be a port number")
    .default(3000),
  RECIPEBOT_MCP_TOKEN: z.string().optional(),
  LOG_LEVEL: z
    .enum(["debug", "info", "warn", "error", "silent"], "must be debug, info, warn, error or silent")
    .default("info"),
});

/** A name alone is not one: Docker takes that to mean "pass it on". */
const OWN_SETTING =
  /^(?:[^\S\r\n]|[\u200b-\u200f\u2060]|export |set |\$env:)*((?:RECIPEBOT|SLACK|ANTHROPIC)_\w+|DATABASE_URL)[^\w\r\n.-].*\S/gm;

/** Adds `.env` to the environment. What is already set wins. */
export function loadEnvFile(env: Env = process.env): Env {
  if (!existsSync(".env")) return env;
  const text = readText(".env");
  const values = parseEnv(text);
  // dotenv skips a line that it cannot read, and a skipped RECIPEBOT_CONFIG would mean no approvers.
  for (const [line, name = ""] of text.matchAll(OWN_SETTING)) {
    if (values[name] || env[name] || parseEnv(line)[name]?.trim() === "") continue;
    throw new Fault(
      "SETTINGS_INVALID",
      `.env names ${name} on a line that sets nothing. Write ${name}=value once, and close any quote above it.`,
    );
  }
  for (const [name, value] of Object.entries(values)) env[name] ||= value;
  return env;
}

function missingForSlack(env: Env): string[] {
  const faults = [
    env.SLACK_BOT_TOKEN ? [] : "Set SLACK_BOT_TOKEN to the Bot User OAuth Token of an app made from manifest.yml.",
    env.SLACK_APP_TOKEN || env.SLACK_SIGNING_SECRET
      ? []
      : "Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP.",
  ].flat();
  return faults.length > 0
    ? [...faults, "Settings can go in .env. To try Recipebot with no Slack workspace, run `npm run playground`."]
    : [];
}

function read(given: Env, serving: boolean): Settings {
  const env = Object.fromEntries(
    Object.entries(given).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : [])),
  );
  const common = everywhere.safeParse(env);
  const server = forServing.safeParse(serving ? env : {});
  const issues = [...(common.error?.issues ?? []), ...(server.error?.issues ?? [])];
  const faults = issues.map(({ path, message }) => `${path.join(".")} ${message}.`);

  let teamFile = DEFAULT_TEAM_FILE;
  try {
    const path = env.RECIPEBOT_CONFIG ?? ["recipebot.yml", "recipebot.yaml"].find(existsSync);
    if (path) teamFile = readTeamFile(path);
  } catch (error) {
    faults.push(messageOf(error));
  }
  if (serving) faults.push(...missingForSlack(env));
  if (faults.length > 0 || !common.success || !server.success) throw new Fault("SETTINGS_INVALID", faults.join("\n"));

  const values = { ...common.data, ...server.data };
  const { SLACK_BOT_TOKEN: botToken, SLACK_APP_TOKEN: appToken, SLACK_SIGNING_SECRET: signingSecret } = values;
  const network = networkOf(env);
  return {
    ...teamFile,
    network,
    env,
    slack: botToken ? { botToken, appToken, signingSecret, apiUrl: values.SLACK_API_URL, network } : undefined,
    host: values.HOST,
    port: values.PORT,
    apiKey: values.ANTHROPIC_API_KEY,
    workspaceId: values.ANTHROPIC_WORKSPACE_ID,
    baseUrl: values.ANTHROPIC_BASE_URL,
    databaseUrl: values.DATABASE_URL,
    sqliteFile: resolve(values.RECIPEBOT_DATA_DIR, "recipebot.db"),
    recipesDir: recipesDirOf(values.RECIPEBOT_RECIPES_DIR),
    mcpToken: values.RECIPEBOT_MCP_TOKEN,
    logLevel: values.LOG_LEVEL,
  };
}

export const recipesDirOf = (setting?: string): string =>
  resolve(setting || (isFolder("recipes") ? "recipes" : bundled("recipes")));

/** The settings for everything but the server. All faults come together in one `Fault`. */
export const readLocalSettings = (env: Env): Settings => read(env, false);

/** The server's settings, which must say how to reach Slack. */
export function readSettings(env: Env): ServerSettings {
  const { slack, ...settings } = read(env, true);
  if (!slack) throw new Fault("SETTINGS_INVALID", missingForSlack({}).join("\n"));
  return { ...settings, slack };
}

export const modelsOf = ({ apiKey, workspaceId, baseUrl, network, model, effort, prices }: Settings) => ({
  apiKey,
  workspaceId,
  baseUrl,
  network,
  model,
  effort,
  prices,
});
