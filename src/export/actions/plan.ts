import type { AnswerKind } from "../../recipe/results.ts";
import type { StepOf } from "../../recipe/schema.ts";

/** The input that stands for `{{run.user}}`. No input of a recipe starts with an underscore. */
export const USER_INPUT = "_user";

/** What `plan.json` holds: all that `runtime/` knows of a recipe. People's text lives here, not in YAML. */
export interface Plan {
  name: string;
  title: string;
  timezone: string;
  minutes?: number;
  inputs: { name: string; default?: string }[];
  needsPrevious: boolean;
  /** When set, the recipe works on the files or events of these repositories and of no other. */
  homes?: string[];
  /** Who hears of a failed or empty run, unless the secret `RECIPEBOT_REPORT_TO` says otherwise. */
  reportTo?: string;
  /** The files and folders that no step may edit. */
  readOnly: string[];
  /** In the order in which they can run. */
  tasks: Task[];
}

/** The recipe that a step belongs to. A sub-recipe has its own step ids, and inputs written in its caller's terms. */
export interface Nesting {
  prefix: string;
  repos: string[];
  caller?: { nesting: Nesting; inputs: [name: string, text: string][] };
}

export interface Notice {
  to: string;
  message: string;
}

interface BaseTask {
  id: string;
  /** The step's id, behind those of the sub-recipe steps that lead to it: `review/draft`. */
  step: string;
  title: string;
  nesting: Nesting;
  /** For a job in a lane: the id of the job that lists the lanes. */
  list?: string;
}

export interface ModelTask extends BaseTask {
  kind: "agent" | "gate" | "condition";
  /** A file in `prompts/`. */
  prompt: string;
  tools: string[];
  /** Its share of the budget, for all its lanes together. */
  cents: number;
  answer: AnswerKind;
  /** Whether it may commit and push the files that the run has edited. */
  pushes?: boolean;
  /** The id of the gate job that sent the work back. */
  sentBackBy?: string;
  /** For a gate: whether failing means another attempt. */
  retries?: boolean;
  onFail?: Notice;
}

export interface ListTask extends BaseTask {
  kind: "list";
  over: StepOf<"each">["over"];
  maxLanes: number;
}

interface NotifyTask extends BaseTask, Notice {
  kind: "notify";
}

/** A `when` that an earlier step has too. */
export interface RecallTask extends BaseTask {
  kind: "recall";
  /** That earlier step. */
  judgedAt: string;
}

export type Task = ModelTask | RecallTask | ListTask | NotifyTask;
