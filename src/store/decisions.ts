// A run's approvals: a row for each person asked. Whoever writes here has locked the run.
import type { ApprovalEnding, ApprovalRequest } from "./run-records.ts";
import type { Db, Tables } from "./tables.ts";
import { fromJson } from "./tables.ts";

export interface Decision {
  runId: string;
  step: string;
  approver: string;
  request: ApprovalRequest;
  decision?: "approve" | "reject";
  /** The same in all rows of a request, and never changed. */
  ending?: ApprovalEnding;
  message?: { channel: string; ts: string };
}

type Id = Pick<Decision, "runId" | "step" | "approver">;
type Scope = Pick<Id, "runId"> & Partial<Id>;

const columnsOf = ({ runId, step, approver }: Scope) => ({
  run_id: runId,
  ...(step && { step }),
  ...(approver && { approver }),
});
const select = (db: Db, scope: Scope) =>
  db
    .selectFrom("decisions")
    .selectAll()
    .where((is) => is.and(columnsOf(scope)));
const update = (tx: Db, scope: Scope) => tx.updateTable("decisions").where((is) => is.and(columnsOf(scope)));

const toDecision = ({
  run_id,
  step,
  approver,
  request,
  decision,
  ending,
  channel,
  ts,
}: Tables["decisions"]): Decision => ({
  runId: run_id,
  step,
  approver,
  request: fromJson(request, "an approval"),
  decision: decision ?? undefined,
  ending: ending ? JSON.parse(ending) : undefined,
  message: channel && ts ? { channel, ts } : undefined,
});

export async function insertDecisions(tx: Db, run_id: string, step: string, request: ApprovalRequest): Promise<void> {
  const rows = request.approvers.map((approver) => ({
    run_id,
    step,
    approver,
    request: JSON.stringify(request),
    shown: 1,
  }));
  await tx
    .insertInto("decisions")
    .values(rows)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export const listDecisions = async (db: Db, scope: Scope): Promise<Decision[]> =>
  (await select(db, scope).orderBy("approver").execute()).map(toDecision);

/** Those whose message does not yet say what has happened. */
export const unshownDecisions = async (db: Db, runId: string): Promise<Decision[]> =>
  (await select(db, { runId }).where("shown", "=", 0).execute()).map(toDecision);

export async function recordAsked(tx: Db, id: Id, message: { channel: string; ts: string }): Promise<void> {
  await update(tx, id).set(message).execute();
}

export async function recordDecision(tx: Db, id: Id, decision: "approve" | "reject"): Promise<void> {
  await update(tx, id).set({ decision, shown: 0 }).execute();
}

/** Ends the requests that are still open. */
export async function endDecisions(tx: Db, scope: Scope, ending: ApprovalEnding): Promise<void> {
  await update(tx, scope)
    .where("ending", "is", null)
    .set({ ending: JSON.stringify(ending), shown: 0 })
    .execute();
}

/** Unless it has ended since it was read. */
export async function markDecisionShown(tx: Db, shown: Decision): Promise<void> {
  await update(tx, shown)
    .where("ending", shown.ending ? "is not" : "is", null)
    .set({ shown: 1 })
    .execute();
}

/** Lets a retried run ask again what its failure closed. */
export async function forgetClosed(tx: Db, runId: string): Promise<void> {
  await tx
    .deleteFrom("decisions")
    .where("run_id", "=", runId)
    .where("ending", "=", JSON.stringify({ why: "closed" }))
    .execute();
}
