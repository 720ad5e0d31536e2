// Tries everything that the server depends on, against the real services, and changes nothing.

import { type Env, readLocalSettings, readSettings, type Settings } from "./config.ts";
import { messageOf } from "./fault.ts";
import { checkModel } from "./model/client.ts";
import { openServices, type Services } from "./services.ts";
import { slackChecks } from "./slack/checkup.ts";
import { examineStore } from "./store/health.ts";
import type { Toolbox } from "./tools/toolbox.ts";
import { openToolbox } from "./tools/toolbox.ts";

/** Resolves to what it found, or throws what to fix. */
type Check = [subject: string, attempt: () => Promise<string> | string];

function localChecks(settings: Settings, services: Services): Check[] {
  async function database(): Promise<string> {
    const found = await examineStore(settings);
    await services.catalog.sync();
    return found;
  }
  async function model(): Promise<string> {
    await checkModel(settings);
    return `Anthropic accepts the key and knows ${settings.model}. Only a paid call can prove that the account has credit.`;
  }
  function playbooks(): string {
    const problems = services.catalog.problems();
    if (problems.length > 0) throw new Error(problems.map(({ folder, message }) => `${folder}: ${message}`).join("\n"));
    return `${services.catalog.list().length} in the catalog, with the folders of ${settings.recipesDir}.`;
  }
  return [
    ["Database", database],
    ["Playbooks", playbooks],
    ["Patterns", async () => `${(await services.patterns()).length} load.`],
    ["Model", model],
  ];
}

function connectionChecks({ connections }: Settings, toolbox: Toolbox): Check[] {
  async function github(): Promise<string> {
    const { login, expires } = await (await toolbox.github()).check();
    return `GitHub accepts the token${login ? ` of ${login}` : ""}${expires ? `, until ${expires}` : ""}.`;
  }
  async function server(name: string): Promise<string> {
    const problems = await toolbox.checkServer(name);
    if (problems.length > 0) throw new Error(problems.join("\n"));
    return "Connects, and has each of its tools' calls.";
  }
  const servers = Object.keys(connections.mcp).map((name): Check => [`Connection ${name}`, () => server(name)]);
  return connections.github ? [["Connection github", github], ...servers] : servers;
}

async function attempt([subject, check]: Check) {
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
  yield attempt(["Settings", () => `Complete, for ${readSettings(env).slack.appToken ? "Socket Mode" : "HTTP"}.`]);
  const settings = usableSettings(env);
  if (!settings) return;
  const services = openServices(settings);
  const slack = settings.slack ? slackChecks(settings.slack, settings, services.patterns) : [];
  const toolbox = openToolbox(settings);
  for (const check of [...localChecks(settings, services), ...slack, ...connectionChecks(settings, toolbox)])
    yield attempt(check);
  await Promise.all([services.close(), toolbox.close()]);
}
