// A person's part in drafts: all of those that only they can read or worked on, and their words in the others.

import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { isDmChannel } from "../recipe/recipients.ts";
import { endApprovals, openApprovals } from "./approvals.ts";
import { setClaim } from "./claims.ts";
import type { Request, Revision, Thread, Turn } from "./records.ts";
import { askerOf } from "./records.ts";
import type { Db } from "./tables.ts";
import { findThread, insertRevision, listRevisions, updateThread } from "./threads.ts";
import { appendTurn, turnsBefore } from "./turns.ts";

const ALL = 2 ** 30;
const ERASED = "This request was erased.";
const WITH_WORDS: Request["kind"][] = ["ask", "pattern", "edit", "write"];

export interface ForgottenThread {
  drafts: number;
  requests: number;
  /** Those that their requests to turn a recipe on referred to. */
  setups: string[];
}

/** Reads every turn, so it is not for a transaction. Whoever starts a thread, or takes it into their DM, has a turn in it. */
export async function threadsOf(db: Db, person: string): Promise<string[]> {
  const id = `%"id":"${person}"%`;
  const turns = db.selectFrom("turns").where((is) => is.or([is("person", "like", id), is("request", "like", id)]));
  const threads = turns
    .select("thread_id")
    .union(db.selectFrom("members").select("thread_id").where("person", "=", person));
  return (await threads.execute()).map((row) => row.thread_id);
}

/** A draft that others can read stays, unless it is in a private conversation or came to nothing, and nobody else worked on it. */
async function isTheirsAlone(tx: Db, thread: Thread, turns: Turn[], person: string): Promise<boolean> {
  const { id, author, channel, origin = "" } = thread;
  if (!channel || isDmChannel(channel)) return person === (/^[UW]/.test(origin) ? origin : author);
  const others = tx.selectFrom("members").select("person").where("thread_id", "=", id).where("person", "<>", person);
  const isShared =
    turns.some((turn) => turn.request.kind === "ask" && askerOf(turn).id !== person) ||
    (await others.executeTakeFirst()) !== undefined;
  return author === person && !isShared && (thread.private === true || thread.head === 0);
}

/** A first revision's cause also quotes the requests before it. */
function causeWithout({ by, cause }: Revision, person: string): string {
  const [own = "", ...earlier] = cause.split(/\n(?=Earlier, <@\w+> asked: )/);
  return [by === person ? ERASED : own, ...earlier.filter((one) => !one.startsWith(`Earlier, <@${person}>`))].join(
    "\n",
  );
}

/** Resolves to how many requests went. Clicks that have been answered hold no words, and the thread's history rests on them. */
async function eraseWords(tx: Db, thread: Thread, theirs: Turn[], person: string): Promise<number> {
  const { id: threadId } = thread;
  const turns = tx.selectFrom("turns").select("number").where("thread_id", "=", threadId);
  const unfinished = (await turns.where(sql<boolean>`state <> 'delivered'`).execute()).map(({ number }) => number);
  const gone = theirs.filter(({ request, number }) => WITH_WORDS.includes(request.kind) || unfinished.includes(number));
  for (const { number } of gone)
    await tx.deleteFrom("turns").where("thread_id", "=", threadId).where("number", "=", number).execute();
  for (const revision of await listRevisions(tx, threadId, ALL, ALL))
    await insertRevision(tx, threadId, { ...revision, cause: causeWithout(revision, person) });
  await tx.deleteFrom("members").where("thread_id", "=", threadId).where("person", "=", person).execute();
  const about = thread.author === person ? "" : thread.about;
  // Material does not say whose request pointed at it.
  if (gone.length > 0) await updateThread(tx, threadId, { about, material: undefined });

  const waiting = (await openApprovals(tx, { threadId })).filter(({ turn }) =>
    theirs.some(({ number }) => number === turn),
  );
  for (const approval of waiting) await endApprovals(tx, approval, { reason: "closed" });
  // The card may say that a request of theirs is in progress, or waits for an approver.
  if (waiting.length > 0 || gone.some(({ number }) => unfinished.includes(number)))
    await appendTurn(tx, randomUUID(), { threadId, by: { id: person }, from: {}, request: { kind: "refresh" } });
  return gone.length;
}

export async function forgetInThread(tx: Db, id: string, person: string): Promise<ForgottenThread> {
  // A worker may hold their words in memory. It can now store nothing, and the next one starts from what is left.
  await setClaim(tx, { table: "threads", id }, "");
  const thread = await findThread(tx, id);
  if (!thread) return { drafts: 0, requests: 0, setups: [] };
  const turns = await turnsBefore(tx, { threadId: id, number: ALL }, ALL);
  const theirs = turns.filter((turn) => askerOf(turn).id === person && turn.request.kind !== "refresh");
  const setups = theirs.flatMap(({ request }) => (request.kind === "change" && request.setup) || []);
  if (!(await isTheirsAlone(tx, thread, turns, person)))
    return { drafts: 0, requests: await eraseWords(tx, thread, theirs, person), setups };

  for (const table of ["turns", "revisions", "members", "approvals"] as const)
    await tx.deleteFrom(table).where("thread_id", "=", id).execute();
  await tx.deleteFrom("threads").where("id", "=", id).execute();
  return { drafts: Number(thread.head > 0), requests: theirs.length, setups };
}
