// Tries everything that the server depends on, against the real services, and changes nothing.
import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { type Env, readLocalSettings, readSettings, type Settings } from "./config.ts";
import { checkModel } from "./drafter/client.ts";
import { messageOf } from "./fault.ts";
import { openServices, type Services } from "./services.ts";
import { slackChecks } from "./slack/checkup.ts";

/** Resolves to what it found, or throws what to fix. */
type Check = [subject: string, run: () => Promise<string> | string];

function isWritableFolder(path: string): boolean {
  try {
    accessSync(`${path}/`, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function localChecks(settings: Settings, services: Services): Check[] {
  async function database(): Promise<string> {
    if (!(await services.hasStore())) {
      if (settings.databaseUrl) return "PostgreSQL answers. Its tables will be made at the first start.";
      let folder = dirname(settings.sqliteFile);
      while (!existsSync(folder)) folder = dirname(folder);
      if (!isWritableFolder(folder))
        throw new Error(`${folder} is not a folder that this user can write to. Set RECIPEBOT_DATA_DIR.`);
      return `${settings.sqliteFile} will be made at the first start.`;
    }
    await services.catalog.sync();
    return `${settings.databaseUrl ? "PostgreSQL" : settings.sqliteFile} opens, and is of this release's format.`;
  }
  async function model(): Promise<string> {
    await checkModel(settings);
    return `The key can use ${settings.model}.`;
  }
  function playbooks(): string {
    const problems = services.catalog.problems();
    if (problems.length > 0) throw new Error(problems.map(({ folder, message }) => `${folder}: ${message}`).join("\n"));
    return `${services.catalog.list().length} in the catalog, with the folders of ${settings.recipesDir}.`;
  }
  return [
    ["Database", database],
    ["Playbooks", playbooks],
    ["Patterns", async () => `${(await services.workshop()).patterns.length} load.`],
    ["Model", model],
  ];
}

async function run([subject, check]: Check) {
  try {
    return { subject, ok: true, text: await check() };
  } catch (error) {
    return { subject, ok: false, text: messageOf(error) };
  }
}

/** All but Slack can still be tried when only its settings are wrong. */
function usableSettings(env: Env): Settings | undefined {
  for (const read of [readSettings, readLocalSettings]) {
    try {
      return read(env);
    } catch {}
  }
  return undefined;
}

export async function* examine(env: Env) {
  yield run(["Settings", () => `Complete, for ${readSettings(env).slack.appToken ? "Socket Mode" : "HTTP"}.`]);
  const settings = usableSettings(env);
  if (!settings) return;
  const services = openServices(settings);
  const slack = settings.slack ? slackChecks(settings.slack, settings, services.workshop) : [];
  for (const check of [...localChecks(settings, services), ...slack]) yield run(check);
  await services.close();
}
