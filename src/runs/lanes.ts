import { Ended, Paused, stateAfter } from "./halts.ts";

const isStop = (error: unknown): boolean => error instanceof Ended && stateAfter(error.ending) === "stopped";

/**
 * Works on the items side by side, and returns only when no lane is busy any more. A lane that waits or is stopped
 * lets the others go on, so that one "no" does not undo a colleague's "yes". After a failure no further lane starts.
 */
export async function inLanes<Item, Result>(
  items: Item[],
  atOnce: number,
  work: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const [failures, pauses, stops]: [unknown[], Paused[], unknown[]] = [[], [], []];
  const left = items.entries();
  async function takeLanes(): Promise<void> {
    for (const [index, item] of left) {
      if (failures.length > 0) return;
      try {
        results[index] = await work(item, index);
      } catch (error) {
        if (error instanceof Paused) pauses.push(error);
        else (isStop(error) ? stops : failures).push(error);
      }
    }
  }
  await Promise.all(Array.from({ length: Math.min(atOnce, items.length) }, takeLanes));

  if (failures.length > 0) throw failures[0];
  if (pauses.length > 0) throw new Paused(Math.min(...pauses.map(({ until }) => until)));
  if (stops.length > 0) throw stops[0];
  return results;
}
