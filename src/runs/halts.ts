// The ways in which a run leaves its steps early.
import { Fault } from "../fault.ts";
import type { Run, RunEnding } from "../store/run-records.ts";

/** It is over: a gate or an approver said no, or a step failed. */
export class Ended extends Error {
  readonly ending: RunEnding;

  constructor(ending: RunEnding) {
    super(ending.why);
    this.ending = ending;
  }
}

/** It waits for people, and should be looked at again by `until` at the latest. */
export class Paused extends Error {
  readonly until: number;

  constructor(until: number) {
    super("paused");
    this.until = until;
  }
}

export const stateAfter = (ending?: RunEnding): Run["state"] =>
  ending
    ? (
        {
          gate: "stopped",
          rejected: "stopped",
          expired: "stopped",
          fault: "failed",
          cancelled: "cancelled",
          "turned-off": "cancelled",
          busy: "skipped",
          "no-match": "skipped",
          late: "missed",
          "too-many": "missed",
        } as const
      )[ending.why]
    : "done";

/** A fault of the moment or of the day. The recipe is not to blame for it. */
export const isPassing = (ending?: RunEnding): boolean =>
  ending?.why === "fault" && ["OUTAGE", "DAILY_CAP", "MODEL_ACCOUNT", "MCP_UNREACHABLE"].includes(ending.code);

/** The ending that a `Fault` gives a run. Anything else is not the run's doing, and is thrown on. */
export function faultEnding(error: unknown, step?: string): RunEnding {
  if (!(error instanceof Fault) || error.code === "CLAIM_LOST") throw error;
  return { why: "fault", step, code: error.code, text: error.message };
}
