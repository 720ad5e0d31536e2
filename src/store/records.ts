// What the JSON columns hold. These shapes are a stored format: changing one needs a migration.

import type { Findings } from "../recipe/checks/context.ts";
import type { Edit } from "../recipe/edits.ts";
import type { Recipe } from "../recipe/schema.ts";
import type { Details } from "../recipe/written.ts";

export interface Person {
  id: string;
  timezone?: string;
}

/** Where someone was when they asked, so that a private answer can reach them there. */
export interface ReplyAddress {
  channel?: string;
  thread?: string;
  responseUrl?: string;
}

export interface Version {
  name: string;
  version: number;
}

export interface Diff {
  changes: string[];
  removals: string[];
}

export interface Draft extends Findings {
  /** Or a written playbook, which has a recipe's shape. */
  recipe: Recipe;
  patternId?: string;
  reasoning: string;
  /** What the model said of an edit that left the steps, and so the reasoning, standing. */
  change?: string;
  assumptions: string[];
  questions: string[];
  /** The Slack ids that people gave, to tell them from ids that the model made up. */
  givenIds: string[];
  /** The catalog version that this draft grew from. */
  base?: Version;
  /** The revision that Undo goes back to. */
  parent?: number;
  /** Whose edits it holds, since the thread last saved. */
  editors?: string[];
  /** After a merge in which both sides changed the same thing: the other side, and the recipe if it had won. */
  clash?: { side: string; recipe: Recipe };
  /** A version whose changes saving this would undo. */
  takesBack?: number;
}

export interface Revision extends Draft {
  number: number;
  by: string;
  /** What was asked for, in a few words. */
  cause: string;
  /** A catalog entry that seemed to do this job already. */
  similar?: string;
  at: string;
}

export interface CatalogChange extends Version {
  kind: "change";
  action: "archive" | "unarchive" | "restore" | "turn-on";
  /** The id of the `Setup` to turn on. */
  setup?: string;
  /** The entry's `seq` when the person looked at it. */
  seen: number;
}

/** `confirmed` says that the person was told that a private draft becomes public. */
export type Publication = { kind: "save"; revision: number; confirmed?: boolean } | CatalogChange;

/** A part of a message that a request points at, as far as it could be read without asking Slack. */
export interface MessagePart {
  /** What it is, in a few words. */
  from: string;
  text: string;
  unread: string[];
  /** Slack's descriptions of the files that are still to be downloaded. */
  files: Record<string, unknown>[];
  /** The conversation that it was forwarded from; empty if Slack did not say. */
  forwardedFrom?: string;
}

/** What a request points at: a part of a message, or a thread up to the message that asks. */
export type Source = MessagePart | { channel: string; root: string; before: string };

/** A file in Slack, which the worker downloads. */
export interface UploadedFile {
  name: string;
  size: number;
  url_private: string;
}

/** A playbook's whole text, as `text` or in `file`. With `revision`, only what was changed in a form that showed that one. */
export interface Writing {
  kind: "write";
  text?: string;
  file?: UploadedFile;
  details?: Partial<Details>;
  revision?: number;
  redacted?: string[];
}

export type Request =
  // `typed` is a reply that already stands in the thread; `redacted` names the credentials taken out of `text`.
  // `asker` wrote the text, when someone else had it tried again; `replaces` is the turn that it words anew.
  | {
      kind: "ask";
      text: string;
      typed?: boolean;
      redacted?: string[];
      asker?: Person;
      replaces?: number;
      sources?: Source[];
    }
  | { kind: "pattern"; patternId: string; parameters: unknown }
  | { kind: "edit"; edits: Edit[]; revision?: number }
  | Writing
  | { kind: "open"; name: string }
  | { kind: "undo" | "restore" | "redo" | "take-theirs"; revision: number }
  // Of the recipe with this name, or else the one that this revision was saved as.
  | { kind: "download"; name?: string; revision?: number }
  | { kind: "discard" }
  // Changes nothing, and has the thread's messages say what is true now.
  | { kind: "refresh" }
  | { kind: "decide"; turn: number; accept: boolean }
  | Publication;

/** Why the catalog does not take a change. */
export type Refusal = { action: "save" | CatalogChange["action"]; name: string } & (
  | { why: "archived" | "is-folder" | "changed-since" }
  | { why: "errors" | "breaks-callers" | "has-callers"; details: string[] }
  // `version` is the newest one.
  | { why: "name-taken" | "behind" | "same"; version: number }
);

/** Why a thread does not take a request. */
export type DraftRefusal =
  | { why: "no-draft" | "nothing-earlier" | "nothing-newer" | "not-an-editor" | "discarded" | "already-waiting" }
  | { why: "no-revision" | "moved-on"; revision: number }
  | { why: "old-revision"; revision: number; head: number }
  | { why: "closed"; status: Thread["status"] }
  | ({ why: "already-saved"; revision: number } & Version);

export type Outcome =
  // `dropped` holds the model's notes that may no longer be true.
  | { kind: "revised"; revision: number; diff?: Diff; dropped?: string[] }
  | { kind: "unchanged" | "chatter"; text: string }
  // `servedBy` is an entry that the request named, which can be run instead.
  | { kind: "refused"; text: string; servedBy?: string }
  | { kind: "failed"; code: string; text: string }
  | { kind: "blocked"; reason: Refusal | DraftRefusal }
  // Formats 1 and 2 hold the words. `redo` is the revision whose edits can be redone on a newer version.
  | { kind: "blocked"; text: string; redo?: number }
  | { kind: "discarded" | "reopened" }
  | { kind: "download" }
  | { kind: "refreshed" }
  | { kind: "unconfirmed"; revision: number }
  | { kind: "awaiting"; approvers: string[]; name: string; diff?: Diff }
  | ({ kind: "saved"; revision: number; formerName?: string } & Version)
  | ({ kind: "changed"; action: CatalogChange["action"] } & Version)
  | { kind: "declined" }
  | { kind: "too-late"; ending: Ending };

/** How a request for approval ended. `closed` is one that ended in format 1, which kept no reason. */
export type Ending =
  | { reason: "accepted" | "declined" | "published"; by: string; result: Outcome }
  | { reason: "edited" | "discarded" | "outdated" | "replaced"; by: string }
  | { reason: "unreachable" | "closed" };

export interface Turn {
  threadId: string;
  number: number;
  by: Person;
  from: ReplyAddress;
  request: Request;
  outcome?: Outcome;
  /** How many workers have started on it since it last moved on. */
  attempts: number;
  at: string;
}

/** Whose words a turn carries, and so who "me" is. */
export const askerOf = ({ request, by }: Turn): Person => (request.kind === "ask" && request.asker) || by;

export interface ThreadState {
  /** Where it was asked for. A thread that only carries a catalog change or a download has no origin and no root message. */
  origin?: string;
  /** The conversation of its first request, which stays the same when it moves. */
  askedIn?: string;
  /** Whether its root waits until there is a draft. Until then it answers in private. */
  quiet?: boolean;
  /** What its requests pointed at, until that has gone into a revision. */
  material?: { from: string; text: string }[];
  /** The request that began it. */
  about: string;
  private?: boolean;
  /** How often it has had to move to a DM, and the sentence that says why it last did. */
  moves?: number;
  moved?: string;
  costUsd: number;
  saved?: Version & { revision: number };
}

export interface Thread extends ThreadState {
  id: string;
  author: string;
  channel?: string;
  root?: string;
  status: "open" | "saved" | "discarded";
  /** The newest revision; 0 while there is none. */
  head: number;
}
