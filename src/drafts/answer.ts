import type { DraftContext } from "../drafter/contract.ts";
import type { Pattern } from "../recipe/patterns.ts";
import type { Outcome, Request } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import type { Db } from "../store/tables.ts";
import { findRevision, updateThread } from "../store/threads.ts";
import { findTurn, markAnswered } from "../store/turns.ts";
import { decide, publish } from "./approval.ts";
import { askModel, type Models } from "./ask.ts";
import type { ClaimedTurn } from "./claimed-turn.ts";
import { applyHandEdits, redo, takeTheirs } from "./merging.ts";
import { applyPattern, discard, goBack, openSaved, undo } from "./revise.ts";
import type { SpendCaps } from "./spending.ts";
import { ledgerBudget } from "./spending.ts";
import type { TurnAnswer, TurnState } from "./turn-state.ts";
import { rewrite, write } from "./write.ts";

/** What answering a turn takes. Each handler is given its own part. */
export interface DraftSetup extends Models {
  store: Store;
  caps: SpendCaps;
  patterns: Pattern[];
  approvers: string[];
}

/** Stores a turn's outcome and whatever it changes, all at once. */
export const storeAnswer = (claimed: ClaimedTurn, work: (tx: Db) => Promise<TurnAnswer>): Promise<Outcome> =>
  claimed.write(async (tx) => {
    const { turn } = claimed;
    // A commit can go through just as its connection dies, and then this is tried again.
    const stored = (await findTurn(tx, turn.threadId, turn.number))?.outcome;
    if (stored) return stored;
    const { outcome, changes = {} } = await work(tx);
    await updateThread(tx, turn.threadId, changes);
    await markAnswered(tx, turn, outcome);
    return outcome;
  });

/** The model is asked outside any transaction. Everything else happens inside the one that stores the outcome. */
export async function answerTurn(
  setup: DraftSetup,
  claimed: ClaimedTurn,
  listening: Pick<DraftContext, "signal" | "onProgress">,
  uploaded?: string,
): Promise<Outcome> {
  const { team, catalog, store, caps } = setup;
  const { thread, turn, retry } = claimed;
  const { request } = turn;
  await retry(() => catalog.sync());
  // Not the claim's `write`: money is settled even by a worker that has lost its thread.
  const budget = ledgerBudget(
    (work) => retry(() => store.write(work)),
    caps,
    turn.by.id,
    `${thread.id}:${turn.number}`,
  );
  const handle =
    request.kind === "ask"
      ? await askModel(setup, claimed, request.text, { ...listening, budget })
      : (state: TurnState) => withoutModel(setup, state, request, uploaded);
  return storeAnswer(claimed, async (tx) =>
    handle({ team, catalog, tx, thread, turn, head: await findRevision(tx, thread.id, thread.head) }),
  );
}

async function withoutModel(
  { patterns, approvers }: DraftSetup,
  state: TurnState,
  request: Exclude<Request, { kind: "ask" }>,
  uploaded?: string,
): Promise<TurnAnswer> {
  switch (request.kind) {
    case "pattern":
      return applyPattern(state, patterns, request);
    case "edit":
      return applyHandEdits(state, request);
    case "write":
      return request.revision
        ? rewrite(state, request, request.revision)
        : write(state, request, uploaded ?? request.text ?? "");
    case "open":
      return openSaved(state, request.name);
    case "undo":
      return undo(state, request.revision);
    case "restore":
      return goBack(state, request.revision);
    case "redo":
      return redo(state);
    case "take-theirs":
      return takeTheirs(state, request.revision);
    case "refresh":
      return { outcome: { kind: "refreshed" } };
    case "discard":
      return discard(state);
    case "download":
      return { outcome: { kind: "download" } };
    case "decide":
      return decide(state, request.turn, request.accept);
    case "save":
    case "change":
      return publish(state, approvers, request);
  }
}
