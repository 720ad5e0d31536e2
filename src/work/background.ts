import pLimit from "p-limit";
import type { Store } from "../store/store.ts";

/** Well under the ten connections of PostgreSQL's pool. */
const WRITES_AT_ONCE = 4;

/**
 * The same store, for work that comes in bursts and that nobody is waiting for. Its writes queue among themselves, so
 * a person's request never stands behind hundreds of them.
 */
export function inBackground(store: Store): Store {
  const inTurn = pLimit(WRITES_AT_ONCE);
  return { ...store, write: (work) => inTurn(() => store.write(work)) };
}
