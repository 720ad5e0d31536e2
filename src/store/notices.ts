import { randomUUID } from "node:crypto";
import type { Notice } from "./run-records.ts";
import type { Db } from "./tables.ts";
import { fromJson, timestamp } from "./tables.ts";
import { AT_ONCE } from "./wakes.ts";
/** A second notice with the same `id` is dropped. */
export async function insertNotice(tx: Db, notice: Notice, id: string = randomUUID()): Promise<boolean> {
  const added = await tx
    .insertInto("notices")
    .values({ id, notice: JSON.stringify(notice), pending: 0, wake_at: AT_ONCE, at: timestamp() })
    .onConflict((conflict) => conflict.doNothing())
    .returning("id")
    .executeTakeFirst();
  return added !== undefined;
}

export async function readNotice(db: Db, id: string): Promise<{ notice: Notice; at: string }> {
  const { notice, at } = await db.selectFrom("notices").selectAll().where("id", "=", id).executeTakeFirstOrThrow();
  return { notice: fromJson(notice, "a notice"), at };
}

/** Only its id is kept, so that it is not told again. A response URL in it would let its holder post. */
export async function markTold(tx: Db, id: string): Promise<void> {
  await tx.updateTable("notices").set({ notice: "{}", pending: 0 }).where("id", "=", id).execute();
}
