import type { RequestListener } from "node:http";
import { App, HTTPReceiver, type ReceiverEvent, SocketModeReceiver } from "@slack/bolt";
import { Fault, messageOf } from "../fault.ts";
import { refusalOf, type SlackSettings, slackLogger } from "./api.ts";
import { listenForClicks } from "./listeners/clicks.ts";
import { listenForCommands } from "./listeners/commands.ts";
import type { Door } from "./listeners/doorway.ts";
import { listenForEvents } from "./listeners/events.ts";
import { listenForForms } from "./listeners/forms.ts";

export interface Connection {
  /** Serves `/slack/events`. Socket Mode has none. */
  requestListener?: RequestListener;
  isConnected(): boolean;
  /** Takes no more requests, and waits for those in hand. */
  close(): Promise<void>;
}

/** Bolt acknowledges an event before its listeners run. This one does so after, once the event is stored. */
class StoreFirstApp extends App {
  readonly inHand = new Set<Promise<void>>();
  closed = false;

  override async processEvent(event: ReceiverEvent): Promise<void> {
    if (this.closed) throw new Error("Shutting down; Slack will send this again");
    const work =
      event.body.type === "event_callback"
        ? super.processEvent({ ...event, ack: async () => {} }).then(() => event.ack())
        : super.processEvent(event);
    this.inHand.add(work);
    await work.finally(() => this.inHand.delete(work));
  }
}

export const tokenRefused = (cause: unknown): Fault =>
  new Fault(
    "SLACK_UNAVAILABLE",
    `Cannot open Socket Mode (${refusalOf(cause) ?? messageOf(cause)}). SLACK_APP_TOKEN must be an app-level token with connections:write, from the app's Basic Information page.`,
    { cause },
  );

export async function connect(
  { botToken, appToken, signingSecret = "", apiUrl }: SlackSettings,
  door: Door,
): Promise<Connection> {
  const logger = slackLogger(door.log);
  // Giving up on a reconnection would end the process, so it never does.
  const clientOptions = {
    slackApiUrl: apiUrl,
    timeout: 10_000,
    retryConfig: { retries: 10, forever: true, maxTimeout: 10_000 },
  };
  const receiver = appToken
    ? new SocketModeReceiver({ appToken, logger, installerOptions: { clientOptions } })
    : new HTTPReceiver({ signingSecret, logger });
  const { userId: botUserId, botId } = door.us;
  const app = new StoreFirstApp({
    receiver,
    logger,
    convoStore: false,
    authorize: async () => ({ botToken, botId, botUserId }),
  });
  app.error(async (error) => {
    door.log.error({ err: error.original ?? error }, "listener failed");
    throw error;
  });
  for (const listen of [listenForCommands, listenForClicks, listenForForms, listenForEvents]) listen(app, door);

  async function close(): Promise<void> {
    app.closed = true;
    await Promise.allSettled(app.inHand);
    if (receiver instanceof SocketModeReceiver) await receiver.stop();
  }
  if (receiver instanceof HTTPReceiver)
    return { requestListener: receiver.requestListener, isConnected: () => !app.closed, close };

  await receiver.start().catch((cause: unknown) => Promise.reject(tokenRefused(cause)));
  return { isConnected: () => !app.closed && receiver.client.websocket?.isActive() === true, close };
}
