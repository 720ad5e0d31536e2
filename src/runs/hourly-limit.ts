// Bounds what events can set off, such as a loop through another app. Each run has a slot, and no hour holds too many.

import { HOUR_MS } from "../durations.ts";
import { lockActivation } from "../store/activations.ts";
import type { Run, RunEnding } from "../store/run-records.ts";
import { nthLatestSlot, setSlot } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import type { Journal } from "./journal.ts";

/** How long a slot can be used after its time. */
const SLOT_MS = 60_000;

/** Resolves to nothing if the run may start now, and otherwise to its wait or its end. */
export async function awaitTurn(
  store: Store,
  { id, name, at }: Run,
  journal: Journal,
  perHour: number,
): Promise<{ pausedUntil: number; isQueued: true } | { ending: RunEnding } | undefined> {
  const latest = Date.parse(at) + HOUR_MS;
  const takeSlot = () =>
    store.write(async (tx) => {
      await lockActivation(tx, name);
      const free = Math.max(Date.now(), ((await nthLatestSlot(tx, name, id, perHour)) ?? 0) + HOUR_MS);
      if (free > Math.max(latest, Date.now())) return null;
      await setSlot(tx, id, free);
      return free;
    });
  if (journal.find("", "slot")) return undefined;
  let slot = journal.find<number | null>("", "planned");
  // After downtime the run starts later than planned, and has to count against that hour.
  if (slot === undefined || (slot !== null && Date.now() - slot > SLOT_MS)) slot = await takeSlot();
  const until = slot ?? latest;
  const mustWait = until > Date.now();
  if (!mustWait && slot === null) return { ending: { why: "too-many" } };
  await journal.put("", mustWait ? "planned" : "slot", slot);
  return mustWait ? { pausedUntil: until, isQueued: true } : undefined;
}
