// Which messages are taken as requests only once their writer says so.

import type { Thread } from "../../../store/records.ts";
import type { Db } from "../../../store/tables.ts";
import { findLatestThread, findRevision, findThread } from "../../../store/threads.ts";
import { findTurn, findTurnByKey } from "../../../store/turns.ts";
import type { Doubt, Offer } from "../views/offers.ts";
import { messageKey, type Said } from "./said.ts";

/** For how long after a card the next message may well be about it. */
const RIGHT_AFTER_MS = 30 * 60_000;

/** The draft that the message with this `ts` started or changed, unless that is out of this writer's sight. */
async function draftOf(db: Db, { channel, message }: Said, ts: string): Promise<Thread | undefined> {
  const turn = await findTurnByKey(db, messageKey(channel, ts));
  const thread = turn && (await findThread(db, turn.threadId));
  // A draft that has moved to a DM has that person as its origin.
  const isTheirs = thread?.origin === message.user || (!thread?.channel && thread?.author === message.user);
  return isTheirs || thread?.channel === channel ? thread : undefined;
}

/** Small talk and a failure leave nothing to follow up, but a refusal may: "weekly, then". */
export async function draftJustBefore(db: Db, channel: string): Promise<Thread | undefined> {
  const thread = await findLatestThread(db, channel, RIGHT_AFTER_MS);
  if (!thread || thread.status === "discarded") return undefined;
  const outcome = thread.head === 0 ? (await findTurn(db, thread.id, 1))?.outcome : undefined;
  return outcome?.kind === "chatter" || outcome?.kind === "failed" ? undefined : thread;
}

/** The channel's latest draft, if it was asked for in this thread of someone's. */
async function draftFromThread(db: Db, channel: string, root: string): Promise<Thread | undefined> {
  const thread = await draftJustBefore(db, channel);
  const first = thread && (await findTurn(db, thread.id, 1))?.request;
  const sources = (first?.kind === "ask" && first.sources) || [];
  return sources.some((source) => "root" in source && source.root === root) ? thread : undefined;
}

/** The draft that a message outside any draft's thread may be about. */
async function draftNearby(db: Db, said: Said): Promise<Thread | undefined> {
  if (!said.root) return said.inDm ? draftJustBefore(db, said.channel) : undefined;
  const thread = await draftOf(db, said, said.root);
  return thread?.channel ? thread : draftFromThread(db, said.channel, said.root);
}

/** What to offer in place of acting, if the message is in doubt. `within` is the draft in whose thread it stands. */
export async function offerFor(db: Db, said: Said, within?: Thread): Promise<Offer | undefined> {
  const { message, root, inDm, mentioned } = said;
  const own = within ?? (message.edited && (await draftOf(db, said, message.ts)));
  const thread = own ?? (await draftNearby(db, said));
  const doubts: [Doubt, unknown][] = [
    ["edited", message.edited],
    ["through-app", message.bot_id],
    ["saved", within?.status === "saved" && !mentioned],
    ["after-card", !within && thread],
    ["reply", !within && inDm && root],
  ];
  const [why] = doubts.find(([, holds]) => holds) ?? [];
  if (!why) return undefined;
  const draft = thread && { thread: thread.id, title: (await findRevision(db, thread.id, thread.head))?.recipe.title };
  return { why, draft, mayBeNew: !own };
}
