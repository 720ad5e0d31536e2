import * as z from "zod";
import { blockErrors } from "./block-kit.ts";
import { type Block, blockSchema } from "./block-schema.ts";
import { bot } from "./cast.ts";
import { elementsOf } from "./elements.ts";
import type { Events } from "./events.ts";
import { pingsIn } from "./pings.ts";
import { type Args, flagArg, jsonArg, type Methods, Refusal, readArgs } from "./refusal.ts";
import { permalinkOf, wireMessage } from "./wire.ts";
import { type Message, newId, type Workspace } from "./workspace.ts";

const UPDATE_TEXT = 4000;
const POST_TEXT = 40_000;
const RESPONSE_USES = 5;
const RESPONSE_MS = 30 * 60_000;

const blocksSchema = z.array(blockSchema);
const thread = { thread_ts: z.string().optional() };
type Place = Pick<Message, "channel" | "thread_ts" | "visibleTo" | "files" | "subtype">;

/** Slack makes up the ids that the app leaves out. */
export function withIds(blocks: Block[]): Block[] {
  for (const block of blocks) {
    block.block_id ??= newId("b");
    for (const element of elementsOf(block)) element.action_id ??= newId("a");
  }
  return blocks;
}

export const hasTable = (blocks: unknown): boolean =>
  blocksSchema.safeParse(blocks).data?.some((block) => block.type === "table") ?? false;

const isRich = (block: Block) => block.type === "rich_text";

export type Chat = ReturnType<typeof createChat>;

/** Every way the app has to write a message: `chat.*`, response URLs and a command's acknowledgement. */
export function createChat(workspace: Workspace, events: Events, strict: boolean) {
  const responseUrls = new Map<string, { channel: string; user: string; clicked?: string; at: number; uses: number }>();

  function content(args: unknown, place: Place) {
    const { text, blocks, metadata, link_names, parse } = readArgs(args, {
      text: z.string().default(""),
      blocks: jsonArg.optional(),
      metadata: jsonArg.optional(),
      link_names: flagArg,
      parse: z.string().optional(),
    });
    const faults = blockErrors(blocks ?? [], "message");
    const tooLong = faults.some((fault) => fault.includes("msg_blocks_too_long"));
    if (faults.length > 0) throw new Refusal(tooLong ? "msg_blocks_too_long" : "invalid_blocks", faults);
    const parsed = withIds(blocksSchema.parse(blocks ?? []));
    if (!text && parsed.length === 0 && !place.files) throw new Refusal("no_text", ["needs text or blocks"]);
    const fallback = { type: "mrkdwn", text, verbatim: !link_names && parse !== "full" };
    for (const who of new Set(pingsIn([fallback, parsed], [...workspace.people.values()]))) {
      workspace.pings.push({ who, channel: place.channel, ...(place.visibleTo && { visibleTo: place.visibleTo }) });
    }
    const shown = { text: text.slice(0, POST_TEXT), blocks: parsed.length > 0 ? parsed : undefined };
    return metadata === undefined ? shown : { ...shown, metadata };
  }

  /** Tables are documented only for `chat.postMessage`. */
  function refuseTables({ blocks }: Args): void {
    if (strict && hasTable(blocks)) throw new Refusal("invalid_blocks");
  }

  /** The docs say only that rich text cannot be replaced with other blocks. This is the widest reading of that. */
  function refuseMismatch({ blocks: before = [] }: Message, args: Args): void {
    const after = blocksSchema.safeParse(args.blocks).data ?? [];
    const replaced = after.some((block, index) => !isRich(block) && before.slice(index, index + 1).some(isRich));
    const joined = before.length > 0 && before.every(isRich) && !after.every(isRich);
    if (strict && (replaced || joined)) throw new Refusal("block_mismatch");
  }

  function post(args: unknown, place: Place): Message {
    const message = workspace.add({ ...content(args, place), ...place, user: bot.id });
    events.posted(message);
    return message;
  }

  function replace(message: Message, args: Args): void {
    const before = { ...message };
    Object.assign(message, content(args, message));
    events.changed(before, message);
  }

  function remove(message: Message): void {
    const before = { ...message };
    workspace.remove(message);
    events.changed(before, workspace.find(message.channel, message.ts));
  }

  function answer(args: unknown, channel: string, user: string): Message {
    const audience = z.enum(["ephemeral", "in_channel"]).optional();
    const { response_type, thread_ts } = readArgs(args, { response_type: audience, ...thread });
    // Only an answer that everyone sees is documented to go into a thread.
    return post(args, response_type === "in_channel" ? { channel, thread_ts } : { channel, visibleTo: user });
  }

  function existing(channel: string, ts: string | undefined): Message {
    const message = workspace.find(channel, ts);
    if (!message || message.subtype === "tombstone") throw new Refusal("message_not_found");
    return message;
  }

  function destination(id: string): string {
    const person = workspace.people.get(id);
    return (person ? workspace.appDm(person) : workspace.writableChannel(id)).id;
  }

  const methods: Methods = {
    "chat.postMessage"(args) {
      workspace.needScope("chat:write");
      const { channel, thread_ts, reply_broadcast } = readArgs(args, {
        channel: z.string(),
        reply_broadcast: flagArg,
        ...thread,
      });
      const subtype = thread_ts && reply_broadcast ? "thread_broadcast" : undefined;
      const message = post(args, { channel: destination(channel), thread_ts, subtype });
      return { channel: message.channel, ts: message.ts, message: wireMessage(workspace, message) };
    },
    "chat.postEphemeral"(args) {
      workspace.needScope("chat:write");
      const { channel, user, thread_ts } = readArgs(args, { channel: z.string(), user: z.string(), ...thread });
      const { id, members } = workspace.channel(destination(channel));
      if (!workspace.people.has(user) || members?.includes(user) === false) throw new Refusal("user_not_in_channel");
      refuseTables(args);
      return { message_ts: post(args, { channel: id, thread_ts, visibleTo: user }).ts };
    },
    "chat.update"(args) {
      workspace.needScope("chat:write");
      const { channel, ts, text } = readArgs(args, {
        channel: z.string(),
        ts: z.string(),
        text: z.string().default(""),
      });
      if (workspace.people.has(channel)) throw new Refusal("channel_not_found", ["channel is a user id"]);
      if (workspace.knownChannel(channel).archived) throw new Refusal("is_inactive");
      const message = existing(workspace.joinedChannel(channel).id, ts);
      if (message.visibleTo) throw new Refusal("message_not_found", ["an ephemeral message cannot be updated"]);
      if (message.user !== bot.id) throw new Refusal("cant_update_message");
      if (text.length > UPDATE_TEXT) throw new Refusal("msg_too_long", [`text is over ${UPDATE_TEXT} characters`]);
      refuseTables(args);
      refuseMismatch(message, args);
      replace(message, args);
      return { channel, ts, text, message: wireMessage(workspace, message) };
    },
    "chat.delete"(args) {
      workspace.needScope("chat:write");
      const { channel, ts } = readArgs(args, { channel: z.string(), ts: z.string() });
      const message = existing(workspace.joinedChannel(channel).id, ts);
      if (message.visibleTo) throw new Refusal("message_not_found", ["an ephemeral message cannot be deleted"]);
      if (message.user !== bot.id) throw new Refusal("cant_delete_message");
      remove(message);
      return { channel, ts };
    },
    "chat.getPermalink"(args) {
      const { channel, message_ts } = readArgs(args, { channel: z.string(), message_ts: z.string() });
      return { channel, permalink: permalinkOf(existing(workspace.knownChannel(channel).id, message_ts)) };
    },
  };

  return {
    methods,
    post,
    remove,
    answer,
    responseUrl(channel: string, user: string, clicked?: string): string {
      const id = newId("R");
      responseUrls.set(id, { channel, user, clicked, at: Date.now(), uses: 0 });
      return `${workspace.origin}/respond/${id}`;
    },
    respond(id: string, args: Args): object {
      const url = responseUrls.get(id);
      if (!url || Date.now() - url.at > RESPONSE_MS) throw new Refusal("expired_url");
      if (++url.uses > RESPONSE_USES) throw new Refusal("used_url", [`a response URL works ${RESPONSE_USES} times`]);
      refuseTables(args);
      const { replace_original, delete_original } = readArgs(args, {
        replace_original: flagArg,
        delete_original: flagArg,
      });
      if (url.clicked && delete_original) remove(existing(url.channel, url.clicked));
      else if (url.clicked && replace_original !== false) replace(existing(url.channel, url.clicked), args);
      else answer(args, url.channel, url.user);
      return {};
    },
  };
}
