import { createHash } from "node:crypto";
import { redactValue } from "../recipe/secrets.ts";
import { storableText } from "../recipe/words.ts";
import type { Person, ReplyAddress, Request, Thread } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { addMember, insertThread } from "../store/threads.ts";
import { appendTurn } from "../store/turns.ts";
import type { Queue } from "../work/queue.ts";

export interface Asking {
  /** What makes this request the same one when it is delivered twice. */
  key: string;
  by: Person;
  from: ReplyAddress;
}

type Submission = Asking & { request: Request };

type Stored = "added" | "duplicate" | "no-thread";

export interface Threads {
  /** Starts a thread with its first turn. A `quiet` one shows nothing to others until it has a draft. */
  start(submission: Submission, options?: Pick<Thread, "quiet">): Promise<Stored>;
  /** Adds a turn to a thread. Once this resolves to "added", the turn will be answered. */
  request(threadId: string, submission: Submission): Promise<Stored>;
}

/** A value as it is stored: without NULs, half characters or credentials, whose kinds are given in `found`. */
export function toStore<Value>(value: Value): { value: Value; found: string[] } {
  const storable = (_: string, text: unknown) => (typeof text === "string" ? storableText(text) : text);
  return redactValue<Value>(JSON.parse(JSON.stringify(value), storable));
}

function clean(request: Request): Request {
  const { value, found } = toStore(request);
  return (value.kind === "ask" || value.kind === "write") && found.length > 0 ? { ...value, redacted: found } : value;
}

export function createThreads(store: Store, queue: Pick<Queue, "enqueue" | "wake">): Threads {
  async function add(threadId: string, { key, ...turn }: Submission, thread?: Thread) {
    const result = await store.write(async (tx) => {
      if (thread) await insertThread(tx, thread);
      const result = await appendTurn(tx, key, { threadId, ...turn });
      if (result !== "added") return result;
      // From here on this person's replies count, even before this turn is answered.
      const { request } = turn;
      if (thread || (request.kind === "ask" && !request.typed && !request.asker))
        await addMember(tx, threadId, turn.by.id);
      await queue.enqueue?.(tx, threadId);
      return result;
    });
    if (result === "added") queue.wake(threadId);
    return result;
  }

  return {
    async start(submission, options) {
      const { key, by, from } = submission;
      const request = clean(submission.request);
      // The same key always makes the same thread, so a second delivery finds the first one's.
      const id = createHash("sha256").update(key).digest("hex").slice(0, 20);
      const origin = request.kind === "change" || request.kind === "download" ? undefined : (from.channel ?? by.id);
      const about = request.kind === "ask" ? request.text : (request.kind === "write" && request.file?.name) || "";
      const place = { origin, askedIn: from.channel, ...options };
      const thread: Thread = { id, author: by.id, ...place, about, status: "open", head: 0, costUsd: 0 };
      return add(id, { ...submission, request }, thread);
    },
    request: (threadId, submission) => add(threadId, { ...submission, request: clean(submission.request) }),
  };
}
