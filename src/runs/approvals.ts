import { DAY_MS, HOUR_MS } from "../durations.ts";
import type { Piece } from "../recipe/expand.ts";
import type { Decision } from "../store/decisions.ts";
import {
  endDecisions,
  insertDecisions,
  listDecisions,
  markDecisionShown,
  recordAsked,
  unshownDecisions,
} from "../store/decisions.ts";
import type { ApprovalEnding, Run } from "../store/run-records.ts";
import type { Retry } from "../work/retry.ts";
import type { Visit } from "./effects.ts";
import { Paused } from "./halts.ts";
import type { Journal } from "./journal.ts";
import type { ClaimedRun, Messenger } from "./messenger.ts";
import { postName } from "./messenger.ts";

const USUAL_HOURS = 72;
const REMIND_AFTER_MS = DAY_MS;

function endingOf(decisions: Decision[], until: number): ApprovalEnding | undefined {
  const no = decisions.find(({ decision }) => decision === "reject");
  if (no) return { why: "rejected", by: no.approver };
  if (decisions.every(({ decision }) => decision === "approve")) return { why: "approved" };
  return Date.now() >= until ? { why: "expired" } : undefined;
}

interface Asking {
  claimed: ClaimedRun;
  messenger: Messenger;
  journal: Journal;
  retry: Retry;
}

/** Asks all approvers, once. Resolves to how that ended, or throws `Paused` while it has not. */
export async function awaitApproval(
  { claimed, messenger, journal, retry }: Asking,
  { path: step, title, item }: Visit,
  { question, hours = USUAL_HOURS }: { question: Piece[]; hours?: number },
  findApprovers: () => Promise<string[]>,
): Promise<ApprovalEnding> {
  const { claim, run } = claimed;
  const scope = { runId: run.id, step };
  const [known] = await retry(() => listDecisions(claim.db, scope));
  if (known?.ending) return known.ending;
  const askedAt = Date.now();
  const request = known?.request ?? {
    title,
    item,
    question,
    approvers: await retry(findApprovers),
    askedAt,
    until: askedAt + hours * HOUR_MS,
  };

  // A click locks the run as this does, so each one comes wholly before the ending or is refused.
  const { open, ending } = await claim.write(async (tx) => {
    if (!known) await insertDecisions(tx, run.id, step, request);
    const decisions = await listDecisions(tx, scope);
    const ending = endingOf(decisions, request.until);
    if (ending) await endDecisions(tx, scope, ending);
    return { open: decisions.filter(({ decision }) => !decision), ending };
  });
  if (ending) return ending;

  const remindAt = request.askedAt + REMIND_AFTER_MS;
  for (const asked of open) {
    const key = questionName(run, asked);
    if (!asked.message) {
      const message = await retry(() => messenger.askApprover(claimed, key, asked));
      await claim.write((tx) => recordAsked(tx, asked, message));
    } else if (Date.now() >= remindAt) {
      await journal.once(step, key, () =>
        retry(() => messenger.remindApprover(claimed, `${key}:again`, asked)).then(() => true),
      );
    }
  }
  throw new Paused(Date.now() < remindAt ? Math.min(remindAt, request.until) : request.until);
}

/** A retried run asks anew what its failure had closed. */
export const questionName = (run: Run, { step, approver, request }: Decision): string =>
  postName(run, step, approver, request.askedAt);

/** Makes each question of the run say what has been decided. */
export async function showDecisions(claimed: ClaimedRun, messenger: Messenger): Promise<void> {
  const { claim, run } = claimed;
  for (const decision of await unshownDecisions(claim.db, run.id)) {
    await messenger.showDecision(claimed, decision);
    await claim.write((tx) => markDecisionShown(tx, decision));
  }
}
