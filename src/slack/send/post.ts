import { Unavailable } from "../../fault.ts";
import type { Post } from "../../store/posts.ts";
import { findPost } from "../../store/posts.ts";
import type { Db } from "../../store/tables.ts";
import { call, refusalOf } from "../../tools/slack/api.ts";
import type { Claim } from "../../work/claim.ts";
import type { OutsideAct } from "../../work/once.ts";
import { doOnce } from "../../work/once.ts";
import type { Message } from "../blocks/blocks.ts";
import { LIMITS } from "../limits.ts";
import type { Slack } from "../slack.ts";
import { type Payload, textAlone, withFallback } from "./payload.ts";

export interface Destination {
  channel: string;
  thread?: string;
}

/** Allows for our clock being ahead of Slack's. */
const CLOCK_SKEW_S = 300;

async function findInHistory(
  { client, bot }: Slack,
  { key, channel, at }: Post,
  thread?: string,
): Promise<string | undefined> {
  const range = {
    channel,
    oldest: String(Math.floor(Math.min(Date.parse(at), Date.now()) / 1000) - CLOCK_SKEW_S),
    limit: 200,
  };
  let cursor: string | undefined;
  do {
    const { messages = [], response_metadata } = await (thread
      ? call(client.conversations.replies({ ...range, cursor, ts: thread }))
      : call(client.conversations.history({ ...range, cursor })));
    const found = messages.find((posted) => posted.bot_id === bot.botId && posted.blocks?.[0]?.block_id === key);
    if (found) return found.ts;
    cursor = response_metadata?.next_cursor;
  } while (cursor);
  return undefined;
}

/** The message's blocks, with the mark by which it is found in the history. */
export const marked = ({ blocks }: Message, key: string): Message["blocks"] =>
  blocks.map((block, index) => (index === 0 ? { ...block, block_id: key } : block));

/**
 * Posts a message once, however often this is called, and resolves to its `ts`. Slack has no idempotency key, so `name`
 * goes into the first block's id, and after an unknown outcome the history says whether the message is there.
 */
export function postOnce(
  slack: Slack,
  claim: Claim,
  name: string,
  { channel, thread }: Destination,
  message: Message,
  alsoStore?: OutsideAct["alsoStore"],
): Promise<string> {
  const key = postKey(name, channel);
  return doOnce(claim, {
    key,
    channel,
    alsoStore,
    async send() {
      const named = await slack.people.withNames(message);
      const { ts = "" } = await withFallback({ text: named.text, blocks: marked(named, key) }, (payload) =>
        call(slack.client.chat.postMessage({ ...payload, channel, thread_ts: thread })),
      );
      return ts;
    },
    find: (attempt) => findInHistory(slack, attempt, thread),
    wasRefused: (error) => refusalOf(error) !== undefined || (error instanceof Unavailable && error.retryAfterMs > 0),
  });
}

/** Posts a message, and under it the replies that hold the rest. Resolves to its `ts`. */
export async function postAll(
  slack: Slack,
  claim: Claim,
  key: string,
  to: Destination,
  [first, ...more]: [Message, ...Message[]],
  signal?: AbortSignal,
): Promise<string> {
  const ts = await postOnce(slack, claim, key, to, first);
  for (const [at, part] of more.entries()) {
    signal?.throwIfAborted();
    await postOnce(slack, claim, `${key}:${at}`, { channel: to.channel, thread: to.thread ?? ts }, part);
  }
  return ts;
}

/** The `ts` of a message that `postOnce` may have posted. It posts nothing. */
export async function findPosted(slack: Slack, db: Db, name: string, channel: string): Promise<string | undefined> {
  const attempt = await findPost(db, postKey(name, channel));
  return attempt && (attempt.ts ?? (await findInHistory(slack, attempt)));
}

export const postKey = (name: string, channel: string): string => `${name}:${channel}`;

export async function update(slack: Slack, channel: string, ts: string, what: Message): Promise<void> {
  const message = await slack.people.withNames(what);
  const edit = ({ text, blocks }: Payload) => call(slack.client.chat.update({ channel, ts, text, blocks }));
  // Slack may refuse to replace rich text with other blocks, but is documented to remove blocks.
  const editOrRebuild = (payload: Payload) =>
    edit(payload).catch(async (error: unknown) => {
      if (refusalOf(error) !== "block_mismatch") throw error;
      await edit(textAlone(message, LIMITS.updateText));
      return edit(payload);
    });
  await withFallback(message, editOrRebuild, LIMITS.updateText);
}
