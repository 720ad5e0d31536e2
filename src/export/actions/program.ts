import type { Recipe } from "../../recipe/schema.ts";
import type { Task } from "./plan.ts";

/** A way for the run to go on: a job has succeeded and, if `output` is given, has given that value. */
export interface Exit {
  job: string;
  output?: [name: string, value: string];
}

export interface TaskJob {
  task: Task;
  /** It runs once any of these is reached. */
  after: Exit[];
}

/** The matrix of an `each`. */
export interface LanesJob {
  id: string;
  title: string;
  /** The id of the job that lists the items. */
  list: string;
  /** How many items there are, if the recipe says. */
  count?: number;
  maxParallel?: number;
  jobs: TaskJob[];
}

/** A recipe as a chain of jobs, with sub-recipes inlined and retries unrolled. */
export interface Program {
  recipe: Recipe;
  repos: string[];
  /** The sub-recipes by name, each with the path of a step that leads to it. */
  called: Map<string, { recipe: Recipe; path: string }>;
  jobs: (TaskJob | LanesJob)[];
  /** Where the run has finished its steps. */
  end: Exit[];
  /** In the order in which they can run. */
  tasks: Task[];
  prompts: Map<string, string>;
  /** The names of the references in use, such as `run.previous`. */
  references: Set<string>;
}

export const START = "start";
export const KEEP_EDITS = "keep-edits";
export const REPORT = "report";

export const taskTools = (task: Task): string[] => ("tools" in task ? task.tools : []);
export const usesTool = (tasks: Task[], tool: string): boolean => tasks.some((task) => taskTools(task).includes(tool));

export const pushes = (task: Task): boolean => "pushes" in task && Boolean(task.pushes);

export const needsFiles = (task: Task): boolean =>
  task.kind === "list"
    ? "glob" in task.over
    : pushes(task) || taskTools(task).some((tool) => tool.startsWith("files."));

export const posts = (task: Task): boolean => task.kind === "notify" || ("onFail" in task && Boolean(task.onFail));
