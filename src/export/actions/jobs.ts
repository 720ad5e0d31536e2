import { claudeArgs } from "./claude.ts";
import { expression, label, secret } from "./expression.ts";
import type { ModelTask, Task } from "./plan.ts";
import { type LanesJob, needsFiles, type Program, pushes, taskTools } from "./program.ts";
import { eventOf, readOnlyPaths } from "./triggers.ts";

export type Permissions = Record<string, "read" | "write">;

/** The lane that a job is in: its `each`, and the expression for its number. */
export interface Lane {
  each: LanesJob;
  number: string;
}

export const READ_TOKEN = "RECIPEBOT_GITHUB_READ_TOKEN";
export const WRITE_TOKEN = "RECIPEBOT_GITHUB_WRITE_TOKEN";
export const WORKSPACE = "ANTHROPIC_WORKSPACE_ID";
export const STEP_MINUTES = 60;

const HOME = `${expression("runner.temp")}/recipebot`;
// The action's input of this name serves only its sign-in without a key. A blank header would be refused.
const HEADERS = expression(`secrets.${WORKSPACE} && format('anthropic-workspace-id: {0}', secrets.${WORKSPACE}) || ''`);

export const folderOf = (name: string): string => `.github/recipebot/${name}`;
// A job may be called `done` or `fi`, which linters take for the shell's word unless it is quoted.
export const script = (command: string, job?: string): string =>
  `node "$RUNNER_TEMP/recipebot/main.mjs" ${command}${job ? ` "${job}"` : ""}`;
export const slackToken = () => ({ SLACK_BOT_TOKEN: secret("SLACK_BOT_TOKEN") });

export function permissionsOf(tasks: Task[]): Permissions {
  const tools = tasks.flatMap(taskTools);
  const contents = tasks.some(pushes) ? "write" : "read";
  if (!tools.some((tool) => tool.startsWith("github."))) return { contents };
  const level = tools.includes("github.write") ? "write" : "read";
  return { contents, issues: level, "pull-requests": level, actions: "read", checks: "read", statuses: "read" };
}

/** The script is copied out of the checkout before a model can edit it, or an event's commit replaces it. */
export function setUp({ recipe }: Program, options: { files?: boolean; pushes?: boolean } = {}): object[] {
  const folder = folderOf(recipe.name);
  const commit = options.files && eventOf(recipe.start)?.commit;
  const checkout = (more: object) => ({
    uses: "actions/checkout@v6",
    with: { "persist-credentials": options.pushes ?? false, ...more },
  });
  return [
    checkout(options.files ? {} : { "sparse-checkout": `/${folder}/`, "sparse-checkout-cone-mode": false }),
    { name: "Set up", run: `cp -r ${folder} "$RUNNER_TEMP/recipebot"` },
    ...(commit ? [checkout({ ref: expression(commit) })] : []),
  ];
}

export const download = (lane?: Lane): object => ({
  uses: "actions/download-artifact@v8",
  with: {
    pattern: lane ? `{${lane.each.list}.result,*.${lane.each.list}.${lane.number}.result}` : "*.result",
    path: `${HOME}/in`,
    "merge-multiple": true,
  },
});

export const upload = (job: string, lane?: Lane): object => ({
  if: expression("always()"),
  uses: "actions/upload-artifact@v7",
  with: {
    name: lane ? `${job}.${lane.each.list}.${lane.number}.result` : `${job}.result`,
    path: `${HOME}/out`,
    overwrite: true,
    "retention-days": 3,
  },
});

function modelSteps(task: ModelTask, { recipe }: Program, lane?: Lane): object[] {
  const lanes = lane ? lane.each.count : 1;
  const usd = lanes ? String(Math.floor(task.cents / lanes) / 100) : expression("steps.prepare.outputs.usd");
  const token = task.tools.includes("github.write") ? WRITE_TOKEN : task.tools.includes("github.read") && READ_TOKEN;
  const mayBeBot =
    recipe.start.kind === "event" ? recipe.start.on === "github.check_failed" : recipe.start.kind === "schedule";
  const steps = [
    { id: "prepare", name: "Write the prompt", run: script("prepare", task.id) },
    {
      id: "claude",
      uses: "anthropics/claude-code-action@v1",
      "timeout-minutes": recipe.budget?.minutes ? expression("fromJSON(steps.prepare.outputs.minutes)") : STEP_MINUTES,
      // The action fails when the last request crosses the budget, even with an answer. The next step decides.
      "continue-on-error": true,
      env: { ANTHROPIC_CUSTOM_HEADERS: HEADERS },
      with: {
        anthropic_api_key: secret("ANTHROPIC_API_KEY"),
        github_token: expression(token ? `secrets.${token} || github.token` : "github.token"),
        // A schedule or a check runs as whoever merged or pushed, which may be a bot, but never an outsider.
        allowed_bots: mayBeBot ? "*" : undefined,
        prompt: `Read ${HOME}/task/task.md to its end. It is my request: do what it says.`,
        claude_args: claudeArgs(task, usd, `${HOME}/task`, readOnlyPaths(recipe.start)),
      },
    },
    {
      id: "result",
      name: "Keep the answer",
      if: expression("!cancelled() && steps.prepare.outcome == 'success'"),
      env: { EXECUTION_FILE: expression("steps.claude.outputs.execution_file") },
      run: script("collect", task.id),
    },
  ];
  const onFail = {
    name: "Say that it failed",
    if: expression("failure() && steps.result.outputs.next == 'stop'"),
    env: slackToken(),
    run: script("on-fail", task.id),
  };
  return task.onFail ? [...steps, onFail] : steps;
}

function workOf(task: Task, program: Program, lane?: Lane): object[] {
  if (task.kind === "notify") return [{ name: "Post in Slack", env: slackToken(), run: script("notify", task.id) }];
  if (task.kind === "list") return [{ id: "result", name: "List the items", run: script("list", task.id) }];
  if (task.kind === "recall")
    return [{ id: "result", name: "Take the earlier answer", run: script("recall", task.id) }];
  return modelSteps(task, program, lane);
}

/** One job for each step, because a job is the smallest thing that GitHub gives its own permissions. */
export function taskJob(task: Task, program: Program, lane?: Lane) {
  const output = { list: "lanes", gate: "next", condition: "next", recall: "next", agent: "", notify: "" }[task.kind];
  const minutes = "prompt" in task ? (program.recipe.budget?.minutes ?? STEP_MINUTES) : 5;
  return {
    "runs-on": "ubuntu-latest",
    // Five minutes more than the model has, to say why it stopped.
    "timeout-minutes": Math.min(minutes + 5, 360),
    permissions: permissionsOf([task]),
    env: lane && { LANE: lane.number },
    outputs: output ? { [output]: expression(`steps.result.outputs.${output}`) } : undefined,
    steps: [
      ...setUp(program, { files: needsFiles(task) }),
      download(lane),
      ...workOf(task, program, lane),
      upload(task.id, lane),
    ],
  };
}

export const nameOf = (task: Task): string =>
  label(
    task.kind === "condition" || task.kind === "recall"
      ? `${task.title} (condition)`
      : task.kind === "list"
        ? `${task.title} (list)`
        : task.title,
  );
