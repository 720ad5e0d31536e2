// What a repository holds, as GitHub's JSON: its own examples, with our values put in. Some examples lack a
// field that their schema requires, which is added here.
import { example, isObject, type Json } from "./description.ts";
import type { Alert, Comment, Commit, Issue, IssueEvent, Pull, Release, Repository, Run } from "./repository.ts";

/** GitHub's times are whole seconds. */
export const stamp = (at: Date | undefined): string | null => at?.toISOString().replace(/\.\d+/, "") ?? null;

/** The files of a diff. */
export const filesIn = (diff: string) =>
  diff
    .split(/^diff --git a\//m)
    .slice(1)
    .map((part) => ({
      filename: part.slice(0, part.indexOf(" ")),
      additions: part.match(/^\+(?!\+\+)/gm)?.length ?? 0,
      deletions: part.match(/^-(?!--)/gm)?.length ?? 0,
      patch: part.slice(part.indexOf("@@")),
    }));

/** `changes` over `base`, also inside nested objects. */
function merged(base: Json, changes: Json): Json {
  for (const [key, value] of Object.entries(changes)) {
    const old = base[key];
    base[key] = isObject(old) && isObject(value) && !Array.isArray(value) ? merged(old, value) : value;
  }
  return base;
}

export type Shapes = ReturnType<typeof shapesOf>;

export function shapesOf({ name, settings, alerts }: Repository) {
  const like = (path: string, changes: Json = {}) => {
    const [first = "", ...keys] = path.split("/");
    return merged(example(name, first, ...keys), changes);
  };
  const web = `https://github.com/${name}`;
  const urlOf = ({ pull, number }: Issue) => `${web}/${pull ? "pull" : "issues"}/${number}`;
  const user = (login: string) => like("issue/user", { login, type: login.endsWith("[bot]") ? "Bot" : "User" });
  const team = (slug: string) => like("team-items/0", { slug: slug.replace(/.*\//, ""), type: "organization" });
  const label = (name: string) => like("issue/labels/0", { name, archived_at: null, archived_by: null });
  const isTeam = (reviewer: string) => reviewer.includes("/");
  const repository = { name: name.split("/")[1], full_name: name, private: settings.visibility !== "public" };

  const written = ({ id, by, at, body }: Comment) => ({
    id,
    body,
    user: user(by),
    created_at: stamp(at),
    updated_at: stamp(at),
    // As on GitHub, this is the same for someone who can only read.
    author_association: by in settings.access ? "COLLABORATOR" : "NONE",
  });

  const common = (issue: Issue) => ({
    ...written(issue),
    number: issue.number,
    title: issue.title,
    body: issue.body || null,
    html_url: urlOf(issue),
    state: issue.closedAt ? "closed" : "open",
    updated_at: stamp(issue.updatedAt),
    closed_at: stamp(issue.closedAt),
    labels: issue.labels.map(label),
    assignee: issue.assignees[0] ? user(issue.assignees[0]) : null,
    assignees: issue.assignees.map(user),
    milestone: null,
    draft: issue.pull?.draft,
  });

  const issue = (issue: Issue) =>
    like("issue", {
      ...common(issue),
      comments: issue.comments.length,
      pull_request: issue.pull && { merged_at: stamp(issue.pull.mergedAt) },
    });

  const pullParts = (issue: Issue, { head, base, sha, reviewers, mergedAt }: Pull) => ({
    ...common(issue),
    head: { ref: head, sha, repo: repository },
    base: { ref: base, repo: repository },
    merged_at: stamp(mergedAt),
    requested_reviewers: reviewers.filter((each) => !isTeam(each)).map(user),
    requested_teams: reviewers.filter(isTeam).map(team),
  });

  return {
    like,
    user,
    label,
    issue,
    repository: () =>
      like("full-repository-default-response", { ...repository, language: null, parent: undefined, source: undefined }),
    listedPull: (issue: Issue, pull: Pull) => like("pull-request-simple-items/0", pullParts(issue, pull)),
    pull(issue: Issue, pull: Pull) {
      const files = filesIn(pull.diff);
      const sum = (key: "additions" | "deletions") => files.reduce((total, file) => total + file[key], 0);
      const size = { changed_files: files.length, additions: sum("additions"), deletions: sum("deletions") };
      return like("pull-request", { ...pullParts(issue, pull), ...size, merged: Boolean(pull.mergedAt) });
    },
    comment: (on: Issue, comment: Comment) =>
      like("issue-comment", { ...written(comment), html_url: `${urlOf(on)}#issuecomment-${comment.id}` }),
    review: ({ id, by, at, body, state }: Pull["reviews"][number]) =>
      like("pull-request-review-items/0", { id, body, state, user: user(by), submitted_at: stamp(at) }),
    note: (note: Pull["notes"][number]) =>
      like("pull-request-review-comment-items/0", { ...written(note), path: note.path, line: note.line }),
    event: ({ id, by, at, event, reviewer, issue: on }: IssueEvent) => ({
      ...like("issue-event-items/0", { id, event, actor: user(by), created_at: stamp(at) }),
      ...(reviewer && { review_requester: user(by) }),
      ...(reviewer && (isTeam(reviewer) ? { requested_team: team(reviewer) } : { requested_reviewer: user(reviewer) })),
      issue: issue(on),
    }),
    commit({ sha, message, by, at }: Commit) {
      const signed = { name: by, date: stamp(at) };
      return like("commit-items/0", { sha, author: user(by), commit: { message, author: signed, committer: signed } });
    },
    release: ({ id, by, at, createdAt, tag, name = tag, body, draft, prerelease }: Release) =>
      like("release", {
        ...{ id, name, body, draft, prerelease, tag_name: tag, author: user(by) },
        html_url: `${web}/releases/tag/${tag}`,
        created_at: stamp(createdAt),
        published_at: draft ? null : stamp(at),
      }),
    run: ({ id, by, at, endedAt, workflow, title, branch, sha, event, attempt, conclusion }: Run) =>
      like("workflow-run", {
        ...{ id, event, conclusion, name: workflow, display_title: title, head_branch: branch, head_sha: sha },
        ...{ actor: user(by), run_attempt: attempt, created_at: stamp(at), updated_at: stamp(endedAt) },
        status: conclusion ? "completed" : "in_progress",
        html_url: `${web}/actions/runs/${id}`,
      }),
    job: ({ id, name, conclusion }: Run["jobs"][number]) =>
      like("job-paginated/jobs/0", {
        ...{ id, name, conclusion, created_at: "2020-01-20T17:42:40Z" },
        steps: [
          like("job-paginated/jobs/0/steps/0"),
          like("job-paginated/jobs/0/steps/1", { name: "Test", conclusion }),
        ],
      }),
    alert(alert: Alert) {
      const { severity, summary, state, at } = alert;
      const number = alerts.indexOf(alert) + 1;
      const affected = { package: { name: alert.package } };
      return like("dependabot-alerts-for-repository/0", {
        ...{ number, state, created_at: stamp(at), html_url: `${web}/security/dependabot/${number}` },
        dependency: affected,
        security_advisory: { severity, summary, epss: { percentile: 0.16 } },
        security_vulnerability: { severity, ...affected },
      });
    },
  };
}
