import { dollars } from "../../dollars.ts";
import type { ModelTask, Task } from "./plan.ts";
import type { LanesJob } from "./program.ts";
import type { Refuse } from "./refusals.ts";

/** A sum of money, and the tasks that must get by on it: a whole run's, or a sub-recipe's. */
export interface Cap {
  path: string;
  usd: number;
  tasks: Task[];
}

const WEIGHT = { agent: 3, gate: 3, condition: 1 };
/** Below this many cents for each unit of weight, a call would run out before it has read its task. */
const MIN_CENTS = 4;
/** What an `each` is weighed as, money allowing, when only the run can tell how many items there are. */
const LIKELY_LANES = 10;
const MAX_MATRIX = 256;
/** A job can list 1,000 artifacts, and each job of each lane leaves one. */
const MAX_LANE_JOBS = 850;

const isModel = (task: Task) => "prompt" in task;

/** Gives every call a fixed share, as if every retry happened, so that the shares cannot add up to more than a cap. */
export function shareBudget(caps: Cap[], lanes: LanesJob[], refuse: Refuse): void {
  const counts = new Map(lanes.map(({ list, count }) => [list, count]));
  const weigh = (task: ModelTask, likely: number) =>
    WEIGHT[task.kind] * (task.list ? (counts.get(task.list) ?? likely) : 1);
  for (const { path, usd, tasks } of caps) {
    const calls = tasks.filter(isModel);
    const total = (likely: number) => calls.reduce((sum, task) => sum + weigh(task, likely), 0);
    const cents = Math.floor(Number((usd * 100).toFixed(6)));
    let likely = LIKELY_LANES;
    while (likely > 0 && cents < total(likely) * MIN_CENTS) likely--;
    if (likely === 0) {
      const fix = `Raise it to ${dollars(Math.ceil((total(LIKELY_LANES) * MIN_CENTS) / 100))}, or use fewer items or retries.`;
      refuse("BUDGET", path, "Split over every step, lane and retry, the budget leaves too little for each.", fix);
    }
    for (const task of calls)
      task.cents = Math.min(task.cents, Math.floor((cents * weigh(task, likely)) / total(likely)));
  }
}

/** How many lanes an `each` has room for, given GitHub's limits and its share of the money. */
export function laneRoom(each: LanesJob, all: LanesJob[]): number {
  const jobs = all.reduce((sum, other) => sum + other.jobs.length, 0);
  const calls = each.count === undefined ? each.jobs.map((job) => job.task).filter(isModel) : [];
  const affordable = calls.map((task) => task.cents / (WEIGHT[task.kind] * MIN_CENTS));
  return Math.floor(Math.min(MAX_MATRIX, MAX_LANE_JOBS / jobs, ...affordable));
}
