// Tries everything that the server depends on, against the real services, and changes nothing.
import { type Env, readLocalSettings, readSettings, type Settings } from "./config.ts";
import { messageOf } from "./fault.ts";
import { checkModel } from "./model/client.ts";
import { openServices, type Services } from "./services.ts";
import { slackChecks } from "./slack/checkup.ts";
import { examineStore } from "./store/health.ts";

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
  for (const check of [...localChecks(settings, services), ...slack]) yield attempt(check);
  await services.close();
}
