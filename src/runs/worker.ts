import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { setClaim } from "../store/claims.ts";
import { endDecisions } from "../store/decisions.ts";
import { readJournal, writeJournal } from "../store/journal.ts";
import { hasPostInDoubt } from "../store/posts.ts";
import type { RunEnding } from "../store/run-records.ts";
import { countAttempt, findRun, hasOwnMessage, noteProgress, readRun, updateRun } from "../store/runs.ts";
import { findSetup } from "../store/setups.ts";
import { timestamp } from "../store/tables.ts";
import { answerCalls, closeCalls, pendingOf } from "../store/wakes.ts";
import type { Claim } from "../work/claim.ts";
import { endsClaim, takeClaim } from "../work/claim.ts";
import type { StopSignals, Worker } from "../work/queue.ts";
import type { Retry } from "../work/retry.ts";
import { retryThroughOutage } from "../work/retry.ts";
import { showDecisions } from "./approvals.ts";
import { isTooLateToStart } from "./due-times.ts";
import { afterEnd, storePass } from "./endings.ts";
import { execute } from "./execute.ts";
import { Ended } from "./halts.ts";
import { createJournal } from "./journal.ts";
import type { ClaimedRun, Messenger } from "./messenger.ts";
import { postPrefix } from "./messenger.ts";
import { retryForAWhile } from "./outages.ts";
import type { PassResult, RunDependencies } from "./pass.ts";

/** A run that has been started this often, and never got anywhere, is taken to be what kills the process. */
const MOST_ATTEMPTS = 8;
const WATCH_MS = 1000;
/** A post that got no answer has landed, or never will, within this. */
const POST_SETTLES_MS = 10_000;

const BROKE_DOWN: RunEnding = {
  why: "fault",
  code: "BROKE_DOWN",
  text: "Recipebot broke down on this run. If it happens again, ask whoever runs Recipebot to look at its log.",
};

/** As the reason of an abort, it lets the pass report what it had done by then. */
const CANCELLED = new Ended({ why: "cancelled" });

/** Takes a run as far as it can go now: to its end, or to where it waits. */
export function createRunWorker(
  dependencies: RunDependencies,
  messenger: Messenger,
  log: Logger,
  { stopping, stopped }: StopSignals,
  onEnd: () => void,
): Worker {
  const { store } = dependencies;

  /** What people are shown must not keep a run from ending, so it is tried for a while, and then only logged. */
  const show = ({ run }: ClaimedRun, work: () => Promise<void>) =>
    retryForAWhile(stopped)(work).catch((err: unknown) => {
      if (endsClaim(err, stopped)) throw err;
      log.warn({ run: run.id, err }, "a run's state could not be shown");
    });

  /** Cancel, Approve and a takeover may all happen on another replica, so the store is asked. */
  async function watch(claimed: ClaimedRun, cancel: AbortController, until: AbortSignal): Promise<void> {
    while (await sleep(WATCH_MS, true, { signal: until }).catch(() => false)) {
      try {
        const isOver = (await findRun(store.db, claimed.run.id))?.endedAt || !(await claimed.claim.isHeld());
        if (isOver) return cancel.abort(CANCELLED);
        await showDecisions(claimed, messenger);
      } catch {
        // The next look, or the end of the pass, catches up.
      }
    }
  }

  async function pass(claimed: ClaimedRun, activeMs: () => number): Promise<Partial<PassResult>> {
    const { claim, run, setup } = claimed;
    const [cancel, over] = [new AbortController(), new AbortController()];
    const signal = AbortSignal.any([cancel.signal, stopped]);
    setMaxListeners(0, signal);
    const journal = createJournal(await claim.retry(() => readJournal(store.db, run.id)), (key, json, also) =>
      claim.write(async (tx) => {
        await writeJournal(tx, run.id, key, json);
        await also?.(tx);
        if ((await noteProgress(tx, run.id, activeMs())).endedAt) cancel.abort(CANCELLED);
      }),
    );
    const watching = watch(claimed, cancel, over.signal);
    const people = run.kind === "test" ? undefined : { claimed, messenger };
    const onStep = (title: string) => !hasOwnMessage(run) || messenger.showProgress(claimed, title);
    try {
      return await execute(dependencies, { run, setup, journal, signal, people, onStep });
    } catch (err) {
      // A run that is handed back did not kill its process. If this write fails, that only costs it an attempt.
      if (stopped.aborted) await claim.write((tx) => noteProgress(tx, run.id, activeMs())).catch(() => {});
      if (endsClaim(err, stopped)) throw err;
      if (!cancel.signal.aborted) log.error({ run: run.id, err }, "run broke down");
      return { ending: BROKE_DOWN };
    } finally {
      over.abort();
      await watching;
    }
  }

  /** Marks the run as running, unless it has ended or should not start. */
  const begin = (claim: Claim, id: string) =>
    claim.write(async (tx) => {
      const run = await readRun(tx, id);
      if (run.endedAt) return run;
      if ((await countAttempt(tx, id)) > MOST_ATTEMPTS)
        return storePass(tx, await noteProgress(tx, id, run.activeMs), { ending: BROKE_DOWN });
      if (isTooLateToStart(run)) return storePass(tx, run, { ending: { why: "late" } });
      return updateRun(tx, { ...run, state: "running", startedAt: run.startedAt ?? timestamp() });
    });

  async function advance(id: string, retry: Retry, seen: number): Promise<void> {
    const claim = await takeClaim(store, { table: "runs", id }, retry);
    let run = await begin(claim, id);
    const setup = await retry(() => findSetup(store.db, run.setup));
    const showState = (claimed: ClaimedRun) => !hasOwnMessage(run) || show(claimed, () => messenger.showState(claimed));
    if (setup && !run.endedAt) {
      await showState({ claim, run, setup });
      const [before, began] = [run.activeMs, performance.now()];
      const activeMs = () => before + Math.round(performance.now() - began);
      const result = await pass({ claim, run, setup }, activeMs);
      run = await claim.write(async (tx) => storePass(tx, await noteProgress(tx, id, activeMs()), result));
    }
    if (run.endedAt) {
      await claim.write((tx) => endDecisions(tx, { runId: id }, { why: "closed" }));
      await retry(() => store.write((tx) => afterEnd(tx, run)));
      if (run.state === "cancelled" && (await retry(() => hasPostInDoubt(store.db, postPrefix(run)))))
        await sleep(POST_SETTLES_MS, undefined, { signal: stopped });
    }
    if (setup) {
      const claimed = { claim, run, setup };
      await show(claimed, () => showDecisions(claimed, messenger));
      await showState(claimed);
    }
    await claim.write(async (tx) => {
      await (run.endedAt ? closeCalls(tx, "runs", id) : answerCalls(tx, "runs", id, seen));
      // A commit whose answer is lost is repeated, and must not then answer a call that has come since.
      await setClaim(tx, { table: "runs", id }, "");
    });
    if (run.endedAt) onEnd();
  }

  return async (id) => {
    const retry: Retry = (work) =>
      retryThroughOutage(work, stopped, (err) => log.warn({ run: id, err }, "waiting out an outage"));
    try {
      while (!stopping.aborted) {
        const seen = await retry(() => pendingOf(store.db, "runs", id));
        if (seen === 0) return true;
        await advance(id, retry, seen);
      }
    } catch (error) {
      if (!endsClaim(error, stopped)) throw error;
    }
    return false;
  };
}
