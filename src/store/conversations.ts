// Where a playbook last answered a person, so that their reply there can continue it.
import { isDmChannel } from "../recipe/recipients.ts";
import type { Db } from "./tables.ts";
import { timestamp } from "./tables.ts";

interface Where {
  channel: string;
  /** Empty for the DM itself. */
  thread: string;
  person: string;
}

export interface Conversation {
  runId: string;
  /** Whether the answer asked them something. */
  asked: boolean;
  at: string;
}

export async function recordConversation(tx: Db, where: Where, runId: string, asked: boolean): Promise<void> {
  const latest = { run_id: runId, asked: Number(asked), at: timestamp() };
  await tx
    .insertInto("conversations")
    .values({ ...where, ...latest })
    .onConflict((conflict) => conflict.columns(["channel", "thread", "person"]).doUpdateSet(latest))
    .execute();
}

export async function findConversation(db: Db, { channel, thread, person }: Where): Promise<Conversation | undefined> {
  const row = await db
    .selectFrom("conversations")
    .selectAll()
    .where((is) => is.and({ channel, thread, person }))
    .executeTakeFirst();
  return row && { runId: row.run_id, asked: row.asked > 0, at: row.at };
}

/** In a channel, only the first reply answers its question. */
export async function markQuestionAnswered(
  tx: Db,
  { channel, thread = "" }: { channel: string; thread?: string },
  person: string,
): Promise<void> {
  if (!isDmChannel(channel))
    await tx
      .updateTable("conversations")
      .set({ asked: 0 })
      .where((is) => is.and({ channel, thread, person }))
      .execute();
}

/** A question in the DM can be answered there or in its thread, and is open in neither once an answer has had its run. */
export async function closeQuestion(tx: Db, channel: string, person: string, run_id: string): Promise<void> {
  await tx
    .updateTable("conversations")
    .set({ asked: 0 })
    .where((is) => is.and({ channel, person, run_id }))
    .execute();
}
