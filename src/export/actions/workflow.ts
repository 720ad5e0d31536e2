import { stringify } from "yaml";
import { after, expression, label, secret } from "./expression.ts";
import { download, folderOf, nameOf, permissionsOf, script, setUp, slackToken, taskJob, upload } from "./jobs.ts";
import { KEEP_EDITS, type LanesJob, type Program, REPORT, START, type TaskJob, usesTool } from "./program.ts";
import { triggerOf } from "./triggers.ts";

const SMALL = { "runs-on": "ubuntu-latest", "timeout-minutes": 10 };

function startJob(program: Program, guard: string, required: string[]): object {
  // Checked first, so that no money goes on a run that cannot deliver.
  const has = required.map((name) => [`HAS_${name}`, expression(`secrets.${name} != ''`)]);
  const env = { GITHUB_TOKEN: expression("github.token"), ...Object.fromEntries(has) };
  return {
    name: "Start",
    if: expression(guard),
    ...SMALL,
    permissions: { contents: "read", actions: program.references.has("run.previous") ? "read" : undefined },
    outputs: { next: expression("steps.result.outputs.next") },
    steps: [...setUp(program), { id: "result", name: "Start the run", env, run: script(START) }, upload(START)],
  };
}

const keepEditsJob = (program: Program): object => ({
  name: "Push the edits to a branch",
  ...after(program.end),
  ...SMALL,
  permissions: { contents: "write" },
  steps: [
    ...setUp(program, { files: true, pushes: true }),
    download(),
    { name: "Push what no step has published", run: script(KEEP_EDITS) },
    upload(KEEP_EDITS),
  ],
});

function reportJob(program: Program, needs: string[]): object {
  const env = {
    FAILED: expression("contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled')"),
    RECIPEBOT_REPORT_TO: secret("RECIPEBOT_REPORT_TO"),
    ...slackToken(),
  };
  return {
    name: "Report a failed or empty run",
    needs,
    if: expression(`always() && needs.${START}.result != 'skipped' && needs.${START}.outputs.next != 'stop'`),
    ...SMALL,
    permissions: { contents: "read" },
    steps: [
      ...setUp(program),
      { ...download(), "continue-on-error": true },
      { name: "Report", env, run: script(REPORT) },
    ],
  };
}

/** The workflow, and one that it calls for each `each` whose lanes have several jobs. */
export function workflowFiles(program: Program, required: string[], version?: number): Record<string, string> {
  const { name, title, start } = program.recipe;
  const files = new Map<string, object>();

  const entry = ({ task, after: exits }: TaskJob, each?: LanesJob): [string, object] => {
    const lane = each && { each, number: expression("inputs.lane") };
    return [task.id, { name: nameOf(task), ...after(exits), ...taskJob(task, program, lane) }];
  };

  function matrix(each: LanesJob): [string, object] {
    const lanes = `needs.${each.list}.outputs.lanes`;
    const head = {
      name: label(each.title),
      // GitHub fails a matrix with no legs.
      ...after([{ job: each.list }], `${lanes} != '[]'`),
      strategy: { "max-parallel": each.maxParallel, matrix: { lane: expression(`fromJSON(${lanes})`) } },
    };
    const number = expression("matrix.lane");
    const [only, second] = each.jobs;
    if (only && !second) return [each.id, { ...head, ...taskJob(only.task, program, { each, number }) }];

    const path = `.github/workflows/${name}.${each.id}.yml`;
    files.set(path, {
      name: label(`${title}: ${each.title}`),
      on: { workflow_call: { inputs: { lane: { type: "number", required: true } } } },
      permissions: {},
      jobs: Object.fromEntries(each.jobs.map((job) => entry(job, each))),
    });
    const permissions = permissionsOf(each.jobs.map((job) => job.task));
    return [each.id, { ...head, permissions, uses: `./${path}`, with: { lane: number }, secrets: "inherit" }];
  }

  const { on, guard } = triggerOf(program);
  const jobs = new Map([
    [START, startJob(program, guard, required)],
    ...program.jobs.map((job) => ("task" in job ? entry(job) : matrix(job))),
  ]);
  if (usesTool(program.tasks, "files.write")) jobs.set(KEEP_EDITS, keepEditsJob(program));
  jobs.set(REPORT, reportJob(program, [...jobs.keys()]));
  const concurrency = start.kind === "schedule" ? { group: `recipebot-${name}` } : undefined;
  const main = { name: label(title), on, permissions: {}, concurrency, jobs: Object.fromEntries(jobs) };

  const header = [
    `# Exported by Recipebot from ${name}${version ? `, version ${version}` : ""}. To change it, edit the recipe and export again.`,
    `# Its prompts and script are in ${folderOf(name)}/.`,
  ].join("\n");
  const yaml = (workflow: object) =>
    stringify(workflow, { lineWidth: 0, aliasDuplicateObjects: false, compat: "yaml-1.1" });
  const all = new Map([[`.github/workflows/${name}.yml`, main], ...files]);
  return Object.fromEntries([...all].map(([path, workflow]) => [path, `${header}\n${yaml(workflow)}`]));
}
