// Where a thread lives: in the channel it was asked for in, or else in a DM.

import type { ClaimedTurn } from "../../../drafts/claimed-turn.ts";
import { changeThread } from "../../../drafts/claimed-turn.ts";
import { Fault } from "../../../fault.ts";
import { isDmChannel } from "../../../recipe/recipients.ts";
import type { Thread, Turn } from "../../../store/records.ts";
import { isMember, updateThread } from "../../../store/threads.ts";
import { call, refusalOf, threadUrl, unlessRefused } from "../../../tools/slack/api.ts";
import { readChannel } from "../../../tools/slack/directory.ts";
import { isPerson, readableBy } from "../../audience.ts";
import { line, type Message, message, notice, rich } from "../../blocks/blocks.ts";
import { link, literal, named } from "../../blocks/text.ts";
import { type Destination, postOnce, update } from "../../send/post.ts";
import { dmOf, tell } from "../../send/tell.ts";
import type { Slack } from "../../slack.ts";

const SHARED = "that channel is shared with another organisation";

const REASONS: [RegExp, string][] = [
  [/^shared$/, SHARED],
  [/^(is_archived|is_inactive)$/, "its channel is archived"],
  [/^(message|thread)_not_found$/, "its first message was deleted"],
  [
    /^(not_in_channel|channel_not_found|missing_scope|method_not_supported_for_channel_type)$/,
    "Recipebot is not in that conversation",
  ],
  [
    /^(restricted_action|access_denied|ekm_access_denied|no_permission|cannot_reply_to_message)/,
    "Recipebot may not post in that conversation",
  ],
];

export const destinationOf = ({ channel, root }: Thread): Destination | undefined =>
  channel ? { channel, thread: root } : undefined;

export const threadOrDm = async (slack: Slack, thread: Thread, person: string): Promise<Destination> =>
  destinationOf(thread) ?? { channel: await dmOf(slack, person) };

/** Why a thread cannot stay where it is, if that is what this refusal means. */
export const whyLost = (refusal = ""): string | undefined => REASONS.find(([code]) => code.test(refusal))?.[1];

/** Makes sure that the bot can post and listen in a channel. Resolves to whether it is private, or to a refusal. */
async function enter(slack: Slack, origin: string, author: string): Promise<boolean | string> {
  if (isDmChannel(origin)) return origin === (await dmOf(slack, author)) || "channel_not_found";
  const { isShared, isDm, isPrivate, hasBot } = await readChannel(slack.client, origin);
  if (isShared) return "shared";
  if (isDm) return "not_in_channel";
  if (!hasBot) await call(slack.client.conversations.join({ channel: origin }));
  return isPrivate;
}

/** Records whether the thread's channel is private by now. Resolves to whether another organisation can read it. */
export async function recheckChannel(slack: Slack, claimed: ClaimedTurn): Promise<boolean> {
  const { channel } = claimed.thread;
  const now = channel && !isDmChannel(channel) && (await readChannel(slack.client, channel).catch(unlessRefused));
  if (!now) return false;
  if (now.isPrivate !== claimed.thread.private) await changeThread(claimed, { private: now.isPrivate });
  return now.isShared;
}

/** Whose DM a thread moves to: the asker's if they work on the draft, or else its author's while they may read it. */
export async function whoseDm({ client }: Slack, { db, thread, turn }: ClaimedTurn): Promise<string> {
  if (await isMember(db, thread.id, turn.by.id)) return turn.by.id;
  const authorHasLeft = (await readableBy(client, thread.author)(thread)) === false;
  return authorHasLeft ? turn.by.id : thread.author;
}

/** Takes the card out of a channel that has become shared, and carries on in a DM. */
export async function leaveIfShared(slack: Slack, claimed: ClaimedTurn): Promise<void> {
  if (!(await recheckChannel(slack, claimed))) return;
  const person = await whoseDm(slack, claimed);
  const { channel = "", root = "" } = claimed.thread;
  const text = `This draft has moved to ${named(person)}'s DM with Recipebot, because this channel is now shared with another organisation.`;
  await update(slack, channel, root, notice(text)).catch(unlessRefused);
  await moveToDm(claimed, person, SHARED);
}

/** Gives up the thread's place. Its next root goes into this person's DM. */
export const moveToDm = (claimed: ClaimedTurn, person: string, why: string): Promise<void> =>
  changeThread(claimed, {
    origin: person,
    channel: undefined,
    root: undefined,
    moves: (claimed.thread.moves ?? 0) + 1,
    moved: `This draft is in a DM because ${why}.`,
  });

/** Resolves to Slack's refusal, if there is one. */
async function postRoot(
  slack: Slack,
  claimed: ClaimedTurn,
  origin: string,
  view: Message,
): Promise<string | undefined> {
  const { id, author, moves = 0 } = claimed.thread;
  try {
    const entered = isPerson(origin) || (await enter(slack, origin, author));
    if (typeof entered === "string") return entered;
    const channel = isPerson(origin) ? await dmOf(slack, origin) : origin;
    await postOnce(slack, claimed, `root:${id}:${moves}`, { channel }, view, (tx, root) =>
      updateThread(tx, id, { channel, root, private: entered, quiet: undefined }),
    );
    return undefined;
  } catch (error) {
    return refusalOf(error) ?? Promise.reject(error);
  }
}

/** Posts the thread's root message, unless it has one. */
export async function ensureRoot(slack: Slack, claimed: ClaimedTurn, view: () => Promise<Message>): Promise<void> {
  const { origin, root, author, quiet } = claimed.thread;
  if (root || !origin) return;
  const refusal = await postRoot(slack, claimed, origin, await view());
  if (!refusal) return quiet || claimed.turn.number === 1 ? linkToThread(slack, claimed) : undefined;
  if (isPerson(origin)) {
    throw new Fault(
      "NOWHERE_TO_POST",
      `Recipebot can post neither here nor in your DM (${refusal}), so nothing was drafted. Invite it to a channel and ask there.`,
    );
  }
  await moveToDm(claimed, author, whyLost(refusal) ?? `Recipebot could not post in that conversation (${refusal})`);
  return ensureRoot(slack, claimed, view);
}

/** An aside to the person whose turn it is. The turn does not depend on its getting through. */
export const tellAside = (slack: Slack, { by, from, threadId }: Turn, aside: Message): Promise<void> =>
  tell(slack, by.id, from, aside).catch((err) => slack.log.warn({ thread: threadId, err }, "aside not sent"));

/** Tells the person where the draft went, when it is not in front of them. */
async function linkToThread(slack: Slack, { thread, turn }: ClaimedTurn): Promise<void> {
  const url = threadUrl(slack.bot, thread);
  const elsewhere = turn.from.thread || turn.from.channel !== thread.channel;
  if (!turn.from.channel || !elsewhere) return;
  const text = thread.moved ?? "The draft has a thread of its own.";
  const pointer = message(text, rich(line(literal(`${text} `), url && link(url, "Open it"))));
  await tellAside(slack, turn, pointer);
}
