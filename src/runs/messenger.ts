import type { Piece } from "../recipe/expand.ts";
import type { Decision } from "../store/decisions.ts";
import type { Notice, PlaybookUse, Run, Setup } from "../store/run-records.ts";
import { hashOf } from "../store/setups.ts";
import type { Claim } from "../work/claim.ts";
import type { Address } from "./guard.ts";
/** A run in the hands of the one worker that may write for it. */
export interface ClaimedRun {
  claim: Claim;
  run: Run;
  setup: Setup;
}

/**
 * How runs reach people. A call is repeated after `Unavailable` and after a crash, so none may do anything twice that
 * people would see. Each `key` names one post. A refusal is a `Fault`.
 */
export interface Messenger {
  /** `signal` aborts when no further page of it may go out. */
  send(claimed: ClaimedRun, key: string, to: Address, message: Piece[], signal: AbortSignal): Promise<void>;
  /** A playbook's answer, in its place or else in its owner's DM. Their reply to it continues the playbook. */
  answer(
    claimed: ClaimedRun,
    key: string,
    place: PlaybookUse["place"],
    text: string,
    signal: AbortSignal,
  ): Promise<void>;
  /** Resolves to where the question stands. */
  askApprover(claimed: ClaimedRun, key: string, asked: Decision): Promise<{ channel: string; ts: string }>;
  remindApprover(claimed: ClaimedRun, key: string, asked: Decision): Promise<void>;
  /** Makes the question say what has happened to it. */
  showDecision(claimed: ClaimedRun, decision: Decision): Promise<void>;
  /** For a run that was started by hand: makes its one message say how it stands. */
  showState(claimed: ClaimedRun): Promise<void>;
  /** A courtesy, which nothing waits for. */
  showProgress(claimed: ClaimedRun, step: string): void;
  tell(claim: Claim, key: string, notice: Notice): Promise<void>;
}

/** How the keys of all of a run's messages and questions start. */
export const postPrefix = ({ id }: Run): string => `run:${id}:`;

export const postName = (run: Run, ...parts: unknown[]): string => postPrefix(run) + hashOf(parts).slice(0, 16);
