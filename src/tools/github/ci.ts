import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import type { Chunks } from "./body.ts";
import type { Client, Data } from "./client.ts";
import { gitHubTool, inRepo } from "./define.ts";
import { nothingIf } from "./faults.ts";
import { lines, list, named, PER_PAGE, row, type Show } from "./format.ts";
import { instantOf, number, page, ref, time } from "./inputs.ts";

export type WorkflowRun = Data<"GET /repos/{owner}/{repo}/actions/runs/{run_id}">;
type Job = Data<"GET /repos/{owner}/{repo}/actions/jobs/{job_id}">;

export const FAILED = ["failure", "timed_out"] as const;

const ERROR = "##[error]";
const TAIL = 8000;
const AFTER_ERROR = 500;
const LOGS_SHOWN = 3;

const stateOf = (of: { conclusion: string | null; status: string | null }) => of.conclusion ?? of.status;
const hasFailed = ({ conclusion }: { conclusion: string | null }) => FAILED.some((each) => each === conclusion);

const runRow = (run: WorkflowRun, show: Show): string =>
  row(
    `${run.name}: ${stateOf(run)}`,
    (run.run_attempt ?? 1) > 1 && `attempt ${run.run_attempt}`,
    `${run.event} on ${run.head_branch} (${run.head_sha.slice(0, 7)}) by ${show.person(run.actor)}`,
    run.display_title,
    show.time(run.created_at),
    run.html_url,
  );

/** A fine-grained token cannot read check runs, so these are Actions' runs and other services' statuses. */
export async function checksOf(github: Client, sha: string): Promise<string> {
  const hidden = nothingIf("GITHUB_FORBIDDEN", "GITHUB_NOT_FOUND");
  const [runs, statuses] = await Promise.all([
    github.request("GET /repos/{owner}/{repo}/actions/runs", { head_sha: sha, per_page: 100 }).catch(hidden),
    github.request("GET /repos/{owner}/{repo}/commits/{ref}/status", { ref: sha, per_page: 100 }).catch(hidden),
  ]);
  return named("Checks", [
    ...(runs?.data.workflow_runs.map((run) => `${run.name}: ${stateOf(run)} (id ${run.id})`) ?? [
      "[the token may not read Actions]",
    ]),
    ...(statuses?.data.statuses.map(({ context, state }) => `${context}: ${state}`) ?? [
      "[the token may not read commit statuses]",
    ]),
  ]);
}

/** What leads up to the last error. The very end of a log is only the runner cleaning up. */
async function tailOf(chunks: Chunks): Promise<string> {
  let recent = "";
  let failure: string | undefined;
  for await (const chunk of chunks) {
    const text = recent + chunk;
    const at = text.lastIndexOf(ERROR);
    if (at >= 0 && at + AFTER_ERROR > recent.length) {
      const [line] = text.slice(at, at + AFTER_ERROR).split("\n");
      failure = text.slice(Math.max(0, at - TAIL), at) + line;
    }
    recent = text.slice(-TAIL - AFTER_ERROR);
  }
  const tail = failure ?? recent;
  const whole = tail.length < TAIL ? tail : `[Cut: the start of the log]\n${tail.replace(/^.{0,500}\r?\n/, "")}`;
  return stripVTControlCharacters(whole)
    .replace(/^\d{4}-\S+Z |\r/gm, "")
    .trim()
    .toWellFormed();
}

async function failureOf(github: Client, job: Job, withLog: boolean): Promise<string> {
  const steps = (job.steps ?? []).filter(hasFailed).map(({ name }) => name);
  const heading = row(`Job ${job.name}: ${job.conclusion}`, named("at step", steps));
  if (!withLog) return `${heading} [Cut: only ${LOGS_SHOWN} logs are shown]`;
  const log = await github
    .stream("GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs", { job_id: job.id }, tailOf)
    .catch(nothingIf("GITHUB_GONE", "GITHUB_NOT_FOUND"));
  return lines(heading, log ?? "[GitHub no longer has this log]");
}

export const listRuns = gitHubTool({
  name: "github_ci_runs",
  description: "List GitHub Actions runs, newest first",
  input: inRepo({
    workflow: ref.optional().describe("File name, e.g. ci.yml"),
    branch: ref.optional(),
    status: z.enum(["failure", "success", "in_progress"]).optional(),
    since: time.optional(),
    page,
  }),
  summary: ({ repo }) => `List the CI runs of ${repo}`,
  async perform({ workflow, branch, status, since, page = 1 }, { github, show }) {
    const created = since && `>=${instantOf(since, show.zone)}`;
    const filter = { branch, status, created, exclude_pull_requests: true, per_page: PER_PAGE, page };
    const { data, next } = await (workflow
      ? github.request("GET /repos/{owner}/{repo}/actions/workflows/{workflow_id}/runs", {
          ...filter,
          workflow_id: workflow,
        })
      : github.request("GET /repos/{owner}/{repo}/actions/runs", filter));
    const rows = data.workflow_runs.map((run) => runRow(run, show));
    return lines(next && `${data.total_count} found.`, list(rows, page, next));
  },
});

export const readRun = gitHubTool({
  name: "github_ci_run",
  description: "Read a run's jobs and the tail of each failed log. The id ends its URL",
  input: inRepo({ id: number }),
  summary: ({ repo, id }) => `Read CI run ${id} of ${repo}`,
  async perform({ id: run_id }, { github, show }) {
    const { data: run } = await github.request("GET /repos/{owner}/{repo}/actions/runs/{run_id}", { run_id });
    const jobs: Job[] = [];
    for await (const found of github.pages("GET /repos/{owner}/{repo}/actions/runs/{run_id}/jobs", { run_id })) {
      jobs.push(...found.jobs);
    }
    const failures = jobs.filter(hasFailed).map((job, index) => failureOf(github, job, index < LOGS_SHOWN));
    const others = jobs.filter((job) => !hasFailed(job)).map((job) => `${job.name}: ${stateOf(job)}`);
    return lines(runRow(run, show), named("Jobs", others), ...(await Promise.all(failures)));
  },
});
