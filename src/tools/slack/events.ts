// Which of Slack's payloads can start a run. This sees every message of every channel, so it calls nothing.

import * as z from "zod";
import { emojiName } from "../../recipe/emoji.ts";
import type { Identity } from "./api.ts";
import { parentOf } from "./history.ts";

export interface SlackEvent {
  on: "slack.message" | "slack.reaction" | "slack.member_joined";
  channel: string;
  /** The same for every delivery of what counts as one event. */
  key: string;
  /** Who wrote, reacted or joined. For an app with no user of its own, such as a webhook, its `B…` id. */
  user: string;
  /** As `emojiName` gives it. */
  emoji?: string;
  /** The message that was posted or reacted to. */
  ts?: string;
  /** The thread that the message is a reply in. A reaction's payload does not say. */
  threadTs?: string;
}

const ts = z.string().regex(/^\d{1,11}\.\d+$/);
const payloadSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("message"),
    subtype: z.string().optional(),
    channel: z.string(),
    user: z.string().nullish(),
    bot_id: z.string().nullish(),
    ts,
    thread_ts: ts.optional(),
  }),
  z.object({
    type: z.literal("reaction_added"),
    user: z.string(),
    reaction: z.string(),
    item: z.object({ type: z.literal("message"), channel: z.string(), ts }),
  }),
  z.object({ type: z.literal("member_joined_channel"), user: z.string(), channel: z.string(), event_ts: ts }),
]);

/** Every other subtype is an edit, a deletion or a notice. */
const SAID = new Set([undefined, "thread_broadcast", "file_share", "bot_message", "me_message"]);

function eventIn(event: z.infer<typeof payloadSchema>, botId: string): SlackEvent | undefined {
  switch (event.type) {
    case "message": {
      const { channel, ts, subtype, bot_id } = event;
      const user = event.user ?? bot_id;
      if (!user || bot_id === botId || !SAID.has(subtype)) return undefined;
      return { on: "slack.message", channel, key: `message:${channel}:${ts}`, user, ts, threadTs: parentOf(event) };
    }
    case "reaction_added": {
      const [{ channel, ts }, emoji] = [event.item, emojiName(event.reaction)];
      return { on: "slack.reaction", channel, key: `reaction:${channel}:${ts}:${emoji}`, user: event.user, emoji, ts };
    }
    case "member_joined_channel": {
      const { channel, user } = event;
      const day = new Date(Number(event.event_ts) * 1000).toISOString().slice(0, 10);
      return { on: "slack.member_joined", channel, key: `join:${channel}:${user}:${day}`, user };
    }
  }
}

/** `payload` is the `event` of Slack's envelope. What Recipebot itself did is no event. */
export function eventOf(payload: unknown, bot: Pick<Identity, "userId" | "botId">): SlackEvent | undefined {
  const { data } = payloadSchema.safeParse(payload);
  const event = data && eventIn(data, bot.botId);
  return event?.user === bot.userId ? undefined : event;
}
