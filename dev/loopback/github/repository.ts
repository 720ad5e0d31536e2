// What a repository holds, and how a test fills it. People are logins, and one that ends in "[bot]" is an app.
import { createHash } from "node:crypto";

/** The account of the token. */
export const TOKEN_LOGIN = "recipebot-user";
/** Who does whatever a test does not give to someone else. They have write access. */
const MAINTAINER = "octocat";

export interface Settings {
  /** An `unseen` repository is private, and the token has no access to it. */
  visibility: "public" | "private" | "unseen";
  /** Everyone else is a stranger. */
  access: Record<string, "admin" | "write" | "read">;
  files: Record<string, string>;
  /** Permissions that the token lacks here, such as "actions=read". */
  denied: string[];
  /** Renamed or transferred, so that every request is redirected there. */
  movedTo?: string;
  /** Too many files for GitHub to list. */
  truncated?: boolean;
}

interface Act {
  id: number;
  by: string;
  at: Date;
}

export interface Comment extends Act {
  body: string;
}

export interface Issue extends Comment {
  number: number;
  title: string;
  updatedAt: Date;
  closedAt?: Date;
  labels: string[];
  assignees: string[];
  comments: Comment[];
  movedTo?: string;
  pull?: Pull;
}

export interface Pull {
  head: string;
  base: string;
  sha: string;
  draft: boolean;
  diff: string;
  /** A team is "org/slug". */
  reviewers: string[];
  reviews: (Comment & { state: string })[];
  notes: (Comment & { path: string; line: number })[];
  statuses: Record<string, string>;
  mergedAt?: Date;
}

export interface IssueEvent extends Act {
  event: string;
  issue: Issue;
  reviewer?: string;
}

export interface Commit extends Act {
  sha: string;
  message: string;
  diff: string;
  tag?: string;
}

export interface Release extends Comment {
  tag: string;
  name?: string;
  draft: boolean;
  prerelease: boolean;
  createdAt: Date;
}

export interface Run extends Act {
  workflow: string;
  title: string;
  branch: string;
  sha: string;
  event: string;
  attempt: number;
  /** Null while it goes on. `at` is when it started. */
  conclusion: string | null;
  endedAt: Date;
  /** A job with no log is one whose log has expired. */
  jobs: { id: number; name: string; conclusion: string; log?: string }[];
}

export interface Alert extends Act {
  package: string;
  severity: string;
  summary: string;
  state: string;
}

export const shaOf = (seed: unknown): string => createHash("sha1").update(String(seed)).digest("hex");

/** A diff that adds these lines to a file. */
export const diffOf = (path: string, added: string[]): string =>
  `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -0,0 +1,${added.length} @@\n+${added.join("\n+")}\n`;

let lastId = 1_000_000_000;

function add<Item>(list: Item[], item: NoInfer<Item>): Item {
  list.push(item);
  return item;
}

export type Repository = ReturnType<typeof createRepository>;

/** What its functions give back is the stored thing itself, so a test can read it or change it. */
export function createRepository(name: string, given: Partial<Settings>, now: () => Date) {
  const access: Settings["access"] = { [MAINTAINER]: "admin", [TOKEN_LOGIN]: "write", ...given.access };
  const settings: Settings = { visibility: "private", files: {}, denied: [], ...given, access };
  const issues: Issue[] = [];
  const events: IssueEvent[] = [];
  const commits: Commit[] = [];
  const releases: Release[] = [];
  const runs: Run[] = [];
  const alerts: Alert[] = [];
  const act = (): Act => ({ id: ++lastId, by: MAINTAINER, at: now() });

  function issue(details: Partial<Issue> = {}): Issue {
    const base = { ...act(), number: issues.length + 1, title: "Something is broken", body: "", ...details };
    return add(issues, { labels: [], assignees: [], comments: [], updatedAt: base.at, ...base });
  }

  /** Adds it to a list, as something that happened to `on`. */
  function touch<Item extends Act>(on: Issue, list: Item[], item: NoInfer<Item>): Item {
    if (item.at > on.updatedAt) on.updatedAt = item.at;
    return add(list, item);
  }

  type PullRequest = Issue & { pull: Pull };

  function requestReview(on: PullRequest, reviewer: string, details: Partial<Act> = {}): void {
    on.pull.reviewers.push(reviewer);
    touch(on, events, { ...act(), event: "review_requested", issue: on, reviewer, ...details });
  }

  function close(on: Issue, details: Partial<Act> = {}): void {
    on.closedAt ??= touch(on, events, { ...act(), event: "closed", issue: on, ...details }).at;
  }

  return {
    ...{ name, settings, issues, events, commits, releases, runs, alerts, issue, requestReview, close },
    pull(details: Partial<Issue & Pick<Pull, "head" | "base" | "draft" | "diff" | "reviewers" | "statuses">> = {}) {
      const { head = "feature", base = "main", draft = false, reviewers = [], statuses = {}, ...rest } = details;
      const { diff = diffOf("src/app.ts", ["start();"]), ...own } = rest;
      const pull: Pull = {
        head,
        base,
        draft,
        diff,
        statuses,
        sha: shaOf(++lastId),
        reviewers: [],
        reviews: [],
        notes: [],
      };
      const made: PullRequest = Object.assign(issue({ title: "Fix it", ...own }), { pull });
      for (const reviewer of reviewers) requestReview(made, reviewer, { by: made.by, at: made.at });
      return made;
    },
    comment: (on: Issue, body: string, details: Partial<Act> = {}) =>
      touch(on, on.comments, { ...act(), body, ...details }),
    review(on: PullRequest, details: Partial<Pull["reviews"][number]> = {}): void {
      const { by } = touch(on, on.pull.reviews, { ...act(), state: "APPROVED", body: "", ...details });
      on.pull.reviewers = on.pull.reviewers.filter((reviewer) => reviewer !== by);
    },
    /** A comment on a line of the diff. */
    note: (on: PullRequest, body: string, details: Partial<Pull["notes"][number]> = {}) =>
      touch(on, on.pull.notes, { ...act(), body, path: "src/app.ts", line: 1, ...details }),
    merge(on: PullRequest, details: Partial<Act> = {}): void {
      on.pull.mergedAt = touch(on, events, { ...act(), event: "merged", issue: on, ...details }).at;
      close(on, details);
    },
    commit: (message: string, details: Partial<Commit> = {}) =>
      add(commits, { ...act(), sha: shaOf(lastId), message, diff: diffOf("README.md", [message]), ...details }),
    release(tag: string, details: Partial<Release> = {}): Release {
      const base = { ...act(), tag, body: "", draft: false, prerelease: false, ...details };
      return add(releases, { createdAt: base.at, ...base });
    },
    /** By default it has failed, with one job whose log is `log`. */
    run({ log = "##[error]Process completed with exit code 1.", ...details }: Partial<Run> & { log?: string } = {}) {
      const usual = { workflow: "CI", title: "Fix it", branch: "main", event: "push", conclusion: "failure" };
      const base = { ...act(), ...usual, sha: shaOf(lastId), attempt: 1, ...details };
      const jobs = [{ id: ++lastId, name: "test", conclusion: base.conclusion ?? "success", log }];
      return add(runs, { endedAt: base.at, jobs, ...base });
    },
    alert: (details: Partial<Alert> = {}) =>
      add(alerts, { ...act(), package: "django", severity: "high", summary: "A leak", state: "open", ...details }),
  };
}
