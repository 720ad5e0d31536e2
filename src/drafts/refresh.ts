import { endedUnshown } from "../store/approvals.ts";
import { listVersions } from "../store/recipes.ts";
import type { Version } from "../store/records.ts";
import type { Db } from "../store/tables.ts";
import type { Threads } from "./threads.ts";

interface Cause {
  /** The same when the same change is told again. */
  key: string;
  by: string;
  threadId?: string;
}

export async function refreshCard(threads: Threads, id: string, { key, by }: Cause): Promise<void> {
  await threads.request(id, { key: `refresh:${id}:${key}`, by: { id: by }, from: {}, request: { kind: "refresh" } });
}

/**
 * Gives a turn to each other thread whose card or request a change has made untrue. Only the thread's own worker
 * writes to its messages, so they are put right in order.
 */
export async function refreshOthers(db: Db, threads: Threads, { name, version }: Version, cause: Cause): Promise<void> {
  // An older version's card has already said that it is replaced.
  const shown = [...(await listVersions(db, name, version, 2)), ...(await endedUnshown(db, { name }))];
  for (const id of new Set(shown.map(({ threadId }) => threadId))) {
    if (id && id !== cause.threadId) await refreshCard(threads, id, cause);
  }
}
