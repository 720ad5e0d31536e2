import pLimit, { type LimitFunction } from "p-limit";
import { dollars } from "../dollars.ts";
import { HOUR_MS } from "../durations.ts";
import { Fault, Unavailable } from "../fault.ts";
import type { Budget } from "../model/budget.ts";
import type { Call, CallResult, Effort } from "../model/call.ts";
import type { Failure } from "../model/faults.ts";
import type { ModelSettings } from "../model/metered-call.ts";
import { meteredCall } from "../model/metered-call.ts";
import type { Recipe } from "../recipe/schema.ts";
import type { Team } from "../recipe/team.ts";
import type { Run, Setup } from "../store/run-records.ts";
import type { Store } from "../store/store.ts";
import type { Db } from "../store/tables.ts";
import type { SpentOn } from "../store/usage.ts";
import type { WordedCap } from "../work/money.ts";
import { countedCaps, createHolds } from "../work/money.ts";
import { retryThroughOutage } from "../work/retry.ts";
import type { Visit } from "./effects.ts";
import { retryForAWhile } from "./outages.ts";
export interface Models extends ModelSettings {
  model: string;
  effort: Effort;
}

export interface Paying {
  store: Store;
  models: Models;
  team: Team;
  run: Run;
  setup: Setup;
}

/** A run's own lanes may hold its money, one after another. */
const LONGEST_WAIT_MS = HOUR_MS;

export const runScope = (id: string): string => `run:${id}`;

export const budgetOf = ({ budget }: Recipe, { runs }: Team): number =>
  Math.min(budget?.costUsd ?? runs.defaultUsd, runs.maxUsd);

function spentOn({ run: { draft, name, kind }, setup }: Paying): SpentOn {
  if (draft) return { thread: draft.threadId };
  // A test run from the command line may be of a file.
  return kind !== "test" || setup.version ? { recipe: name } : undefined;
}

function runCaps({ run, setup, team }: Paying, { budgets }: Visit): WordedCap[] {
  const own = { path: "", name: run.name, usd: budgetOf(setup.recipe, team) };
  return [own, ...budgets].map(({ path, name, usd }) => ({
    scope: path ? `${runScope(run.use?.after?.first ?? run.id)}:${path}` : runScope(run.id),
    usd,
    refused: `\`${name}\` may cost ${dollars(usd)} a run, which leaves no room for another call. Raise its limit, or give it less to do.`,
  }));
}

const lines = new WeakMap<Run, Map<string, LimitFunction>>();

/** Lanes under the same caps ask for money in turn, so that one of them polls a busy cap, and not fifty. */
function lineFor(run: Run, { budgets }: Visit): LimitFunction {
  const [ofRun, path] = [lines.get(run) ?? new Map<string, LimitFunction>(), budgets.at(-1)?.path ?? ""];
  const line = ofRun.get(path) ?? pLimit(1);
  lines.set(run, ofRun.set(path, line));
  return line;
}

/**
 * Calls the model under the run's, the owner's and the workspace's caps, and waits out an outage. `record` commits a
 * finished call together with its cost, so that none is ever bought twice.
 */
export function paidCall(
  paying: Paying,
  visit: Visit,
  call: Call,
  record: (result: CallResult, settleIn: (tx: Db) => Promise<void>) => Promise<void>,
  onBegin: () => void,
): Promise<CallResult> {
  const { store, team, run, models } = paying;
  const { signal } = visit;
  const holds = createHolds({
    // Not the claim's, and not ended by Cancel: money is settled whatever becomes of the run.
    write: (work) =>
      retryThroughOutage(
        () => store.write(work),
        AbortSignal.timeout(600_000),
        () => {},
      ),
    caps: () => [...runCaps(paying, visit), ...countedCaps("runs", team.runs, run.owner, spentOn(paying))],
    waitMs: LONGEST_WAIT_MS,
    busy: new Fault("DAILY_CAP", "What is left of today's budget for runs was set aside for other runs for an hour."),
  });
  const budget: Budget = {
    reserve: (...wanted) => lineFor(run, visit)(() => holds.reserve(...wanted)),
    settle({ id }, usd, result) {
      const isFinished = result.ok || result.kind === "refused" || result.kind === "unusable" || result.kind === "cap";
      return holds.release(id, usd, isFinished ? (settleIn) => record(result, settleIn) : undefined);
    },
  };
  return retryForAWhile(signal)(async () => {
    const result = await meteredCall(models, call, { budget, signal, onBegin });
    if (result.ok) return result;
    signal.throwIfAborted();
    if (result.kind === "outage") throw new Unavailable(result.message, result.retryAfterMs);
    return result;
  });
}

export function faultOf(paying: Paying, visit: Visit, { kind, code, message }: Failure): Fault {
  if (kind === "setup") return new Fault("MODEL_ACCOUNT", message);
  if (kind !== "cap") return new Fault(code, message);
  return new Fault(
    runCaps(paying, visit).some(({ refused }) => message.endsWith(refused)) ? "RUN_CAP" : "DAILY_CAP",
    message,
  );
}
