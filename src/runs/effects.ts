// What the interpreter asks of the world: all that costs money or is seen by people.

import type { Piece, Scope } from "../recipe/expand.ts";
import type { Recipient } from "../recipe/recipients.ts";
import type { Answer } from "../recipe/results.ts";
import type { Question } from "../recipe/step-prompt.ts";
import type { ApprovalEnding, Called } from "../store/run-records.ts";

/** One visit to a step. */
export interface Visit {
  /** The same in every pass over the run, and for no other visit. */
  path: string;
  title: string;
  item?: string;
  /** The sub-recipes around it that have a budget of their own. */
  budgets: { path: string; name: string; usd: number }[];
  repos: string[];
  /** Whether an approval has been given on the way here. */
  isApproved: boolean;
  signal: AbortSignal;
  note(kind: "held" | "refused", text: string): void;
}

export type StepAnswer = Exclude<Answer, { problem: string }>;

export interface Effects {
  ask(visit: Visit, question: Question, tools: string[]): Promise<StepAnswer>;
  follow(visit: Visit, playbook: Extract<Called, { playbook: string }>, scope: Scope): Promise<StepAnswer>;
  /** Checks all recipients that are about to be sent to, before the first is. */
  expect(recipients: Recipient[]): void;
  /** Sends in the order of `to`. `onSent` hears how many have got it, for the case that it fails before the last. */
  send(visit: Visit, to: Recipient[], message: Piece[], onSent: (count: number) => void): Promise<void>;
  approve(visit: Visit, approvers: Recipient[], question: Piece[], hours?: number): Promise<ApprovalEnding>;
  listFiles(visit: Visit, glob: string): Promise<string[]>;
}
