import { randomUUID } from "node:crypto";
import type { Logger } from "pino";
import { codeOf, Fault } from "../fault.ts";
import type { Outcome } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { claimThread, findRevision, holdThread, updateThread } from "../store/threads.ts";
import { findTurn, markAnswered, markDelivered, returnTurn, takeTurn } from "../store/turns.ts";
import { answer } from "./answer.ts";
import { askModel, recordAnswer, withEarlierRequests } from "./ask.ts";
import type { Courier, Job } from "./courier.ts";
import { patiently } from "./patience.ts";
import { ledgerBudget } from "./spending.ts";
import type { Bench, Workshop } from "./workshop.ts";

/** A turn that has been started this often, and never finished, is taken to be what kills the process. */
const MOST_ATTEMPTS = 5;

const GAVE_UP: Outcome = {
  kind: "failed",
  code: "GAVE_UP",
  text: "Recipebot broke down on this request and gave up, so nothing was changed. Try it in other words; if it happens again, ask whoever runs Recipebot to look at its log.",
};

export interface Shift {
  /** Aborts when no further turn may start. */
  closing: AbortSignal;
  /** Aborts when turns in progress must be handed back. */
  closed: AbortSignal;
}

/** Works through a thread's turns in order. Resolves to whether it got to the end of them. */
export type Drain = (threadId: string) => Promise<boolean>;

export function createWorker(workshop: Workshop, store: Store, courier: Courier, log: Logger, shift: Shift): Drain {
  const persist = <T>(thread: string, work: () => Promise<T>) =>
    patiently(work, shift.closed, (err) => log.warn({ thread, err }, "waiting out an outage"));
  const mustStop = (error: unknown) => shift.closed.aborted || codeOf(error) === "CLAIM_LOST";

  /** Stores the outcome and whatever it changes, all at once. */
  function commit(job: Job, decide: (bench: Bench) => Promise<Outcome>): Promise<Outcome> {
    const { turn } = job;
    return job.write(async (tx, thread) => {
      // A commit can go through just as its connection dies, and then this runs again.
      const stored = (await findTurn(tx, thread.id, turn.number))?.outcome;
      if (stored) return stored;
      const head = await findRevision(tx, thread.id, thread.head);
      const outcome = await decide({ ...workshop, tx, thread, turn, head });
      await updateThread(tx, thread);
      await markAnswered(tx, turn, outcome);
      return outcome;
    });
  }

  async function answerTurn(job: Job): Promise<Outcome> {
    const { turn } = job;
    const { request, threadId } = turn;
    await persist(threadId, () => courier.begin(job));
    await persist(threadId, () => workshop.catalog.sync());
    if (request.kind !== "ask") return commit(job, (bench) => answer(bench, request));

    const { head, description } = await persist(threadId, async () =>
      job.thread.head > 0
        ? { head: await findRevision(store.db, threadId, job.thread.head), description: request.text }
        : { description: await withEarlierRequests(store.db, turn, request.text) },
    );
    const write: Store["write"] = (work) => persist(threadId, () => store.write(work));
    const result = await askModel(
      workshop,
      { description, turn, head },
      {
        budget: ledgerBudget(write, workshop.caps, turn.by.id, `${threadId}:${turn.number}`),
        signal: shift.closed,
        onProgress: (progress) => courier.progress(job, progress),
      },
    );
    return commit(job, (bench) => recordAnswer(bench, description, result));
  }

  async function runTurn(job: Job): Promise<void> {
    const { turn } = job;
    const turnLog = log.child({ thread: turn.threadId, request: `${turn.threadId}:${turn.number}` });
    const [began, costBefore] = [Date.now(), job.thread.costUsd];
    const survive = (err: unknown) => {
      if (mustStop(err)) throw err;
      turnLog.error({ err }, "turn failed");
    };
    const fail = (error: unknown) => {
      survive(error);
      return commit(job, async () =>
        error instanceof Fault ? { kind: "failed", code: error.code, text: error.message } : GAVE_UP,
      );
    };
    const crashing = turn.attempts > MOST_ATTEMPTS;
    const outcome =
      turn.outcome ?? (crashing ? await commit(job, async () => GAVE_UP) : await answerTurn(job).catch(fail));
    const answered = Date.now();

    const apologise = () => persist(turn.threadId, () => courier.apologise(job, outcome)).catch(survive);
    if (turn.outcome && crashing) {
      if (turn.attempts === MOST_ATTEMPTS + 1) await apologise();
    } else {
      await persist(turn.threadId, () => courier.deliver(job, outcome)).catch((error) => {
        survive(error);
        return apologise();
      });
    }
    await job.write((tx) => markDelivered(tx, turn));
    turnLog.info(
      {
        kind: turn.request.kind,
        outcome: outcome.kind === "failed" ? outcome.code : outcome.kind,
        waitMs: began - Date.parse(turn.at),
        answerMs: answered - began,
        deliverMs: Date.now() - answered,
        costUsd: job.thread.costUsd - costBefore,
      },
      "turn finished",
    );
  }

  return async (threadId) => {
    const claim = randomUUID();
    let job: Job | undefined;
    try {
      while (!shift.closing.aborted) {
        const first = !job;
        job = await persist(threadId, () => take(threadId, claim, first));
        if (!job) return true;
        await runTurn(job);
      }
    } catch (err) {
      if (!mustStop(err)) throw err;
      const handedBack = job?.turn;
      if (shift.closed.aborted && handedBack) await job?.write((tx) => returnTurn(tx, handedBack));
    }
    return false;
  };

  function take(threadId: string, claim: string, first: boolean): Promise<Job | undefined> {
    return store.write(async (tx) => {
      if (first) await claimThread(tx, threadId, claim);
      const thread = await holdThread(tx, threadId, claim);
      const turn = await takeTurn(tx, threadId);
      if (!turn) return undefined;
      const job: Job = {
        thread,
        turn,
        async write(work) {
          const [current, result] = await persist(threadId, () =>
            store.write(async (tx) => {
              const current = await holdThread(tx, threadId, claim);
              return [current, await work(tx, current)] as const;
            }),
          );
          job.thread = current;
          return result;
        },
      };
      return job;
    });
  }
}
