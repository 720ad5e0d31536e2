import { emojiName } from "./emoji.ts";
import type { EventStart, Sender, Start } from "./schema.ts";

export interface EventToMatch {
  on: EventStart["on"];
  /** The id of a Slack event's channel. */
  channel?: string;
  /** A reaction's name, as Slack sends it. */
  emoji?: string;
  from: Sender;
}

export const isSlackEvent = (start: Start): boolean => start.kind === "event" && start.on.startsWith("slack.");

export const sendersOf = ({ from }: Pick<EventStart, "from">): Sender[] => from ?? ["members"];

/**
 * Whether an event passes all of a start but `where`. `channelId` is what `start.channel` resolved to. A Slack start
 * without one matches nothing, since it would otherwise hear every channel.
 */
export function matchesEvent(start: Start, event: EventToMatch, channelId?: string): boolean {
  if (start.kind !== "event" || start.on !== event.on || !sendersOf(start).includes(event.from)) return false;
  if (isSlackEvent(start) && (!channelId || event.channel !== channelId)) return false;
  return start.emoji === undefined || emojiName(start.emoji) === emojiName(event.emoji ?? "");
}
