import type { Generated, Kysely } from "kysely";
import { Fault } from "../fault.ts";
import type { Thread } from "./records.ts";
import type { Run } from "./run-records.ts";

// Times are ISO text and flags are 0 or 1, so that both databases read and write the same values.
// People's and models' text is only ever inside JSON, which spells out the NULs that PostgreSQL refuses.
export interface Tables {
  /** Counters. Its name also marks the database as ours. */
  recipebot: { name: "schema" | "catalog" | "progress"; value: number };
  threads: {
    id: string;
    author: string;
    channel: string | null;
    root: string | null;
    status: Thread["status"];
    head: number;
    state: string;
    turns: number;
    claim: string | null;
    updated_at: string;
  };
  turns: {
    thread_id: string;
    number: number;
    key: string;
    state: "waiting" | "answered" | "delivered";
    person: string;
    whereabouts: string;
    request: string;
    outcome: string | null;
    attempts: number;
    at: string;
  };
  revisions: { thread_id: string; number: number; revision: string };
  members: { thread_id: string; person: string };
  posts: { key: string; channel: string; ts: string | null; at: string };
  recipes: { name: string; version: number; archived: number; seq: number; person: string; at: string };
  versions: {
    name: string;
    version: number;
    recipe: string;
    person: string;
    approver: string | null;
    thread_id: string | null;
    restored: number | null;
    /** Missing in a store of format 1, which readers leave as it is. */
    editors: string | undefined;
    at: string;
  };
  archivals: { name: string; version: number; archived: number; person: string; approver: string | null; at: string };
  approvals: { thread_id: string; turn: number; name: string; copies: string; ending: string | null; shown: number };
  /** `month` marks the totals that usage is read from. `at` marks those of one run or request, which are pruned. */
  spend: { scope: string; micros: number; month?: string | null; at?: string | null };
  loads: { name: string; at: string };
  /** `expires` is in milliseconds since 1970. */
  reservations: { id: string; scopes: string; micros: number; expires: Generated<number>; waiting: Generated<number> };
  setups: { id: string; setup: string; at: string };
  /** The recipes that are on. `next_due` is in milliseconds since 1970, as are `wake_at` and `slot_at`. */
  activations: {
    name: string;
    version: number;
    owner: string;
    setup: string;
    next_due: number | null;
    listens: string | null;
    poll_at: number | null;
    state: string;
    at: string;
  };
  runs: Wakeable & {
    key: string;
    name: string;
    version: number | null;
    kind: Run["kind"];
    owner: string;
    state: Run["state"];
    setup: string | null;
    details: string;
    cost: number;
    active_ms: number;
    retries: number;
    retryable: number;
    attempts: number;
    slot_at: number | null;
    due_at: string | null;
    started_at: string | null;
    ended_at: string | null;
    logged?: number;
  };
  journal: { run_id: string; step: string; part: string; value: string };
  decisions: {
    run_id: string;
    step: string;
    approver: string;
    request: string;
    decision: "approve" | "reject" | null;
    ending: string | null;
    channel: string | null;
    ts: string | null;
    shown: number;
  };
  conversations: { channel: string; thread: string; person: string; run_id: string; asked: number; at: string };
  memories: { name: string; owner: string; memory: string };
  notices: Wakeable & { notice: string };
}

/** `pending` counts the calls on a worker that none has answered yet. At `wake_at` the scheduler makes one more. */
interface Wakeable {
  id: string;
  pending: number;
  wake_at: number | null;
  claim: string | null;
  at: string;
}

export type Db = Kysely<Tables>;

export const timestamp = (): string => new Date().toISOString();

/** Neither database notices a changed byte inside a text. */
export function fromJson<Value>(json: string, what: string): Value {
  try {
    return JSON.parse(json);
  } catch (cause) {
    const wayOut = "Whoever runs Recipebot can `recipebot restore` a backup into an empty store.";
    throw new Fault("STORE_DAMAGED", `The store is damaged: ${what} cannot be read. ${wayOut}`, { cause });
  }
}
