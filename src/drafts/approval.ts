// With approvers, anyone else's change to the catalog is a request first. A request ends once, and then stays ended.

import type { Plan } from "../catalog/publish.ts";
import { lockAndSync, mayPublish, planChange, planSave } from "../catalog/publish.ts";
import { wholeDiff } from "../recipe/diff.ts";
import { same } from "../recipe/json.ts";
import { endApprovals, findApproval, insertApproval, openApprovals } from "../store/approvals.ts";
import type { DraftRefusal, Publication, Refusal } from "../store/records.ts";
import type { Db } from "../store/tables.ts";
import { findTurn } from "../store/turns.ts";
import type { TurnAnswer } from "./turn-state.ts";
import { blocked, type TurnState } from "./turn-state.ts";

async function planOf(state: TurnState, request: Publication): Promise<Plan | Refusal | DraftRefusal> {
  const { tx, thread, head } = state;
  if (request.kind === "change") return planChange(tx, state, request);
  const { revision } = request;
  if (thread.saved?.revision === revision) return { why: "already-saved", ...thread.saved };
  if (thread.status === "discarded") return { why: "discarded" };
  if (head?.number !== revision) return { why: "old-revision", revision, head: thread.head };
  return planSave(tx, state, head.recipe, { threadId: thread.id, base: head.base, editors: head.editors ?? [] });
}

function published({ thread, head }: TurnState, request: Publication, name: string, version: number): TurnAnswer {
  if (request.kind === "change") return { outcome: { kind: "changed", action: request.action, name, version } };
  const saved = { name, version, revision: request.revision };
  const former = (thread.saved ?? head?.base)?.name;
  const formerName = former === name ? undefined : former;
  return { outcome: { kind: "saved", ...saved, formerName }, changes: { status: "saved", saved } };
}

/** Turning a recipe on changes nothing that another request rests on. */
async function endOutdated(tx: Db, request: Publication, { name }: Plan, by: string): Promise<void> {
  if (request.kind === "save" || request.action !== "turn-on")
    await endApprovals(tx, { name }, { reason: "outdated", by });
}

async function askApprovers(
  state: TurnState,
  approvers: string[],
  request: Publication,
  plan: Plan,
): Promise<TurnAnswer> {
  const { tx, thread, turn } = state;
  const { name, recipes } = plan;
  for (const open of await openApprovals(tx, request.kind === "save" ? { threadId: thread.id } : { name })) {
    const asked = await findTurn(tx, open.threadId, open.turn);
    if (request.kind === "change" && !same(asked?.request, request)) continue;
    const stands =
      open.copies.length > 0 && asked?.outcome?.kind === "awaiting" && same(asked.outcome.approvers, approvers);
    if (stands) return blocked({ why: "already-waiting" });
    await endApprovals(tx, open, { reason: "replaced", by: turn.by.id });
  }
  await insertApproval(tx, { threadId: thread.id, turn: turn.number }, name);
  const [before, after] = recipes ?? [];
  return { outcome: { kind: "awaiting", approvers, name, diff: before && after && wholeDiff(before, after) } };
}

/** Changes the catalog, or asks the approvers to. */
export async function publish(state: TurnState, approvers: string[], request: Publication): Promise<TurnAnswer> {
  const { tx, thread, turn } = state;
  await lockAndSync(tx, state.catalog);
  const plan = await planOf(state, request);
  if ("why" in plan) return blocked(plan);
  // The conversation may have become private since its button was posted.
  if (request.kind === "save" && thread.private && !request.confirmed)
    return { outcome: { kind: "unconfirmed", revision: request.revision } };
  const by = turn.by.id;
  if (!mayPublish(approvers, by)) return askApprovers(state, approvers, request, plan);

  const answer = published(state, request, plan.name, await plan.carryOut({ by }));
  await endApprovals(tx, { threadId: thread.id }, { reason: "published", by, result: answer.outcome });
  await endOutdated(tx, request, plan, by);
  return answer;
}

/** An approver's answer. What they accept is checked again, since the team file and other recipes may have changed. */
export async function decide(state: TurnState, number: number, accept: boolean): Promise<TurnAnswer> {
  const { tx, thread, turn } = state;
  // Other threads end this one's requests only while they hold the catalog's lock.
  await lockAndSync(tx, state.catalog);
  const approval = await findApproval(tx, { threadId: thread.id, turn: number });
  const asked = await findTurn(tx, thread.id, number);
  if (!approval || approval.ending || (asked?.request.kind !== "save" && asked?.request.kind !== "change"))
    return { outcome: { kind: "too-late", ending: approval?.ending ?? { reason: "closed" } } };

  const by = turn.by.id;
  async function end(answer: TurnAnswer): Promise<TurnAnswer> {
    const ending = { reason: accept ? "accepted" : "declined", by, result: answer.outcome } as const;
    await endApprovals(tx, { threadId: thread.id, turn: number }, ending);
    return answer;
  }
  if (!accept) return end({ outcome: { kind: "declined" } });
  const plan = await planOf(state, asked.request);
  if ("why" in plan) return end(blocked(plan));
  const version = await plan.carryOut({ by: asked.by.id, approver: by });
  const answer = await end(published(state, asked.request, plan.name, version));
  await endOutdated(tx, asked.request, plan, asked.by.id);
  return answer;
}
