import type { Logger } from "pino";
import { HOUR_MS } from "../durations.ts";
import { codeOf, Fault, Unavailable } from "../fault.ts";
import { forgetPost } from "../store/posts.ts";
import type { Outcome } from "../store/records.ts";
import { markDelivered, returnTurn } from "../store/turns.ts";
import { endsClaim, takeClaim } from "../work/claim.ts";
import { noteAttempt } from "../work/once.ts";
import type { StopSignals, Worker } from "../work/queue.ts";
import type { Retry } from "../work/retry.ts";
import { retryThroughOutage } from "../work/retry.ts";
import type { DraftSetup } from "./answer.ts";
import { answerTurn, storeAnswer } from "./answer.ts";
import { type ClaimedTurn, nextTurn } from "./claimed-turn.ts";
import type { Delivery } from "./delivery.ts";
import { failed } from "./turn-state.ts";

/** A turn that has been started this often, and never finished, is taken to be what kills the process. */
const MOST_ATTEMPTS = 5;

/** Longer than an ordinary outage. Slack reports some lasting faults as passing ones, and those must end too. */
const MOST_WAIT_HOURS = 12;
/** A server that was itself away for that long does not give up at its first failure. */
const LEAST_TRIES = 5;

const GAVE_UP = failed(
  "GAVE_UP",
  "Recipebot broke down on this request and gave up, so nothing was changed. Try it in other words; if it happens again, ask whoever runs Recipebot to look at its log.",
);

const outageKey = ({ turn }: ClaimedTurn): string => `outage:${turn.threadId}:${turn.number}`;

/** Repeats a delivery through an outage. The time counts from the turn's first failure, across restarts. */
function sendWithRetries<Result>(claimed: ClaimedTurn, send: () => Promise<Result>): Promise<Result> {
  let tries = 0;
  return claimed.retry(() =>
    send().catch(async (cause: unknown) => {
      const first = cause instanceof Unavailable && (await noteAttempt(claimed, outageKey(claimed)));
      const overdue = first && Date.now() - Date.parse(first.at) > MOST_WAIT_HOURS * HOUR_MS;
      if (++tries < LEAST_TRIES || !overdue) throw cause;
      const text = `Recipebot could not post for ${MOST_WAIT_HOURS} hours and gave up on this request. Ask again.`;
      throw new Fault("GAVE_UP", text, { cause });
    }),
  );
}

/** Works through a thread's turns in order. */
export function createDraftWorker(
  setup: DraftSetup,
  delivery: Delivery,
  log: Logger,
  { stopping, stopped }: StopSignals,
): Worker {
  const idsOf = ({ turn }: ClaimedTurn) => ({ thread: turn.threadId, request: `${turn.threadId}:${turn.number}` });

  /** A fault in one turn must not block the thread. */
  function logUnlessStopping(claimed: ClaimedTurn, err: unknown): void {
    if (endsClaim(err, stopped)) throw err;
    log.error({ ...idsOf(claimed), err }, "turn failed");
  }

  async function answer(claimed: ClaimedTurn): Promise<Outcome> {
    let failure = GAVE_UP;
    try {
      if (claimed.turn.attempts <= MOST_ATTEMPTS) {
        const uploaded = await sendWithRetries(claimed, () => delivery.begin(claimed));
        const onProgress = delivery.progress.bind(delivery, claimed);
        return await answerTurn(setup, claimed, { signal: stopped, onProgress }, uploaded);
      }
    } catch (error) {
      logUnlessStopping(claimed, error);
      if (error instanceof Fault) failure = failed(error.code, error.message);
    }
    return storeAnswer(claimed, async () => failure);
  }

  /** After too many crashes in delivery comes one attempt at an apology, and then nothing. */
  async function deliver(claimed: ClaimedTurn, outcome: Outcome): Promise<void> {
    const attempt = claimed.turn.outcome ? claimed.turn.attempts : 1;
    const tried = (send: Delivery["deliver"]) =>
      sendWithRetries(claimed, () => send(claimed, outcome)).then(
        () => true,
        (error) => logUnlessStopping(claimed, error),
      );
    const delivered = attempt <= MOST_ATTEMPTS && (await tried(delivery.deliver));
    if (!delivered && attempt <= MOST_ATTEMPTS + 1) await tried(delivery.apologise);
    await claimed.write(async (tx) => {
      await markDelivered(tx, claimed.turn);
      await forgetPost(tx, outageKey(claimed));
    });
  }

  async function finishTurn(claimed: ClaimedTurn): Promise<void> {
    const [began, costBefore] = [Date.now(), claimed.thread.costUsd];
    const outcome = claimed.turn.outcome ?? (await answer(claimed));
    const answered = Date.now();
    await deliver(claimed, outcome);
    const times = {
      waitMs: began - Date.parse(claimed.turn.at),
      answerMs: answered - began,
      deliverMs: Date.now() - answered,
    };
    const what = { kind: claimed.turn.request.kind, outcome: outcome.kind === "failed" ? outcome.code : outcome.kind };
    log.info({ ...idsOf(claimed), ...what, ...times, costUsd: claimed.thread.costUsd - costBefore }, "turn finished");
  }

  return async (thread) => {
    const retry: Retry = (work) =>
      retryThroughOutage(work, stopped, (err) => log.warn({ thread, err }, "waiting out an outage"));
    let claimed: ClaimedTurn | undefined;
    try {
      if (stopping.aborted) return false;
      const claim = await takeClaim(setup.store, { table: "threads", id: thread }, retry);
      while (!stopping.aborted) {
        claimed = await nextTurn(claim, thread);
        if (!claimed) return true;
        await finishTurn(claimed);
      }
      return false;
    } catch (error) {
      if (!endsClaim(error, stopped)) throw error;
      const turn = claimed?.turn;
      if (turn && codeOf(error) !== "CLAIM_LOST") await claimed?.write((tx) => returnTurn(tx, turn));
      return false;
    }
  };
}
