// Erases a person's requests, results and private drafts. Each step is short and safe to repeat, so a server can keep running.

import { setTimeout as sleep } from "node:timers/promises";
import { listActivations, lockActivation, turnOff } from "./activations.ts";
import { deleteSetup, eraseRun, untoldNotices, unusedSetups } from "./erase.ts";
import { forgetInThread, threadsOf } from "./forget-drafts.ts";
import { markTold } from "./notices.ts";
import type { Run } from "./run-records.ts";
import { cancelRun, lockRun, toRun } from "./runs.ts";
import type { Store } from "./store.ts";
import type { Db } from "./tables.ts";
import { timestamp } from "./tables.ts";

/** A running server takes a cancelled run up within the first, and has closed it within the second. */
const [TAKEN_UP_MS, CLOSED_MS] = [3000, 15_000];
const POLL_MS = 100;
/** Lets a server have its turn at SQLite's one write lock. */
const BREAK_MS = 5;
/** In place of a draft's name, on a test run. */
const NO_NAME = "(erased)";

export interface Forgotten {
  requests: number;
  drafts: number;
  runs: number;
  turnedOff: string[];
}

type Write = Store["write"];

async function turnOffTheirs(db: Db, write: Write, person: string) {
  const owned = (await listActivations(db)).filter(({ owner }) => owner === person);
  for (const { name } of owned) {
    await write(async (tx) => {
      if ((await lockActivation(tx, name))?.owner === person) await turnOff(tx, name, { why: "person", by: person });
    });
  }
  return owned;
}

/** Those that they own or set off, and that still hold something of theirs. */
async function runsOf(db: Db, person: string): Promise<Run[]> {
  const rows = await db
    .selectFrom("runs")
    .selectAll()
    .where((is) =>
      is.or([
        is.and([is("owner", "=", person), is("setup", "is not", null)]),
        is.and([is("owner", "=", person), is("kind", "=", "test"), is("name", "<>", NO_NAME)]),
        is("details", "like", `%"user":"${person}"%`),
      ]),
    )
    .execute();
  return rows.map(toRun).filter(({ owner, event }) => owner === person || event?.user === person);
}

/** A server needs a run's rows to close its approvals and its message in Slack, so it gets a moment for that. */
async function letServerClose(db: Db, runs: Run[]): Promise<void> {
  const [ids, began] = [new Set(runs.map(({ id }) => id)), performance.now()];
  const all = db.selectFrom("runs").select("id");
  const isAnyIn = async (query: typeof all) => (await query.execute()).some(({ id }) => ids.has(id));
  for (let waited = 0; waited < CLOSED_MS; waited = performance.now() - began) {
    const isToBeTaken = waited < TAKEN_UP_MS && (await isAnyIn(all.where("wake_at", "<=", Date.now())));
    if (!isToBeTaken && !(await isAnyIn(all.where("pending", ">", 0)))) return;
    await sleep(POLL_MS);
  }
}

async function forgetRun(tx: Db, id: string): Promise<void> {
  // It may have been retried since it was cancelled.
  await cancelRun(tx, id, { why: "cancelled" });
  const run = await lockRun(tx, id);
  if (!run) return;
  const { name, owner, kind, state } = run;
  await eraseRun(tx, { ...run, event: undefined });
  if (kind === "test") await tx.updateTable("runs").set({ name: NO_NAME }).where("id", "=", id).execute();
  // What another owner's recipe remembers may quote this person's event.
  else if (state === "done")
    await tx.deleteFrom("memories").where("name", "=", name).where("owner", "=", owner).execute();
}

export async function forgetPerson(store: Store, person: string): Promise<Forgotten> {
  const { db } = store;
  const write: Write = (work) => store.write(work).finally(() => sleep(BREAK_MS));
  const began = timestamp();
  const setups = new Set<string | undefined>();

  // Requests go first, so that none can turn a recipe on afterwards.
  let [requests, drafts] = [0, 0];
  for (const id of await threadsOf(db, person)) {
    const erased = await write((tx) => forgetInThread(tx, id, person));
    requests += erased.requests;
    drafts += erased.drafts;
    for (const setup of erased.setups) setups.add(setup);
  }

  const owned = await turnOffTheirs(db, write, person);
  const runs = await runsOf(db, person);
  for (const { setup } of [...owned, ...runs]) setups.add(setup);
  for (const { id, endedAt } of runs) if (!endedAt) await write((tx) => cancelRun(tx, id, { why: "cancelled" }));
  await letServerClose(db, runs);
  for (const { id } of runs) await write((tx) => forgetRun(tx, id));
  await write((tx) => tx.deleteFrom("memories").where("owner", "=", person).execute());
  await write((tx) => tx.deleteFrom("conversations").where("person", "=", person).execute());

  for (const { id, notice } of await untoldNotices(db)) {
    const isOfErasedRun = "run" in notice && runs.some((run) => run.id === notice.run);
    // This one holds no words, and has the recipe's cards say that it is off.
    if (notice.kind !== "turned-off" && (notice.to === person || isOfErasedRun)) await write((tx) => markTold(tx, id));
  }
  for (const id of await unusedSetups(db, began)) if (setups.has(id)) await write((tx) => deleteSetup(tx, id, began));
  return { requests, drafts, runs: runs.length, turnedOff: owned.map(({ name }) => name) };
}
