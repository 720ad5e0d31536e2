import { setTimeout as sleep } from "node:timers/promises";
import { WebAPIPlatformError, type WebClient } from "@slack/web-api";
import { Fault, Unavailable } from "../../fault.ts";
import type { Network } from "../../network.ts";
import { call, type Identity, refusalOf } from "./api.ts";
import { stringOf } from "./markup.ts";
import { REINSTALL } from "./scopes.ts";

/** What it takes to read a workspace. */
export interface SlackAccess {
  client: WebClient;
  bot: Identity;
  network: Network;
}

const LONGEST_WAIT_MS = 30_000;
const MOST_WAITS = 3;

const REFUSALS = new Map([
  ["channel_not_found", "Recipebot cannot see that channel. If it is private, invite Recipebot to it."],
  ["not_in_channel", "Recipebot is not in that channel. Invite it there."],
  ["invalid_cursor", "That is not a `page` that an earlier result gave."],
]);

function explained(error: unknown): unknown {
  if (!(error instanceof WebAPIPlatformError)) return error;
  const { error: refusal, ...details } = error.data;
  if (refusal !== "missing_scope") {
    return new Fault("SLACK_REFUSED", REFUSALS.get(refusal) ?? `Slack refused (${refusal}).`, { cause: error });
  }
  const needed = "needed" in details ? stringOf(details.needed) : "";
  const scope = needed ? `the Slack scope ${needed}` : "a Slack scope";
  return new Fault("SLACK_SCOPE_MISSING", `Recipebot lacks ${scope}. ${REINSTALL}`, { cause: error });
}

/** Makes a read, and waits out a short rate limit, so that the reads before it are not lost. A refusal is a `Fault`. */
export async function patiently<T>(read: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (let waits = 0; ; waits++) {
    signal?.throwIfAborted();
    try {
      return await call(read());
    } catch (error) {
      const wait = error instanceof Unavailable ? error.retryAfterMs : 0;
      if (!wait || wait > LONGEST_WAIT_MS || waits === MOST_WAITS) throw explained(error);
      await sleep(wait, undefined, { signal });
    }
  }
}

/** For `catch`: nothing, if Slack's refusal was that the thing does not exist. */
export const unlessGone = (error: unknown): undefined | Promise<never> =>
  /^(thread_not_found|user_not_found|user_not_visible)$/.test(refusalOf(error) ?? "")
    ? undefined
    : Promise.reject(error);
