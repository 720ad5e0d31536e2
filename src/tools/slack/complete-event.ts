import { emojiName } from "../../recipe/emoji.ts";
import { eventOf, type SlackEvent } from "./events.ts";
import { findPost, historyPage, linkTo, type Post, parentOf } from "./history.ts";
import { type MessageText, readMessage } from "./message.ts";
import type { From } from "./profiles.ts";
import type { SlackReader } from "./transcript.ts";

export interface CompleteEvent extends SlackEvent, MessageText {
  from: From;
  /** The message's link, which as a recipient means its thread. A join has none, and no text. */
  link?: string;
}

interface Wanted extends Pick<SlackEvent, "on" | "channel" | "emoji"> {
  /** Unset: anyone. */
  from?: readonly From[];
}

const SEARCHED = 500;

/** Goes by `user` alone, so a person who posts through another app counts as that person. */
export async function fromOf({ profiles }: SlackReader, { user }: SlackEvent, signal?: AbortSignal): Promise<From> {
  if (user.startsWith("B")) return "apps";
  return (await profiles.one(user, signal))?.from ?? "guests";
}

async function withMessage(slack: SlackReader, event: SlackEvent, message: unknown, signal?: AbortSignal) {
  const [from, said] = await Promise.all([fromOf(slack, event, signal), readMessage(slack, message, { signal })]);
  return { ...event, ...said, from, link: event.ts && linkTo(slack.bot, event.channel, event.ts, event.threadTs) };
}

/** Nothing, if the message has been deleted. The `payload` that a message's event came from saves fetching it. */
export async function completeEvent(
  slack: SlackReader,
  event: SlackEvent,
  { payload, signal }: { payload?: unknown; signal?: AbortSignal } = {},
): Promise<CompleteEvent | undefined> {
  if (!event.ts) return withMessage(slack, event, undefined, signal);
  if (event.on === "slack.message" && payload) return withMessage(slack, event, payload, signal);
  const post = await findPost(slack, event.channel, event.ts, signal);
  return post && withMessage(slack, { ...event, threadTs: parentOf(post) }, post, signal);
}

/** The payloads that Slack would have sent about a message in the history. */
function payloadsOf(post: Post, channel: string): unknown[] {
  const { ts, user, subtype, reactions = [] } = post;
  const item = { type: "message", channel, ts };
  return [
    /^(channel|group)_join$/.test(subtype ?? "")
      ? { type: "member_joined_channel", channel, user, event_ts: ts }
      : { ...post, type: "message", channel },
    ...reactions.flatMap(({ name, users }) =>
      users.map((user) => ({ type: "reaction_added", user, reaction: name, item })),
    ),
  ];
}

/** The latest such event among a channel's recent messages. Reactions have no time, so the newest message wins. */
export async function latestEvent(
  slack: SlackReader,
  wanted: Wanted,
  signal?: AbortSignal,
): Promise<CompleteEvent | undefined> {
  const { on, channel, from } = wanted;
  const emoji = on === "slack.reaction" && wanted.emoji && emojiName(wanted.emoji);
  const { messages } = await historyPage(slack, { channel, limit: SEARCHED }, signal);
  for (const post of messages) {
    for (const payload of payloadsOf(post, channel)) {
      const event = eventOf(payload, slack.bot);
      if (event?.on !== on || (emoji && event.emoji !== emoji)) continue;
      if (from && !from.includes(await fromOf(slack, event, signal))) continue;
      return withMessage(slack, { ...event, threadTs: parentOf(post) }, event.ts && post, signal);
    }
  }
  return undefined;
}
