import * as z from "zod";
import { type Identity, threadUrl } from "./api.ts";
import { patiently, type SlackAccess, unlessGone } from "./reading.ts";

/** The fields that place a message. What it says is left for `readMessage`. */
const postSchema = z.looseObject({
  ts: z.string(),
  thread_ts: z.string().optional(),
  subtype: z.string().optional(),
  user: z.string().optional(),
  bot_id: z.string().nullish(),
  username: z.string().optional(),
  bot_profile: z.object({ name: z.string().optional() }).nullish(),
  reply_count: z.number().optional(),
  latest_reply: z.string().optional(),
  reactions: z
    .array(z.object({ name: z.string(), count: z.number(), users: z.array(z.string()).default([]) }))
    .optional(),
});
const pageSchema = z.object({ messages: z.array(postSchema).default([]), has_more: z.boolean().default(false) });

export type Post = z.infer<typeof postSchema>;

export interface Range {
  channel: string;
  oldest?: string;
  latest?: string;
  inclusive?: boolean;
  limit: number;
}

/** Newest first, without replies. */
export const historyPage = async ({ client }: SlackAccess, range: Range, signal?: AbortSignal) =>
  pageSchema.parse(await patiently(() => client.conversations.history(range), signal));

/** Oldest first. Slack puts the message itself on a page whatever the range, so it is given apart. */
export async function threadPage({ client }: SlackAccess, range: Range & { ts: string }, signal?: AbortSignal) {
  const answer = await patiently(() => client.conversations.replies(range).catch(unlessGone), signal);
  const { messages, has_more } = pageSchema.parse(answer ?? {});
  const replies = messages.filter(({ ts }) => ts !== range.ts);
  return { root: messages.find(({ ts }) => ts === range.ts), replies, has_more };
}

/** One message, in the channel or in a thread, unless it has been deleted. */
export async function findPost(slack: SlackAccess, channel: string, ts: string, signal?: AbortSignal) {
  const { root } = await threadPage(slack, { channel, ts, oldest: ts, latest: ts, inclusive: true, limit: 2 }, signal);
  return root?.subtype === "tombstone" ? undefined : root;
}

/** The thread that a message is a reply in. A message with replies has a `thread_ts` too, but stands in the channel. */
export const parentOf = ({ ts, thread_ts }: { ts: string; thread_ts?: string }): string | undefined =>
  thread_ts === ts ? undefined : thread_ts;

/** As a recipient, this means the message's thread. */
export function linkTo(bot: Identity, channel: string, ts: string, parent?: string): string {
  const link = threadUrl({ ...bot, url: bot.url || "https://slack.com/" }, { channel, root: ts });
  return `${link}${parent ? `?thread_ts=${parent}` : ""}`;
}
