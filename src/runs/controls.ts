// What people can do to runs. Each only stores, and a worker does the rest.

import { turnOff } from "../store/activations.ts";
import { markQuestionAnswered } from "../store/conversations.ts";
import { forgetClosed, listDecisions, recordDecision } from "../store/decisions.ts";
import { eraseJournal, readJournal } from "../store/journal.ts";
import { insertNotice } from "../store/notices.ts";
import type { ReplyAddress } from "../store/records.ts";
import type { Run, Setup } from "../store/run-records.ts";
import { cancelRun, findRun, insertRun, isClosing, lockRun, updateRun } from "../store/runs.ts";
import { insertSetup } from "../store/setups.ts";
import type { Store } from "../store/store.ts";
import type { Db } from "../store/tables.ts";
import { AT_ONCE, wakeAt } from "../store/wakes.ts";
import { recordDueTimes } from "./due-times.ts";
import { partsToRedo } from "./journal.ts";
import type { RunScheduler } from "./scheduler.ts";

export interface ByHand extends Pick<Run, "owner" | "event" | "draft" | "use"> {
  /** What makes it the same start when it is delivered twice. */
  key: string;
  kind: "manual" | "test";
}

export type Controls = ReturnType<typeof createControls>;

export function createControls(store: Store, scheduler: RunScheduler) {
  async function change<T>(work: (tx: Db) => Promise<T>): Promise<T> {
    const result = await store.write(work);
    scheduler.poke();
    return result;
  }

  return {
    /** Resolves to the run's id, unless it had been started before. */
    start(setup: Setup, how: ByHand): Promise<string | undefined> {
      const name = (how.use && setup.called[0]?.name) || setup.recipe.name;
      return scheduler.submit(async (tx) => {
        if (how.use?.after && how.use.place) await markQuestionAnswered(tx, how.use.place, how.owner);
        return insertRun(tx, { ...how, name, version: setup.version, setup: await insertSetup(tx, setup) });
      });
    },

    /** Stores what a request to turn a recipe on refers to. */
    keep: (setup: Setup) => store.write((tx) => insertSetup(tx, setup)),

    /** Resolves to whether it was on. */
    turnOff: (name: string, by: string, from: ReplyAddress) =>
      change(async (tx) => {
        // A due time that came a moment ago gets its record too.
        await recordDueTimes(tx, name);
        const runs = await turnOff(tx, name, { why: "person", by });
        if (runs) await insertNotice(tx, { kind: "confirmed", what: "off", to: by, name, runs, from });
        return runs !== undefined;
      }),

    /** Without `from`, the run's own message confirms it. */
    cancel: (id: string, by: string, from?: ReplyAddress) =>
      change(async (tx) => {
        const run = await findRun(tx, id);
        if (run?.owner !== by) return "not-yours";
        if (!(await cancelRun(tx, id, { why: "cancelled", by }))) return "ended";
        if (from)
          await insertNotice(tx, { kind: "confirmed", what: "cancel", to: by, name: run.name, runs: [id], from });
        return "done";
      }),

    /** `retries` is how often it had been retried when the button was shown. */
    retry: (id: string, retries: number, by: string) =>
      change(async (tx) => {
        const run = await lockRun(tx, id);
        if (run?.owner !== by) return "not-yours";
        if (run.retries !== retries) return "retried";
        if (!run.setup) return "erased";
        if (!run.retryable) return "ended";
        if (await isClosing(tx, id)) return "busy";
        for (const key of partsToRedo(await readJournal(tx, id))) await eraseJournal(tx, id, key);
        await forgetClosed(tx, id);
        await updateRun(tx, {
          ...run,
          state: "queued",
          ending: undefined,
          endedAt: undefined,
          retryable: false,
          retries: retries + 1,
        });
        await wakeAt(tx, "runs", id, AT_ONCE);
        return "done";
      }),

    decide: (runId: string, step: string, approver: string, decision: "approve" | "reject") =>
      change(async (tx) => {
        const run = await lockRun(tx, runId);
        const all = await listDecisions(tx, { runId, step });
        const asked = all.find((one) => one.approver === approver);
        if (all.length > 0 && !asked) return "not-yours";
        if (asked?.decision) return "decided";
        const isOver = asked?.ending || all.some((one) => one.decision === "reject");
        if (!asked || isOver || run?.endedAt || Date.now() >= asked.request.until) return "ended";
        await recordDecision(tx, asked, decision);
        await wakeAt(tx, "runs", runId, AT_ONCE);
        return "done";
      }),

    /** Resolves to whether it had not been shared before. */
    share: ({ id, name, owner }: Run) =>
      change((tx) => insertNotice(tx, { kind: "share", to: owner, name, run: id }, `share:${id}`)),
  };
}
