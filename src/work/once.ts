import type { Post } from "../store/posts.ts";
import { findPost, forgetPost, recordPost } from "../store/posts.ts";
import type { Db } from "../store/tables.ts";
import type { Claim } from "./claim.ts";
/** Something done outside the store, which no transaction can take back. A receipt says where it can be found. */
export interface OutsideAct {
  key: string;
  channel: string;
  /** Resolves to the receipt. */
  send(): Promise<string>;
  /** Looks for what an attempt with an unknown outcome may have done. */
  find(attempt: Post): Promise<string | undefined>;
  /** Whether this error shows that nothing was done. */
  wasRefused(error: unknown): boolean;
  /** Stored together with the receipt. */
  alsoStore?(tx: Db, receipt: string): Promise<unknown>;
}

/** Records that something is about to be sent. Resolves to the record of the first attempt, if this is a later one. */
export const noteAttempt = (claim: Claim, key: string, channel = ""): Promise<Post | undefined> =>
  claim.write(async (tx) => {
    const earlier = await findPost(tx, key);
    if (!earlier) await recordPost(tx, key, channel, null);
    return earlier;
  });

/** Does it once, however often this is called, and resolves to its receipt. */
export async function doOnce(claim: Claim, act: OutsideAct): Promise<string> {
  const { key, channel } = act;
  const earlier = await noteAttempt(claim, key, channel);
  const send = () =>
    act.send().catch(async (error: unknown) => {
      if (act.wasRefused(error)) await claim.write((tx) => forgetPost(tx, key));
      throw error;
    });
  async function findOrSend(attempt: Post): Promise<string> {
    const found = await act.find(attempt);
    // Looking takes time, in which another worker may have taken over and sent it. This throws if so.
    return found ?? noteAttempt(claim, key, channel).then(send);
  }
  const receipt = earlier?.ts ?? (await (earlier ? findOrSend(earlier) : send()));
  await claim.write(async (tx) => {
    await recordPost(tx, key, channel, receipt);
    await act.alsoStore?.(tx, receipt);
  });
  return receipt;
}
