import type { Answer, Offer, Outcome, Session } from "./session.ts";

/** One connection of the team file, over as many sessions as it takes. */
export interface Link {
  offers(signal?: AbortSignal): Promise<Outcome<Offer[]>>;
  call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<Outcome<Answer>>;
  /** Makes the next use connect afresh. */
  renew(): void;
  close(): Promise<void>;
}

interface Shared {
  session: Session;
  started: Promise<Outcome<Offer[]>>;
  calls: number;
}

/** Stops waiting when `signal` aborts. The work carries on, since others may share it. */
function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

/**
 * `inTurn` sends one call at a time. Over stdio all calls share one pipe and one process, so that is the only way for
 * a call that kills or floods the server to leave no other write in doubt.
 */
export function createLink(newSession: () => Session, wanted: string[], inTurn: boolean): Link {
  const open = new Set<Shared>();
  let current: Shared | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  const end = (shared: Shared) => shared.session.close().finally(() => open.delete(shared));

  /** No new call goes to it, and it ends after those that it has. */
  function retire(shared: Shared): void {
    if (current === shared) current = undefined;
    if (shared.calls === 0) void end(shared);
  }

  function share(): Shared {
    if (current?.session.isLost()) retire(current);
    if (current) return current;
    const session = newSession();
    // A stdio server may hold a lock or a port until it has ended.
    const before = inTurn ? [...open].map((old) => old.calls === 0 && end(old)) : [];
    const shared: Shared = {
      session,
      calls: 0,
      started: Promise.all(before).then(async () => {
        const outcome = await session.start(wanted);
        if ("why" in outcome) retire(shared);
        return outcome;
      }),
    };
    open.add(shared);
    current = shared;
    return shared;
  }

  async function send(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<Outcome<Answer>> {
    signal.throwIfAborted();
    const shared = share();
    shared.calls++;
    try {
      const started = await unlessAborted(shared.started, signal);
      if ("why" in started) return { why: started.why, fate: "undelivered" };
      signal.throwIfAborted();
      const outcome = await shared.session.call(name, input, signal);
      if ("why" in outcome && outcome.fate !== "refused") retire(shared);
      return outcome;
    } finally {
      shared.calls--;
      if (current !== shared) retire(shared);
    }
  }

  return {
    offers: (signal) => unlessAborted(share().started, signal),
    async call(name, input, signal) {
      const before = queue;
      const mine = (async () => {
        await unlessAborted(before, signal);
        const outcome = await send(name, input, signal);
        return "why" in outcome && outcome.fate === "expired" ? send(name, input, signal) : outcome;
      })();
      if (inTurn) queue = Promise.allSettled([before, mine]).then(() => {});
      return mine;
    },
    renew: () => current && retire(current),
    async close() {
      await Promise.all([...open].map(end));
    },
  };
}
