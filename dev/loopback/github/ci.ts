import { NOT_FOUND, ok, paged, refusal } from "./http.ts";
import type { Run } from "./repository.ts";
import { isSince, newestFirst, type Routes, type Visit } from "./route.ts";

function listRuns(visit: Visit) {
  const { branch, status, created, head_sha } = visit.query;
  const { workflow_id } = visit.params;
  const fits = (run: Run) =>
    (!workflow_id || workflow_id === `${run.workflow.toLowerCase()}.yml`) &&
    (!branch || branch === run.branch) &&
    (!head_sha || head_sha === run.sha) &&
    (!status || (run.conclusion ? [run.conclusion, "completed"] : ["in_progress"]).includes(status)) &&
    isSince(run.at, created?.replace(">=", ""));
  const runs = newestFirst(visit.repo.runs.filter(fits), ({ at }) => at);
  return paged(visit, runs, (page) => ({ total_count: runs.length, workflow_runs: page.map(visit.shapes.run) }));
}

const runOf = ({ repo, params }: Visit) => repo.runs.find(({ id }) => id === Number(params.run_id));

export const ciRoutes: Routes = {
  "GET /actions/runs": ["actions=read", listRuns],
  "GET /actions/workflows/{workflow_id}/runs": ["actions=read", listRuns],
  "GET /actions/runs/{run_id}": [
    "actions=read",
    (visit) => {
      const run = runOf(visit);
      return run ? ok(visit.shapes.run(run)) : NOT_FOUND;
    },
  ],
  "GET /actions/runs/{run_id}/jobs": [
    "actions=read",
    (visit) => {
      const jobs = runOf(visit)?.jobs;
      if (!jobs) return NOT_FOUND;
      return paged(visit, jobs, (page) => ({ total_count: jobs.length, jobs: page.map(visit.shapes.job) }));
    },
  ],
  "GET /actions/jobs/{job_id}/logs": [
    "actions=read",
    ({ logs, params }) => ({ status: 302, headers: { location: `${logs}/${params.job_id}?sig=signed` } }),
  ],
  "GET /commits/{ref}/status": [
    "statuses=read",
    ({ repo, params, shapes }) => {
      const { statuses = {} } = repo.issues.find(({ pull }) => pull?.sha === params.ref)?.pull ?? {};
      const shaped = Object.entries(statuses).map(([context, state]) =>
        shapes.like("combined-commit-status/statuses/0", { context, state }),
      );
      return ok(shapes.like("combined-commit-status", { statuses: shaped, total_count: shaped.length }));
    },
  ],
  "GET /dependabot/alerts": [
    "vulnerability_alerts=read",
    ({ repo, query, url, shapes }) => {
      if (query.page) return refusal(400, "Pagination using the `page` parameter is not supported.");
      const allows = (filter: string | undefined, value: string) => filter?.split(",").includes(value) ?? true;
      const alerts = repo.alerts.filter(
        (each) => allows(query.state, each.state) && allows(query.severity, each.severity),
      );
      const start = Number(atob(query.after ?? ""));
      const end = start + Number(query.per_page ?? 30);
      const next = new URL(url);
      next.searchParams.set("after", btoa(String(end)));
      const headers = alerts.length > end ? { link: `<${next}>; rel="next"` } : undefined;
      return { ...ok(alerts.reverse().slice(start, end).map(shapes.alert)), headers };
    },
  ],
};
