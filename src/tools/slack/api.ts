import {
  LogLevel,
  type Logger as SlackLogger,
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
  WebClient,
} from "@slack/web-api";
import type { Logger } from "pino";
import { causeOf, Fault, messageOf, Unavailable } from "../../fault.ts";
import type { Network } from "../../network.ts";

export interface SlackSettings {
  botToken: string;
  appToken?: string;
  signingSecret?: string;
  apiUrl?: string;
  network: Network;
}

export interface Identity {
  userId: string;
  botId: string;
  teamId: string;
  enterpriseId?: string;
  /** The workspace's address, ending in a slash. */
  url: string;
  scopes: string[];
}

const SLACK_IS_DOWN =
  /^(ratelimited|rate_limited|internal_error|fatal_error|service_unavailable|request_timeout|team_added_to_org)$/;
/** Turns wait these out too, so that they are answered once the token has been replaced. */
const BAD_TOKEN = /^(invalid_auth|token_revoked|token_expired|account_inactive)$/;

/** Debug output holds whole payloads, so it is never logged. */
export const slackLogger = (log: Logger): SlackLogger => ({
  debug() {},
  info: (text) => log.debug(String(text)),
  warn: (text) => log.warn(String(text)),
  error: (text) => log.error(messageOf(text)),
  setLevel() {},
  getLevel: () => LogLevel.INFO,
  setName() {},
});

/** A client that never retries, since a retried post can appear twice, and that one 429 does not pause. */
export const createClient = ({ botToken, apiUrl, network }: SlackSettings, log: Logger, timeout: number): WebClient =>
  new WebClient(botToken, {
    slackApiUrl: apiUrl,
    fetch: network.fetch,
    logger: slackLogger(log),
    timeout,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    maxRequestConcurrency: 200,
  });

/** The reason that Slack gave for refusing a call, such as `channel_not_found`. */
export const refusalOf = (error: unknown): string | undefined =>
  error instanceof WebAPIPlatformError ? error.data.error : undefined;

/** For a channel that Recipebot can no longer look into. */
export const unlessRefused = (error: unknown): undefined | Promise<never> =>
  refusalOf(error) ? undefined : Promise.reject(error);

/** Whether Slack said no for a reason other than its own trouble. */
export function isRefusedForGood(error: unknown): boolean {
  const refusal = refusalOf(error);
  return refusal !== undefined && !SLACK_IS_DOWN.test(refusal);
}

function canPass(error: unknown): boolean {
  const refusal = refusalOf(error);
  if (refusal) return SLACK_IS_DOWN.test(refusal) || BAD_TOKEN.test(refusal);
  if (error instanceof WebAPIHTTPError) return error.statusCode >= 500 || error.statusCode === 408;
  // The client has no error class for a 429 without Retry-After.
  return error instanceof WebAPIRequestError || messageOf(error).startsWith("Retry header");
}

/** Awaits a call, turning each failure that can pass into `Unavailable`. */
export async function call<T>(request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof WebAPIRateLimitedError) throw new Unavailable("Slack's rate limit", error.retryAfter * 1000);
    throw canPass(error) ? new Unavailable(`Slack: ${refusalOf(error) ?? messageOf(error)}`) : error;
  }
}

export const unreachable = (cause: unknown): string =>
  `Cannot reach Slack (${causeOf(cause)}). Check the network, and HTTPS_PROXY and SLACK_API_URL if they are set.`;

export async function identify(client: WebClient): Promise<Identity> {
  const answer = await client.auth.test().catch((cause: unknown) => {
    const message = isRefusedForGood(cause)
      ? `Slack refused SLACK_BOT_TOKEN (${refusalOf(cause)}). Copy the Bot User OAuth Token from the app's OAuth & Permissions page.`
      : unreachable(cause);
    throw new Fault("SLACK_UNAVAILABLE", message, { cause });
  });
  const {
    user_id: userId = "",
    bot_id: botId = "",
    team_id: teamId = "",
    enterprise_id: enterpriseId,
    url = "",
  } = answer;
  return { userId, botId, teamId, enterpriseId, url, scopes: answer.response_metadata?.scopes ?? [] };
}

/** Posts to a response URL, and resolves to whether Slack took it. Bolt's `respond` has no timeout, and misses `ok: false`. */
export async function respond(network: Network, url: string, body: object): Promise<boolean> {
  try {
    const response = await network.fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ response_type: "ephemeral", ...body }),
      signal: AbortSignal.timeout(5000),
    });
    return !/"ok":\s*false/.test(await response.text()) && response.ok;
  } catch {
    return false;
  }
}

export const threadUrl = (
  { url }: Identity,
  { channel, root }: { channel?: string; root?: string },
): string | undefined => (url && channel && root ? `${url}archives/${channel}/p${root.replace(".", "")}` : undefined);
