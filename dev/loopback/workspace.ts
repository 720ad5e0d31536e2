import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import type { Block, ViewDefinition } from "./block-schema.ts";
import { ada, ben, bot, type Channel, channels, cleo, guest, outsider, type Person } from "./cast.ts";
import type { Manifest } from "./manifest.ts";
import { Refusal } from "./refusal.ts";

/** Messages and views change in place, so one that a test holds stays current. `structuredClone` keeps an old one. */
export interface Message {
  channel: string;
  ts: string;
  user: string;
  text: string;
  blocks?: Block[];
  thread_ts?: string;
  edited?: { user: string; ts: string };
  subtype?: "thread_broadcast" | "tombstone" | "file_share" | "bot_message" | "channel_join" | "channel_leave";
  /** Another app that posted it: as itself, or for the person in `user`. */
  app?: { id: string; name: string };
  attachments?: Record<string, unknown>[];
  reactions?: { name: string; users: string[] }[];
  metadata?: unknown;
  files?: { id: string; name: string; title: string; size: number }[];
  /** The one person who sees an ephemeral message. */
  visibleTo?: string;
}

export type View = ViewDefinition & {
  id: string;
  hash: string;
  user: string;
  /** What the person has entered, by block and action id: text, or the values of the chosen options. */
  entered: Map<string, string[]>;
  /** By block id. */
  errors: Record<string, string>;
};

export interface Ping {
  /** A user or user group id, or `here`, `channel` or `everyone`. */
  who: string;
  channel: string;
  visibleTo?: string;
}

const ERASED = { blocks: undefined, attachments: undefined, files: undefined, reactions: undefined, app: undefined };

const tsOf = (micros: number) => String(micros).replace(/\d{6}$/, ".$&");

export const newId = (prefix: string) => prefix + randomBytes(6).toString("hex").toUpperCase();

/** The state that the Web API, the people and the playground all work on. */
export class Workspace extends EventEmitter<{ change: [] }> {
  readonly manifest: Manifest;
  readonly people = new Map([bot, ada, ben, cleo, guest, outsider].map((one) => [one.id, { ...one }]));
  readonly channels = new Map<string, Channel>(Object.values(channels).map((one) => [one.id, { ...one }]));
  readonly modals = new Map<string, View[]>();
  readonly homes = new Map<string, View>();
  readonly files = new Map<string, { name: string; length: number; content?: Buffer; completed?: boolean }>();
  readonly refusals: string[] = [];
  readonly pings: Ping[] = [];
  readonly used = {
    scopes: new Set<string>(),
    commands: new Set<string>(),
    shortcuts: new Set<string>(),
    events: new Set<string>(),
  };
  origin = "";
  readonly #messages = new Map<string, Message>();
  readonly #lists = new Map<string, Message[]>();
  #micros = 0;

  constructor(manifest: Manifest) {
    super();
    this.manifest = manifest;
    this.setMaxListeners(0);
  }

  /** Taken from the clock, so none repeats after a restart. */
  nextTs(): string {
    this.#micros = Math.max(this.#micros + 1, Date.now() * 1000);
    return tsOf(this.#micros);
  }

  #freeTs(channel: string, micros: number): string {
    return this.find(channel, tsOf(micros)) ? this.#freeTs(channel, micros + 1) : tsOf(micros);
  }

  needScope(scope: string): void {
    const { scopes } = this.manifest;
    if (!scopes.includes(scope)) {
      throw new Refusal("missing_scope", [`needs ${scope}`], { needed: scope, provided: scopes.join(",") });
    }
    this.used.scopes.add(scope);
  }

  person(id: string): Person {
    const person = this.people.get(id);
    if (!person) throw new Refusal("user_not_found");
    return person;
  }

  channel(id: string): Channel {
    const channel = this.channels.get(id);
    if (!channel) throw new Refusal("channel_not_found");
    return channel;
  }

  /** A private conversation without the bot does not exist, as far as the bot can tell. */
  knownChannel(id: string): Channel {
    const channel = this.channel(id);
    if (!channel.hasBot && channel.kind !== "public") throw new Refusal("channel_not_found");
    return channel;
  }

  joinedChannel(id: string): Channel {
    const channel = this.knownChannel(id);
    if (!channel.hasBot) throw new Refusal("not_in_channel");
    return channel;
  }

  writableChannel(id: string): Channel {
    if (this.knownChannel(id).archived) throw new Refusal("is_archived");
    return this.joinedChannel(id);
  }

  membersOf({ members }: Channel): string[] {
    return members ?? [...this.people.keys()];
  }

  appDm(person: Person): Channel {
    const id = `D${person.id.slice(1)}`;
    if (!this.channels.has(id)) {
      this.channels.set(id, { id, name: "directmessage", kind: "im", hasBot: true, members: [person.id] });
    }
    return this.channel(id);
  }

  find(channel: string, ts: string | undefined): Message | undefined {
    return this.#messages.get(`${channel} ${ts}`);
  }

  /** A channel's own messages, or a thread's replies: oldest first, everyone's ephemerals included. */
  list(channel: string, thread?: string): Message[] {
    const key = `${channel} ${thread}`;
    const list = this.#lists.get(key) ?? [];
    this.#lists.set(key, list);
    return list;
  }

  replies(root: Message): Message[] {
    return this.#lists.get(`${root.channel} ${root.ts}`)?.filter((reply) => !reply.visibleTo) ?? [];
  }

  /** As in Slack, a reply to a reply joins its thread, and a reply to nothing lands in the channel. */
  add(draft: Omit<Message, "ts">, at?: Date): Message {
    const parent = this.find(draft.channel, draft.thread_ts);
    const thread_ts = parent && !parent.visibleTo ? (parent.thread_ts ?? parent.ts) : undefined;
    const message = { ...draft, ts: at ? this.#freeTs(draft.channel, at.getTime() * 1000) : this.nextTs(), thread_ts };
    this.insert(message);
    this.emit("change");
    return message;
  }

  /** Files a message that is newer than the others in its channel or thread. */
  insert(message: Message): void {
    this.#micros = Math.max(this.#micros, Number(message.ts.replace(".", "")));
    this.#messages.set(`${message.channel} ${message.ts}`, message);
    for (const list of this.#listsOf(message)) list.push(message);
  }

  /** Oldest first. */
  messages(): Message[] {
    return [...this.#messages.values()];
  }

  remove(message: Message): void {
    if (this.replies(message).length > 0) {
      const text = "This message was deleted.";
      Object.assign(message, { subtype: "tombstone", user: "USLACKBOT", text, ...ERASED });
    } else if (this.#messages.delete(`${message.channel} ${message.ts}`)) {
      for (const list of this.#listsOf(message)) list.splice(list.indexOf(message), 1);
    }
    this.emit("change");
  }

  #listsOf({ channel, thread_ts, subtype }: Message): Message[][] {
    const own = this.list(channel, thread_ts);
    return thread_ts && subtype === "thread_broadcast" ? [own, this.list(channel)] : [own];
  }
}
