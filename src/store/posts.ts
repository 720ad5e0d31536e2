import { type Db, type Tables, timestamp } from "./tables.ts";

/** A message that we set out to post. Without `ts`, nobody knows yet whether it went up. */
export type Post = Tables["posts"];

export const findPost = (db: Db, key: string): Promise<Post | undefined> =>
  db.selectFrom("posts").selectAll().where("key", "=", key).executeTakeFirst();

export async function recordPost(tx: Db, key: string, channel: string, ts: string | null): Promise<void> {
  await tx
    .insertInto("posts")
    .values({ key, channel, ts, at: timestamp() })
    .onConflict((conflict) => conflict.column("key").doUpdateSet({ ts }))
    .execute();
}

/** For a post that certainly did not go up. */
export async function forgetPost(tx: Db, key: string): Promise<void> {
  await tx.deleteFrom("posts").where("key", "=", key).execute();
}

/** Whether a root message may have gone up in this channel lately without our knowing its `ts`. */
export async function hasRootInDoubt(db: Db, channel: string): Promise<boolean> {
  const lately = new Date(Date.now() - 10 * 60_000).toISOString();
  const inDoubt = db.selectFrom("posts").select("key").where("channel", "=", channel).where("ts", "is", null);
  return (await inDoubt.where("key", "like", "root:%").where("at", ">", lately).executeTakeFirst()) !== undefined;
}

/** Takes the turn to post a progress update, which all replicas share, unless one was taken within `gapMs`. */
export async function takeProgressSlot(tx: Db, gapMs: number): Promise<boolean> {
  const now = Date.now();
  const slot = tx.updateTable("recipebot").set({ value: now }).where("name", "=", "progress");
  // A slot far in the future was taken before the clock was set back.
  const free = slot.where((is) => is.or([is("value", "<=", now - gapMs), is("value", ">", now + gapMs)]));
  return (await free.returning("value").executeTakeFirst()) !== undefined;
}

/** Whether a post whose key starts like this may be on its way. */
export async function hasPostInDoubt(db: Db, keyStart: string): Promise<boolean> {
  const inDoubt = db.selectFrom("posts").select("key").where("ts", "is", null).where("key", "like", `${keyStart}%`);
  return (await inDoubt.executeTakeFirst()) !== undefined;
}
