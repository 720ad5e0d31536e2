import * as z from "zod";
import { listOf, NOT_FOUND, ok, type Reply, refusal } from "./http.ts";
import { type Issue, type Pull, TOKEN_LOGIN } from "./repository.ts";
import { asDiff, isSince, moved, newestFirst, type Routes, type Visit } from "./route.ts";
import { filesIn } from "./shapes.ts";

const names = z.array(z.string()).catch([]);
const text = z.string().catch("");
const by = TOKEN_LOGIN;

const onIssue = (answer: (issue: Issue, visit: Visit) => Reply) => (visit: Visit) => {
  const number = Number(visit.params.issue_number ?? visit.params.pull_number);
  const issue = visit.repo.issues.find((each) => each.number === number);
  if (issue?.movedTo) return moved(visit, `/repos/${issue.movedTo}/issues/1`);
  return issue ? answer(issue, visit) : NOT_FOUND;
};

const onPull = (answer: (pull: Pull, visit: Visit, issue: Issue) => Reply) =>
  onIssue((issue, visit) => (issue.pull ? answer(issue.pull, visit, issue) : NOT_FOUND));

function chosen({ repo, query: { state = "open", sort, direction, since } }: Visit, usual = "desc"): Issue[] {
  const found = repo.issues.filter(
    ({ closedAt, updatedAt, movedTo }) =>
      !movedTo && state !== (closedAt ? "open" : "closed") && isSince(updatedAt, since),
  );
  const sorted = newestFirst(found, (issue) => (sort === "updated" ? issue.updatedAt : issue.at));
  return (direction ?? usual) === "asc" ? sorted.reverse() : sorted;
}

const invalid = (message: string): Reply =>
  ok({ message: "Validation Failed", documentation_url: "", errors: [{ code: "custom", message }] }, 422);

const tooLong = ({ body }: Visit) =>
  text.parse(body.body).length > 65_536 ? invalid("Body is too long (maximum is 65536 characters)") : undefined;

const written = ({ body }: Visit) => ({ by, title: text.parse(body.title), body: text.parse(body.body) });

export const issueRoutes: Routes = {
  "GET /issues": ["issues=read", (visit) => listOf(visit, chosen(visit), visit.shapes.issue)],
  "POST /issues": [
    "issues=write",
    (visit) =>
      tooLong(visit) ??
      ok(visit.shapes.issue(visit.repo.issue({ ...written(visit), labels: names.parse(visit.body.labels) })), 201),
  ],
  "GET /issues/events": [
    "issues=read",
    (visit) =>
      listOf(
        visit,
        newestFirst(visit.repo.events, ({ at }) => at),
        visit.shapes.event,
      ),
  ],
  "GET /issues/{issue_number}": ["issues=read", onIssue((issue, { shapes }) => ok(shapes.issue(issue)))],
  "PATCH /issues/{issue_number}": [
    "issues=write",
    onIssue((issue, { repo, body, shapes }) => {
      if (body.state === "closed") repo.close(issue, { by });
      return ok(shapes.issue(issue));
    }),
  ],
  "GET /issues/{issue_number}/comments": [
    "issues=read",
    onIssue((issue, visit) => {
      const comments = issue.comments.filter(({ at }) => isSince(at, visit.query.since));
      return listOf(visit, comments, (comment) => visit.shapes.comment(issue, comment));
    }),
  ],
  "POST /issues/{issue_number}/comments": [
    "issues=write",
    onIssue(
      (issue, visit) =>
        tooLong(visit) ?? ok(visit.shapes.comment(issue, visit.repo.comment(issue, written(visit).body, { by })), 201),
    ),
  ],
  "POST /issues/{issue_number}/labels": [
    "issues=write",
    onIssue((issue, { body, shapes }) => {
      issue.labels = [...new Set([...issue.labels, ...names.parse(body.labels)])];
      return ok(issue.labels.map(shapes.label));
    }),
  ],
  "POST /issues/{issue_number}/assignees": [
    "issues=write",
    onIssue((issue, { repo, body, shapes }) => {
      const assignable = names.parse(body.assignees).filter((login) => login in repo.settings.access);
      issue.assignees = [...new Set([...issue.assignees, ...assignable])];
      return ok(shapes.issue(issue), 201);
    }),
  ],

  "GET /pulls": [
    "pull_requests=read",
    (visit) => {
      const pulls = chosen(visit, visit.query.sort === "updated" ? "asc" : "desc").filter(({ pull }) => pull);
      return listOf(visit, pulls, (issue) => issue.pull && visit.shapes.listedPull(issue, issue.pull));
    },
  ],
  "POST /pulls": [
    "pull_requests=write",
    (visit) => {
      const [head, base] = [text.parse(visit.body.head), text.parse(visit.body.base)];
      if (visit.repo.issues.some(({ pull, closedAt }) => !closedAt && pull?.head === head && pull.base === base)) {
        return invalid(`A pull request already exists for ${head}.`);
      }
      const made = visit.repo.pull({ ...written(visit), head, base });
      return ok(visit.shapes.pull(made, made.pull), 201);
    },
  ],
  "GET /pulls/{pull_number}": [
    "pull_requests=read",
    onPull((pull, visit, issue) => {
      const diff = asDiff(visit, pull.diff);
      if (!diff) return ok(visit.shapes.pull(issue, pull));
      const isHuge = filesIn(pull.diff).length > 300 || pull.diff.split("\n").length > 20_000;
      return isHuge ? refusal(406, "Sorry, the diff exceeded the maximum number of lines (20000)") : diff;
    }),
  ],
  "GET /pulls/{pull_number}/files": [
    "pull_requests=read",
    onPull(({ diff }, visit) => listOf(visit, filesIn(diff), (file) => visit.shapes.like("diff-entry-items/0", file))),
  ],
  "GET /pulls/{pull_number}/reviews": [
    "pull_requests=read",
    onPull(({ reviews }, visit) => listOf(visit, reviews, visit.shapes.review)),
  ],
  "GET /pulls/{pull_number}/comments": [
    "pull_requests=read",
    onPull(({ notes }, visit) => listOf(visit, notes, visit.shapes.note)),
  ],
};
