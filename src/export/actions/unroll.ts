import { toName } from "../../recipe/name.ts";
import { referencesIn } from "../../recipe/references.ts";
import type { Recipe, Step, StepOf } from "../../recipe/schema.ts";
import { firstWithWhen, yieldsList } from "../../recipe/steps.ts";
import { reposOf } from "../../recipe/team.ts";
import { quoted } from "../../recipe/words.ts";
import type { ExportContext } from "../bundle.ts";
import type { Cap } from "./budget.ts";
import type { ModelTask, Nesting, Notice, Task } from "./plan.ts";
import { type Exit, KEEP_EDITS, type LanesJob, needsFiles, type Program, REPORT, START, usesTool } from "./program.ts";
import { OR_AGENT, type Refuse } from "./refusals.ts";
import { checkMessage, checkReference, defaultsOf, type Foreign, foreignIn, foreignInputs } from "./trust.ts";

const MAX_JOBS = 120;
const TOOLS = ["files.read", "files.write", "github.read", "github.write"];

/** Where in the recipe, its sub-recipes and their lanes a step stands. */
interface Position {
  nesting: Nesting;
  foreign: Foreign;
  /** The recipe whose steps these are, then those that called it. */
  recipes: [Recipe, ...Recipe[]];
  lanes?: LanesJob;
  sentBackBy?: string;
}

type Named = Pick<Step, "id" | "title">;

const next = (job: string, value: "go" | "stop" | "retry"): Exit[] => [{ job, output: ["next", value] }];

/**
 * A workflow cannot loop or call, so retries and sub-recipes are written out. Each function here takes the exits that
 * lead to a step, adds the step's jobs, and returns the exits that lead on.
 */
export function unroll(recipe: Recipe, { team, catalog }: ExportContext, refuse: Refuse) {
  const jobs: Program["jobs"] = [];
  const tasks: Task[] = [];
  const caps: Cap[] = [];
  const inlined: Program["called"] = new Map();
  const prompts = new Map<string, string>();
  const promptFiles = new Map<string, string>();
  const references = new Set<string>();
  const ids = new Set([START, KEEP_EDITS, REPORT]);
  let placed = 0;

  const repos = reposOf(recipe, team);
  const pathOf = (step: Named, at: Position) => `steps.${(at.nesting.prefix + step.id).split("/")[0]}`;

  /** Job ids ignore case, and so do some file systems. */
  function newId(wish: string): string {
    const stem = toName(wish) || "step";
    let id = stem;
    for (let count = 2; ids.has(id); count++) id = `${stem}-${count}`;
    ids.add(id);
    return id;
  }

  function use(path: string, texts: string[]): void {
    for (const { path: name } of texts.flatMap(referencesIn)) {
      references.add(name);
      checkReference(path, name, recipe.start, refuse);
    }
  }

  function base(step: Named, at: Position, texts: string[], suffix = "") {
    use(pathOf(step, at), texts);
    const key = at.nesting.prefix + step.id;
    return { id: newId(key + suffix), step: key, title: step.title, nesting: at.nesting, list: at.lanes?.list };
  }

  function add(task: Task, step: Named, after: Exit[], at: Position): string {
    const elsewhere = at.nesting.repos.join() !== repos.join() || (repos.length > 1 && recipe.start.kind !== "event");
    if (needsFiles(task) && elsewhere) {
      const message = `${quoted(step.title)} needs the files of several repositories, and a workflow has those of one.`;
      refuse("FILES", pathOf(step, at), message, "Use `github.read`, or give the recipe one repository.");
    }
    tasks.push(task);
    (at.lanes?.jobs ?? jobs).push({ task, after });
    return task.id;
  }

  function model(
    kind: ModelTask["kind"],
    step: Named,
    text: string,
    tools: string[],
    at: Position,
    more: string[] = [],
  ) {
    const job = base(step, at, [text, ...more], kind === "condition" ? "-when" : "");
    for (const tool of tools.filter((one) => !TOOLS.includes(one))) {
      const fix = `Use only the files and github tools, ${OR_AGENT}`;
      refuse("TOOL", pathOf(step, at), `GitHub Actions does not have the tool \`${tool}\`.`, fix);
    }
    const prompt = promptFiles.get(`${kind} ${job.step}`) ?? `${job.id}.md`;
    promptFiles.set(`${kind} ${job.step}`, prompt);
    prompts.set(prompt, text);
    return { ...job, kind, answer: "verdict" as const, prompt, tools, cents: Number.POSITIVE_INFINITY };
  }

  function noticeTexts(step: Named, field: string, sent: Notice | undefined, at: Position): string[] {
    if (sent) checkMessage(pathOf(step, at) + field, sent, at.foreign, refuse);
    return sent ? [sent.to, sent.message] : [];
  }

  function agent(step: StepOf<"agent">, after: Exit[], at: Position): Exit[] {
    const task = model("agent", step, step.prompt, step.tools ?? [], at);
    const answer = yieldsList(at.recipes[0], step) ? "list" : "text";
    const pushes = usesTool([task], "github.write") && usesTool([...tasks, task], "files.write");
    return [{ job: add({ ...task, answer, pushes, sentBackBy: at.sentBackBy }, step, after, at) }];
  }

  function gate(step: StepOf<"gate">, before: Step[], after: Exit[], at: Position): Exit[] {
    const { retry } = step;
    const from = before.findIndex((other) => other.id === retry?.step);
    const passed: Exit[] = [];
    let entry = after;
    for (let left = from < 0 ? 0 : (retry?.times ?? 0); ; left--) {
      const onFail = left > 0 ? undefined : step.onFail;
      const task = model("gate", step, step.check, step.tools ?? [], at, noticeTexts(step, ".onFail", onFail, at));
      passed.push(...next(add({ ...task, retries: left > 0, onFail }, step, entry, at), "go"));
      if (left <= 0 || placed > MAX_JOBS) return passed;
      entry = addStep(before, from, next(task.id, "retry"), { ...at, sentBackBy: task.id });
      entry = chain(before, entry, at, from + 1);
    }
  }

  function each(step: StepOf<"each">, after: Exit[], at: Position): Exit[] {
    if (at.lanes) {
      const message = `${quoted(step.title)} would start lanes inside a lane.`;
      refuse("NESTED_LANES", pathOf(step, at), message, "Run that recipe outside the `each`.");
      return after;
    }
    const { over, title } = step;
    const texts = "items" in over ? over.items : "input" in over ? [`{{inputs.${over.input}}}`] : undefined;
    const trusted = texts !== undefined && !foreignIn(texts.join(" "), at.foreign);
    const job = base(step, at, "glob" in over ? [over.glob] : (texts ?? []));
    const list = add({ ...job, kind: "list", over, maxLanes: 0 }, step, after, at);
    const count = "items" in over ? over.items.length : undefined;
    const limits = at.recipes.flatMap((caller) => caller.maxConcurrent ?? []);
    const maxParallel = limits.length > 0 ? Math.min(...limits) : undefined;
    const lanes: LanesJob = { id: newId(`${list}-lanes`), title, list, count, maxParallel, jobs: [] };
    chain(step.steps, [], { ...at, lanes, foreign: trusted ? at.foreign : new Set([...at.foreign, "item"]) });
    jobs.push(lanes);
    return [{ job: lanes.id }, { job: list, output: ["lanes", "[]"] }];
  }

  function inline(step: StepOf<"recipe">, after: Exit[], at: Position): Exit[] {
    const path = pathOf(step, at);
    const called = catalog.find(step.recipe)?.recipe;
    const noSteps = `\`${step.recipe}\` is not a saved recipe, so it has no steps to make jobs of.`;
    if (!called) refuse("SUBRECIPE", path, noSteps, `Write its work as steps, ${OR_AGENT}`);
    if (!called || at.recipes.some((caller) => caller.name === step.recipe)) return after;
    inlined.set(called.name, { recipe: called, path });
    const { costUsd, minutes } = called.budget ?? {};
    if (minutes && minutes < (recipe.budget?.minutes ?? Number.POSITIVE_INFINITY)) {
      const message = `GitHub Actions cannot give \`${called.name}\` its own limit of ${minutes} minutes.`;
      refuse("SUBRECIPE", path, message, `Limit this recipe to ${minutes} minutes or less.`);
    }
    const inputs = [...new Map([...defaultsOf(called, refuse), ...Object.entries(step.inputs ?? {})])];
    for (const [, text] of inputs) use(path, [text]);
    const own = reposOf(called, team);
    const nesting = {
      prefix: `${at.nesting.prefix}${step.id}/`,
      repos: own.length > 0 ? own : at.nesting.repos,
      caller: { nesting: at.nesting, inputs },
    };
    const first = tasks.length;
    const exits = chain(called.steps, after, {
      ...at,
      nesting,
      foreign: foreignInputs(inputs, at.foreign),
      recipes: [called, ...at.recipes],
    });
    if (costUsd) caps.push({ path, usd: costUsd, tasks: tasks.slice(first) });
    return exits;
  }

  function body(step: Step, before: Step[], after: Exit[], at: Position): Exit[] {
    if (step.kind === "agent") return agent(step, after, at);
    if (step.kind === "gate") return gate(step, before, after, at);
    if (step.kind === "each") return each(step, after, at);
    if (step.kind === "recipe") return inline(step, after, at);
    if (step.kind === "approval") {
      const message = `GitHub Actions cannot wait for the approval ${quoted(step.title)}.`;
      refuse("APPROVAL", pathOf(step, at), message, `Use a gate in its place, ${OR_AGENT}`);
      return after;
    }
    const job = base(step, at, noticeTexts(step, "", step, at));
    return [{ job: add({ ...job, kind: "notify", to: step.to, message: step.message }, step, after, at) }];
  }

  function addStep(steps: Step[], index: number, after: Exit[], at: Position): Exit[] {
    const step = steps[index];
    if (Math.max(++placed, tasks.length) > MAX_JOBS) {
      const message = `With its retries and sub-recipes it needs more than ${MAX_JOBS} jobs.`;
      refuse("TOO_MANY_JOBS", "steps", message, "Retry fewer times, or go back fewer steps.");
    }
    if (!step || placed > MAX_JOBS) return after;
    if (!step.when) return body(step, steps.slice(0, index), after, at);
    const first = firstWithWhen(at.recipes[0], step);
    const task: Task =
      first === step
        ? model("condition", step, step.when, [], at)
        : { ...base(step, at, [], "-when"), kind: "recall", judgedAt: at.nesting.prefix + first.id };
    const when = add(task, step, after, at);
    return [...body(step, steps.slice(0, index), next(when, "go"), at), ...next(when, "stop")];
  }

  function chain(steps: Step[], after: Exit[], at: Position, from = 0): Exit[] {
    return steps.slice(from).reduce((exits, _, index) => addStep(steps, from + index, exits, at), after);
  }

  const defaults = defaultsOf(recipe, refuse);
  for (const [name, text] of defaults) use(`inputs.${name}`, [text]);
  const top: Position = {
    nesting: { prefix: "", repos },
    foreign: foreignInputs(defaults, new Set()),
    recipes: [recipe],
  };
  let entry = next(START, "go");
  if (recipe.start.kind === "event" && recipe.start.where) {
    const event = { id: "(event)", title: "Does the event match?" };
    entry = next(add(model("condition", event, recipe.start.where, ["github.read"], top), event, entry, top), "go");
  }
  const end = chain(recipe.steps, entry, top);
  const program: Program = { recipe, repos, called: inlined, jobs, end, tasks, prompts, references };
  return { program, caps };
}
