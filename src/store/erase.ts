// What pruning and `forget` share: erasing a run's words, and the setups that nothing needs any more.

import { sql } from "kysely";
import type { Request } from "./records.ts";
import type { Notice, Run, RunEnding } from "./run-records.ts";
import { updateRun } from "./runs.ts";
import type { Db } from "./tables.ts";
import { fromJson } from "./tables.ts";
import { AT_ONCE } from "./wakes.ts";

/** The code of a fault stays, since it decides whether the failure counts against the recipe. */
function withoutWords(ending?: RunEnding): RunEnding | undefined {
  if (ending?.why === "fault") return { why: "fault", code: ending.code, text: "" };
  if (ending?.why === "gate") return { ...ending, step: "", text: "" };
  return ending && "step" in ending ? { ...ending, step: "" } : ending;
}

/**
 * Leaves the summary of a run that has ended and is locked. A worker that still has it loses its claim, and so can
 * store nothing more. Who set it off stays, so that `forget` can find what `{{previous.ID}}` kept of their event.
 */
export async function eraseRun(tx: Db, run: Run): Promise<void> {
  const event = run.event && { text: "", url: "", user: run.event.user };
  const use = run.use && { words: "" };
  await updateRun(tx, { ...run, event, use, ending: withoutWords(run.ending), retryable: false });
  const closed = { setup: null, claim: null, pending: 0, wake_at: null };
  await tx.updateTable("runs").set(closed).where("id", "=", run.id).execute();
  await tx.deleteFrom("journal").where("run_id", "=", run.id).execute();
  await tx.deleteFrom("decisions").where("run_id", "=", run.id).execute();
}

/** One can be given twice. A plain union would have SQLite read every notice. */
export async function untoldNotices(db: Db): Promise<{ id: string; notice: Notice }[]> {
  const all = db.selectFrom("notices").select(["id", "notice"]);
  const untold = all.where("wake_at", ">=", AT_ONCE).unionAll(all.where(sql<boolean>`pending > 0`));
  return (await untold.execute()).map(({ id, notice }) => ({ id, notice: fromJson(notice, "a notice") }));
}

/** Those of requests to turn a recipe on, and of notices. Each is read before what it can turn into. */
async function awaitedSetups(db: Db): Promise<Set<string | undefined>> {
  const turns = db.selectFrom("turns").select("request");
  const unanswered = await turns.where(sql<boolean>`state <> 'delivered'`).execute();
  const unapproved = await turns
    .innerJoin("approvals", (join) =>
      join.onRef("approvals.thread_id", "=", "turns.thread_id").onRef("approvals.turn", "=", "turns.number"),
    )
    .where((is) => is.or([is("ending", "is", null), is("shown", "=", 0)]))
    .execute();
  const requests = [...unanswered, ...unapproved].map(({ request }) => fromJson<Request>(request, "a request"));
  // Only this notice reads its setup, to find whom to tell.
  const notices = (await untoldNotices(db)).flatMap(({ notice }) =>
    notice.kind === "turned-off" && notice.why === "owner-left" ? notice : [],
  );
  return new Set([...requests, ...notices].map((one) => ("setup" in one ? one.setup : undefined)));
}

/** The setups that nothing refers to, among those that were last stored before `before`. */
export async function unusedSetups(db: Db, before: string): Promise<string[]> {
  const awaited = await awaitedSetups(db);
  const unused = await db
    .selectFrom("setups")
    .select("id")
    .where("at", "<", before)
    .where("id", "not in", db.selectFrom("activations").select("setup"))
    .where(sql<boolean>`not exists (select 1 from runs where setup = setups.id)`)
    .execute();
  return unused.map(({ id }) => id).filter((id) => !awaited.has(id));
}

/** One that has been stored again since `before` is wanted again, and stays. */
export async function deleteSetup(tx: Db, id: string, before: string): Promise<void> {
  await tx.deleteFrom("setups").where("id", "=", id).where("at", "<", before).execute();
}
