import type { SocketModeReceiver } from "@slack/bolt";
import type { WebClient } from "@slack/web-api";
import { Fault, messageOf, Unavailable } from "../../fault.ts";
import { isRefusedForGood, refusalOf, unreachable } from "../../tools/slack/api.ts";
import { retryThroughOutage } from "../../work/retry.ts";
import type { Slack } from "../slack.ts";

export const tokenRefused = (cause: unknown): Fault =>
  new Fault(
    "SLACK_UNAVAILABLE",
    !isRefusedForGood(cause)
      ? unreachable(cause)
      : `Cannot open Socket Mode (${refusalOf(cause)}). SLACK_APP_TOKEN must be an app-level token with connections:write, from the app's Basic Information page.`,
    { cause },
  );

/** The Socket Mode client would take most refusals, such as `token_revoked`, for an outage. */
async function checkToken(client: WebClient, token: string): Promise<void> {
  await client.apps.connections.open({ token }).catch((error: unknown) => {
    if (isRefusedForGood(error)) throw error;
  });
}

/** Connects, or throws a `Fault`. After that, a refused token is logged and tried again until `closed` aborts. */
export async function openSocket(
  { client: socket }: SocketModeReceiver,
  appToken: string,
  { quickClient, log }: Slack,
  closed: AbortSignal,
): Promise<void> {
  const start = socket.start.bind(socket);
  async function open() {
    await checkToken(quickClient, appToken);
    closed.throwIfAborted();
    return start();
  }
  await open().catch((cause: unknown) => Promise.reject(tokenRefused(cause)));

  // The client reconnects by calling `start` from an event handler, where a rejection would end the process.
  const reopen = () => open().catch((cause: unknown) => Promise.reject(new Unavailable(tokenRefused(cause).message)));
  socket.start = () =>
    retryThroughOutage(reopen, closed, (error) => closed.aborted || log.error(messageOf(error))).catch(() => ({
      ok: false,
    }));
}
