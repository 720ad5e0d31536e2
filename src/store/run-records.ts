// What the JSON columns of runs hold. These shapes are a stored format: changing one needs a migration.

import type { Piece } from "../recipe/expand.ts";
import type { Named } from "../recipe/reach.ts";
import type { Recipe } from "../recipe/schema.ts";
import type { ReplyAddress } from "./records.ts";

/** A catalog entry that a recipe calls: a saved recipe, or a folder's playbook with its reference files. */
export type Called = { name: string } & (
  | { recipe: Recipe; version?: number }
  | { playbook: string; files: [path: string, text: string][] }
);

export interface NamedChannel {
  id: string;
  /** With its `#`. */
  name: string;
  isPrivate: boolean;
  isShared: boolean;
  /** How the recipe writes it, which stays when the channel is renamed. */
  written: string[];
  roles: Named["role"][];
}

/** All that is pinned at Turn on, or at a start by hand. */
export interface Setup {
  recipe: Recipe;
  /** A draft has none. */
  version?: number;
  called: Called[];
  inputs: Record<string, string>;
  timezone: string;
  channels: NamedChannel[];
  repos: string[];
}

export interface RunEvent {
  text: string;
  user: string;
  url: string;
  /** What else the model is told. */
  facts?: object;
  /** The Slack conversation or the repository that it happened in. */
  channel?: string;
  repo?: string;
  /** A reaction comes without its message, which the run reads when it starts. */
  unread?: { on: "slack.reaction"; channel: string; key: string; user: string; emoji?: string; ts?: string };
}

/** Why a run is not `done`. `step` is a title. */
export type RunEnding =
  | { why: "gate"; step: string; text: string; hasOnFail: boolean }
  | { why: "rejected" | "expired"; step: string; by?: string; hasOnFail: boolean }
  | { why: "fault"; step?: string; code: string; text: string }
  | { why: "cancelled" | "turned-off"; by?: string }
  | { why: "busy" | "late" | "no-match" | "too-many" };

/** A person's request that a playbook be followed. Each reply that continues it is a run of its own. */
export interface PlaybookUse {
  words: string;
  /** A message that they pointed at, in a conversation that Recipebot cannot read. */
  quoted?: string;
  /** The thread to read and to answer in. In their DM, a conversation needs none. */
  place?: { channel: string; thread?: string };
  /** The run that this one continues, and the first of them all, whose budget they share. */
  after?: { run: string; first: string };
}

export interface RunDetails {
  use?: PlaybookUse;
  event?: RunEvent;
  /** The draft that a test run tries. */
  draft?: { threadId: string; revision: number };
  ending?: RunEnding;
}

export interface Run extends RunDetails {
  id: string;
  name: string;
  version?: number;
  kind: "schedule" | "event" | "manual" | "test";
  owner: string;
  state: "queued" | "running" | "waiting" | "done" | "stopped" | "failed" | "cancelled" | "skipped" | "missed";
  /** The id of its `Setup`, until that is erased. */
  setup?: string;
  costUsd: number;
  /** The time that it has worked, without that spent waiting for people. */
  activeMs: number;
  /** How often Retry was pressed, and whether it can be now. */
  retries: number;
  retryable: boolean;
  dueAt?: string;
  startedAt?: string;
  endedAt?: string;
  at: string;
}

/** One thing that a run did, in the recipe's order. `item` is its lane's. */
export type Happening = { step: string; title: string; item?: string } & (
  | { kind: "result" | "held" | "refused"; text: string }
  | { kind: "verdict"; passed: boolean; text: string }
  | { kind: "message"; to: string[]; pieces: Piece[] }
  | { kind: "approval"; approvers: string[]; pieces: Piece[] }
  | { kind: "skipped" | "empty" }
);

/** Something that not everyone may read, or that is not public on GitHub. */
export type Source = { kind: "channel" | "connection"; name: string } | { kind: "internal" };

export interface RunReport {
  happenings: Happening[];
  sources: Source[];
}

/** What `{{previous.ID}}` stands for, and what the runs that wrote it had read. */
export interface Memory {
  results: [key: string, result: string][];
  sources: Source[];
}

export interface ApprovalRequest {
  title: string;
  item?: string;
  question: Piece[];
  approvers: string[];
  /** In milliseconds since 1970. */
  askedAt: number;
  until: number;
}

export interface ApprovalEnding {
  why: "approved" | "rejected" | "expired" | "closed";
  by?: string;
}

export type OffCause = { why: "person" | "archived"; by: string } | { why: "failures" | "owner-left" };

/** Something to tell a person, stored with the change that it tells of. */
export type Notice = { to: string; name: string } & (
  | { kind: "ended"; run: string }
  | { kind: "missed"; why: "late" | "too-many"; count: number; first: string; last: string }
  // `by` started a run by hand, which was in a due time's way, or is now what `{{run.previous}}` stands for.
  | { kind: "skipped"; dueAt: string; by?: string }
  | { kind: "previous-moved"; startedAt: string; by: string }
  | ({ kind: "turned-off"; version: number; setup: string } & OffCause)
  | { kind: "not-listening"; text: string }
  | { kind: "new-owner"; by: string; version: number }
  // Said once the recipe's ended runs have nothing on its way any more.
  | { kind: "confirmed"; what: "off" | "cancel"; runs: string[]; from: ReplyAddress }
  | { kind: "share"; run: string }
  // Told on the recipe's card.
  | { kind: "cost"; run: string }
);
