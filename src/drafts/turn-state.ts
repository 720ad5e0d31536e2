import type { TeamCatalog } from "../catalog/check-context.ts";
import type { DraftRefusal, Outcome, Refusal, Revision, Thread, Turn } from "../store/records.ts";
import type { Db } from "../store/tables.ts";
/** One turn inside the transaction that answers it. */
export interface TurnState extends TeamCatalog {
  tx: Db;
  thread: Readonly<Thread>;
  turn: Turn;
  /** The newest revision. */
  head?: Revision;
}

/** What a turn's handler gives: the outcome, and what it changes of the thread. Both are stored together. */
export interface TurnAnswer {
  outcome: Outcome;
  changes?: Partial<Thread>;
}

export const blocked = (reason: Refusal | DraftRefusal): TurnAnswer => ({ outcome: { kind: "blocked", reason } });

export const failed = (code: string, text: string): TurnAnswer => ({ outcome: { kind: "failed", code, text } });
