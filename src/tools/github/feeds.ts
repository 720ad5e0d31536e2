// For each kind of event, the lists that show it and how an entry becomes an event.
import { DAY_MS } from "../../durations.ts";
import { FAILED, type WorkflowRun } from "./ci.ts";
import type { Answer, Client, Data } from "./client.ts";
import { nothingIf } from "./faults.ts";
import { cut, labelsOf, visible } from "./format.ts";
import type { Release } from "./history.ts";
import { isMarked } from "./marker.ts";

type Issue = Data<"GET /repos/{owner}/{repo}/issues">[number];
type IssueEvent = Data<"GET /repos/{owner}/{repo}/issues/events">[number];
type Subject = Pick<Issue, "number" | "title" | "body" | "html_url" | "user" | "draft" | "labels">;
type Branches = { head: { ref: string }; base: { ref: string } };
export type Account = { login: string; type: string } | null | undefined;
export type Facts = Record<string, string | number | boolean | string[] | null | undefined>;

export interface Sighting {
  /** Unique among events of its kind in its repository. */
  id: string;
  at: string;
  text: string;
  url: string;
  user: Account;
  facts: Facts;
  /** Facts that cost a request, so they are fetched only for a new event. */
  moreFacts?(): Promise<Facts>;
  /** Whose words the text is, if not the user's. */
  author?: Account;
  /** Only someone with write access can do this. */
  provesAccess?: boolean;
  isOurs?: boolean;
}

interface Page extends Omit<Answer<unknown>, "data"> {
  sightings: Sighting[];
  /** No event on a later page is newer than this. */
  restBefore: number;
}

export type Feed = (github: Client, page: number, etag?: string) => Promise<Page>;

interface Source<Item> {
  list(github: Client, paging: { per_page: number; page?: number }): Promise<Answer<Item[]>>;
  restBefore(items: Item[]): number;
  sight(item: Item, github: Client): Sighting | undefined;
}

const feed =
  <Item>({ list, restBefore, sight }: Source<Item>): Feed =>
  async (github, page, etag) => {
    const paging = { per_page: 50, ...(page > 1 && { page }), ...(etag && { headers: { "if-none-match": etag } }) };
    const { data, ...answer } = await list(github, paging);
    return { ...answer, sightings: data.flatMap((item) => sight(item, github) ?? []), restBefore: restBefore(data) };
  };

const lastCreated = (items: { created_at: string }[]) => Date.parse(items.at(-1)?.created_at ?? "");

const textOf = (title: string, body: string | null | undefined) => `${title}\n\n${cut(visible(body), 8000)}`.trim();

const branchesOf = (pull?: Branches) => ({ branch: pull?.head.ref, baseBranch: pull?.base.ref });

const about = ({ number, title, body, html_url, user, draft, labels }: Subject, facts: Facts) => ({
  text: textOf(title, body),
  url: html_url,
  facts: { number, author: user?.login, labels: labelsOf(labels), draft, ...facts },
});

const opening = (subject: Subject & { created_at: string }, facts: Facts = {}): Sighting => ({
  ...about(subject, facts),
  id: String(subject.number),
  at: subject.created_at,
  user: subject.user,
  isOurs: isMarked(subject.body),
});

const NEWEST = { state: "all", sort: "created", direction: "desc" } as const;

const issues = feed<Issue>({
  list: (github, paging) => github.request("GET /repos/{owner}/{repo}/issues", { ...NEWEST, ...paging }),
  restBefore: lastCreated,
  sight: (issue) => (issue.pull_request ? undefined : opening(issue)),
});

const pulls = feed<Data<"GET /repos/{owner}/{repo}/pulls">[number]>({
  list: (github, paging) => github.request("GET /repos/{owner}/{repo}/pulls", { ...NEWEST, ...paging }),
  restBefore: lastCreated,
  sight: (pull) => opening(pull, branchesOf(pull)),
});

const pullEvents = (name: string, details: (event: IssueEvent, issue: Subject) => Partial<Sighting>) =>
  feed<IssueEvent>({
    list: (github, paging) => github.request("GET /repos/{owner}/{repo}/issues/events", paging),
    restBefore: lastCreated,
    sight(event, github) {
      const { issue, requested_reviewer, requested_team } = event;
      if (event.event !== name || !issue) return undefined;
      return {
        ...about(issue, { reviewer: requested_reviewer?.login ?? requested_team?.slug }),
        id: String(event.id),
        at: event.created_at,
        user: event.actor,
        async moreFacts() {
          const pull = await github
            .request("GET /repos/{owner}/{repo}/pulls/{pull_number}", { pull_number: issue.number })
            .catch(nothingIf("GITHUB_NOT_FOUND"));
          return branchesOf(pull?.data);
        },
        ...details(event, issue),
      };
    },
  });

const reviewRequests = pullEvents("review_requested", ({ actor, review_requester }, { user, body }) => {
  const requester = review_requester ?? actor;
  // GitHub asks code owners in the name of whoever opens a pull request.
  return { user: requester, author: user, isOurs: isMarked(body) && requester?.login === user?.login };
});

const merges = pullEvents("merged", () => ({ provesAccess: true }));

const releases = feed<Release>({
  list: (github, paging) => github.request("GET /repos/{owner}/{repo}/releases", paging),
  // The list is not in order of publishing, so it is read until a whole page is old. Drafts come first.
  restBefore: (items) => Math.max(...items.map(({ published_at }) => Date.parse(published_at ?? "9999"))),
  sight({ id, draft, published_at, tag_name, name, body, html_url, author, prerelease }) {
    if (draft || !published_at) return undefined;
    return {
      id: String(id),
      at: published_at,
      text: textOf(name || tag_name, body),
      url: html_url,
      user: author,
      facts: { tag: tag_name, prerelease },
      provesAccess: true,
    };
  },
});

/** As in an exported workflow. Others, such as a comment, are no checks, and our own writes could set them off. */
const CHECKS = ["push", "pull_request", "merge_group", "schedule", "workflow_dispatch", "release"];

const failures = (status: (typeof FAILED)[number]) =>
  feed<WorkflowRun>({
    async list(github, paging) {
      const params = { status, exclude_pull_requests: true, ...paging };
      const answer = await github.request("GET /repos/{owner}/{repo}/actions/runs", params);
      return { ...answer, data: answer.data.workflow_runs };
    },
    // The list is in order of starting, and a run can fail, or be tried again, a day after that.
    restBefore: (runs) => lastCreated(runs) + DAY_MS,
    sight(run) {
      if (!CHECKS.includes(run.event)) return undefined;
      return {
        id: `${run.id}.${run.run_attempt ?? 1}`,
        at: run.updated_at,
        text: `${run.name} failed on ${run.head_branch}: ${run.display_title}`,
        url: run.html_url,
        user: run.actor,
        facts: {
          id: Number(run.id),
          workflow: run.name,
          branch: run.head_branch,
          commit: run.head_sha,
          startedBy: run.event,
        },
      };
    },
  });

export const FEEDS = {
  "github.check_failed": FAILED.map(failures),
  "github.review_requested": [reviewRequests],
  "github.issue_opened": [issues],
  "github.pull_request_opened": [pulls],
  "github.release_published": [releases],
  "github.pull_request_merged": [merges],
};
