import { setImmediate as nextTurn } from "node:timers/promises";
import type { Channel, Person } from "./cast.ts";
import { createChat } from "./chat.ts";
import { type AppPost, composeAsApp } from "./compose.ts";
import { conversationMethods } from "./conversations.ts";
import { createDelivery } from "./delivery.ts";
import { createEvents } from "./events.ts";
import { createFiles } from "./files.ts";
import { type Manifest, readManifest } from "./manifest.ts";
import { actAs } from "./person.ts";
import { type Methods, Refusal } from "./refusal.ts";
import { restore, snapshotOf } from "./snapshot.ts";
import { type Handler, intercept, listen } from "./transports.ts";
import { createViews } from "./views.ts";
import { authTest, createGate } from "./web-api.ts";
import { type Message, newId, Workspace } from "./workspace.ts";

export * from "./cast.ts";
export { Unacknowledged } from "./delivery.ts";
export { textOf } from "./text.ts";
export type { Message } from "./workspace.ts";

interface Options {
  /** Answer 429 at Slack's rates. */
  rates?: boolean;
  /** Refuse what the docs leave open: tables outside `chat.postMessage`, and edits that mix rich text with other blocks. */
  strict?: boolean;
  /** Replaces parts of what `manifest.yml` grants. */
  manifest?: Partial<Manifest>;
  /** The pause before each retry of an unacknowledged event. Slack's own are 0, 1 and 5 minutes. */
  retryMs?: number[];
  /** How long the app has to acknowledge. */
  ackMs?: number;
}

const POLL_MS = 25;

export type FakeSlack = ReturnType<typeof createFakeSlack>;

/** A Slack workspace with the app installed, which refuses what Slack refuses. People act through `as`. */
export function createFakeSlack(options: Options = {}) {
  const { rates = false, strict = false, manifest, retryMs = [0, 250, 1500], ackMs = 3000 } = options;
  const workspace = new Workspace({ ...readManifest(), ...manifest });
  const delivery = createDelivery(ackMs, () => workspace.emit("change"));
  const events = createEvents(workspace, delivery, retryMs);
  const chat = createChat(workspace, events, strict);
  const views = createViews(workspace);
  const files = createFiles(workspace, chat);
  const gate = createGate(workspace, rates);
  let intercepted: ReturnType<typeof intercept> | undefined;
  let listening: ReturnType<typeof listen> | undefined;

  const methods = new Map<string, Methods[string]>(
    Object.entries({
      "auth.test": authTest,
      "apps.connections.open": async () => ({ url: (await server()).socketUrl() }),
      ...conversationMethods(workspace, events),
      ...chat.methods,
      ...views.methods,
      ...files.methods,
    }),
  );

  const handle: Handler = (path, token, args) => {
    const [, area, name = ""] = path.split("/");
    if (area === "respond") return gate.pass("response_url", token, args, () => chat.respond(name, args));
    if (area === "upload") return gate.pass("upload", token, args, () => files.upload(name, args.content));
    if (area === "files-pri") return gate.pass("download", token, { path }, () => files.download(name, token));
    return gate.pass(name, token, args, () => {
      const method = area === "api" && methods.get(name);
      if (!method) throw new Refusal("unknown_method", ["the loopback Slack has no such method"]);
      return method(args);
    });
  };

  function server() {
    listening ??= listen(handle, delivery.accept);
    return listening;
  }

  function serveAt({ origin }: { origin: string }): string {
    workspace.origin = origin;
    return `${origin}/api/`;
  }

  function onChange(listener: () => void): () => void {
    workspace.on("change", listener);
    return () => workspace.off("change", listener);
  }

  /** Also polls, since a check may look at more than Slack. */
  async function changeOrPoll(): Promise<void> {
    await new Promise<void>((resolve) => {
      const timer = setTimeout(wake, POLL_MS);
      const stop = onChange(wake);
      function wake() {
        clearTimeout(timer);
        stop();
        resolve();
      }
    });
    await nextTurn();
  }

  async function until<T>(check: () => T | Promise<T>, timeoutMs?: number): Promise<NonNullable<Exclude<T, false>>>;
  async function until(check: () => unknown, timeoutMs = 10_000): Promise<unknown> {
    const deadline = performance.now() + timeoutMs;
    for (; ; await changeOrPoll()) {
      const late = performance.now() > deadline;
      try {
        const value = await check();
        if (value) return value;
      } catch (error) {
        if (late) throw error;
      }
      if (late) throw new Error([`Still not so after ${timeoutMs} ms: ${check}`, ...workspace.refusals].join("\n"));
    }
  }

  return {
    /** Serves the Web API through nock, and gives its base URL. */
    intercept(): string {
      intercepted ??= intercept(handle);
      return serveAt(intercepted);
    },
    /** Serves the Web API on 127.0.0.1, and gives its base URL. Socket Mode works with either. */
    listen: async () => serveAt(await server()),
    /** Sends signed POSTs to these URLs in turn. With none, payloads go to the connected sockets. */
    deliverTo: delivery.deliverTo,
    async close(): Promise<void> {
      events.close();
      intercepted?.close();
      await delivery.close();
      (await listening)?.close();
    },

    as: (person: Person) => actAs(workspace.person(person.id), { workspace, delivery, events, chat, views }),
    /** Another app posts. Resolves once Recipebot has acknowledged the event. */
    async postAsApp({ id }: Channel, post: AppPost): Promise<Message> {
      const message = workspace.add({ ...composeAsApp(workspace, post), channel: id });
      await events.said(message);
      return message;
    },
    /** Fills a channel's past, with no event. `at` is its time, and must be later than what the channel holds. */
    seed({ id }: Channel, { at, ...message }: Omit<Message, "channel" | "ts"> & { at?: Date }): Message {
      return workspace.add({ ...message, channel: id }, at);
    },
    /** The channel as it is now. */
    channel: ({ id }: Channel): Readonly<Channel> => workspace.channel(id),
    addPerson(details: Partial<Person> & { name: string }): Person {
      const person = { id: newId("U"), tz: "UTC", ...details };
      workspace.people.set(person.id, person);
      return person;
    },
    addChannel(details: Partial<Channel> & { name: string }): Channel {
      const channel: Channel = { id: newId("C"), kind: "public", hasBot: true, ...details };
      workspace.channels.set(channel.id, channel);
      return channel;
    },

    /** The first truthy value of `check`. A throw means "not yet". */
    until,
    /** Waits until `check` stops throwing: for `expect`. */
    async eventually(check: () => unknown, timeoutMs?: number): Promise<void> {
      await until(async () => [await check()], timeoutMs);
    },
    onChange,
    snapshot: () => snapshotOf(workspace),
    /** Fills a new workspace from another's `snapshot()`. */
    restore: (snapshot: string) => restore(workspace, snapshot),

    manifest: workspace.manifest,
    /** The parts of the manifest that have been exercised. */
    used: workspace.used,
    calls: gate.calls,
    /** Every attempt to reach the app, with the time it took to acknowledge. */
    deliveries: delivery.log,
    /** The app's own mistakes: invalid payloads, missing scopes, spent trigger ids. */
    refusals: workspace.refusals,
    /** Everyone whom a post, an update or an ephemeral message mentions for real. */
    pings: workspace.pings,
    connections: delivery.connections,
    download: (fileId: string) => workspace.files.get(fileId)?.content,

    /** The next call of this method, or the next `times`, meets the outage. */
    fail: gate.fail,
    /** Asks this function about every call, until it is replaced or unset. */
    failWhen: gate.failWhen,
    dropSockets: delivery.dropSockets,
    /** Sends the events of the last thing a person did again, with the same ids. */
    redeliver: events.redeliver,
    /** The next thing a person does arrives only as a retry. */
    loseNextEvent: events.loseNext,
    deleteMessage: ({ channel, ts }: Message) => chat.remove(workspace.find(channel, ts) ?? missing(ts)),
    archive: ({ id }: Channel) => void Object.assign(workspace.channel(id), { archived: true }),
    /** Changes a channel as its admin would: who is in it, whether it is private or shared. */
    changeChannel: ({ id }: Channel, change: Partial<Channel>) => void Object.assign(workspace.channel(id), change),
    changePerson: ({ id }: Person, change: Partial<Person>) => void Object.assign(workspace.person(id), change),
    removeBot: ({ id }: Channel) => void Object.assign(workspace.channel(id), { hasBot: false }),
  };
}

function missing(ts: string): never {
  throw new Error(`There is no message ${ts} to delete.`);
}
