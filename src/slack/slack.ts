import type { WebClient } from "@slack/web-api";
import type { Logger } from "pino";
import type { Network } from "../network.ts";
import type { Identity, SlackSettings } from "../tools/slack/api.ts";
import { createClient, identify } from "../tools/slack/api.ts";
import type { People } from "./people.ts";
import { createPeople } from "./people.ts";

const POST_TIMEOUT_MS = 10_000;
/** Slack waits three seconds for an acknowledgement or a form. */
const QUICK_TIMEOUT_MS = 2000;

/** The means of talking to one workspace. */
export interface Slack {
  bot: Identity;
  people: People;
  /** For posts, which can wait. */
  client: WebClient;
  /** For what a person is waiting on, such as a form. It never queues behind posts. */
  quickClient: WebClient;
  network: Network;
  log: Logger;
}

export async function openSlack(settings: SlackSettings, log: Logger): Promise<Slack> {
  const client = createClient(settings, log, POST_TIMEOUT_MS);
  const quickClient = createClient(settings, log, QUICK_TIMEOUT_MS);
  const bot = await identify(client);
  return { bot, people: createPeople(quickClient, bot), client, quickClient, network: settings.network, log };
}
