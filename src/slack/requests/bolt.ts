import type { RequestListener } from "node:http";
import { App, HTTPReceiver, type ReceiverEvent, SocketModeReceiver } from "@slack/bolt";
import { type SlackSettings, slackLogger } from "../../tools/slack/api.ts";
import type { Slack } from "../slack.ts";
import { openSocket } from "./socket.ts";

export interface Connection {
  /** Serves `/slack/events`. Socket Mode has none. */
  requestListener?: RequestListener;
  isConnected(): boolean;
  /** Takes no more requests, and waits for those in hand. */
  close(): Promise<void>;
}

/** Bolt acknowledges an event before its listeners run. This one does so after, once the event is stored. */
class StoreFirstApp extends App {
  readonly unfinished = new Set<Promise<void>>();
  readonly closing = new AbortController();

  override async processEvent(event: ReceiverEvent): Promise<void> {
    if (this.closing.signal.aborted) throw new Error("Shutting down; Slack will send this again");
    const work =
      event.body.type === "event_callback"
        ? super.processEvent({ ...event, ack: async () => {} }).then(() => event.ack())
        : super.processEvent(event);
    this.unfinished.add(work);
    await work.finally(() => this.unfinished.delete(work));
  }
}

export async function connect(
  { botToken, appToken = "", signingSecret = "", apiUrl }: SlackSettings,
  slack: Slack,
  listen: (app: App) => void,
): Promise<Connection> {
  const logger = slackLogger(slack.log);
  // A reconnection outlasts any outage.
  const clientOptions = {
    slackApiUrl: apiUrl,
    timeout: 10_000,
    retryConfig: { retries: 10, forever: true, maxTimeout: 10_000 },
  };
  const receiver = appToken
    ? new SocketModeReceiver({
        appToken,
        logger,
        dispatcher: await slack.network.dispatcher(),
        installerOptions: { clientOptions },
      })
    : new HTTPReceiver({ signingSecret, logger });
  const { userId: botUserId, botId } = slack.bot;
  const app = new StoreFirstApp({
    receiver,
    logger,
    convoStore: false,
    authorize: async () => ({ botToken, botId, botUserId }),
  });
  app.error(async (error) => {
    slack.log.error({ err: error.original ?? error }, "listener failed");
    throw error;
  });
  listen(app);

  const { signal: closed } = app.closing;
  async function close(): Promise<void> {
    app.closing.abort();
    await Promise.allSettled(app.unfinished);
    if (receiver instanceof SocketModeReceiver) await receiver.stop();
  }
  if (receiver instanceof HTTPReceiver)
    return { requestListener: receiver.requestListener, isConnected: () => !closed.aborted, close };

  await openSocket(receiver, appToken, slack, closed);
  return { isConnected: () => !closed.aborted && receiver.client.websocket?.isActive() === true, close };
}
