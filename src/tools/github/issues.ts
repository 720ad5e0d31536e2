import * as z from "zod";
import { DAY_MS } from "../../durations.ts";
import { checksOf } from "./ci.ts";
import type { Data } from "./client.ts";
import { gitHubTool, inRepo, type Scope } from "./define.ts";
import { cut, labelsOf, lines, list, named, PER_PAGE, pageOf, row, type Show, visible } from "./format.ts";
import { number, page } from "./inputs.ts";

type Issue = Data<"GET /repos/{owner}/{repo}/issues/{issue_number}">;
type Pull = Data<"GET /repos/{owner}/{repo}/pulls">[number];

type Listed = Pick<Issue, "number" | "title" | "state" | "html_url" | "created_at" | "updated_at" | "draft"> & {
  user: { login: string } | null;
  assignees?: { login: string }[] | null;
  labels: Parameters<typeof labelsOf>[0];
  comments?: number;
  closed_at: string | null;
  merged_at?: string | null;
  pull_request?: { merged_at?: string | null };
};

interface Remark {
  at: string;
  text: string;
}

const MAX_REMARKS = 500;

export function issueRow(issue: Listed, show: Show, ...extra: string[]): string {
  const end = (issue.merged_at ?? issue.pull_request?.merged_at) ? "merged" : "closed";
  const open = issue.draft ? "draft" : "open";
  return row(
    `#${issue.number} ${issue.title}`,
    issue.state === "closed" && issue.closed_at ? `${end} ${show.day(issue.closed_at)}` : open,
    `by ${show.person(issue.user)} ${show.day(issue.created_at)}`,
    `updated ${show.day(issue.updated_at)}`,
    named("labels", labelsOf(issue.labels)),
    show.people("assigned", issue.assignees),
    issue.comments && `comments: ${issue.comments}`,
    ...extra,
    issue.html_url,
  );
}

function awaited(
  pull: Pick<Pull, "requested_reviewers"> & { requested_teams?: { slug: string }[] | null },
  show: Show,
) {
  const teams = (pull.requested_teams ?? []).map(({ slug }) => `team ${slug}`);
  return named("review requested", [...(pull.requested_reviewers ?? []).map(show.person), ...teams]);
}

export const listPulls = gitHubTool({
  name: "github_pulls",
  description: "List pull requests (default: open) with their requested reviewers",
  input: inRepo({
    state: z.enum(["open", "closed", "all"]).optional(),
    idleDays: z.number().min(0).optional().describe("Only those not updated for this long"),
    page,
  }),
  summary: ({ repo }) => `List the pull requests of ${repo}`,
  async perform({ state = "open", idleDays, page = 1 }, { github, show }) {
    const { data, next } = await github.request("GET /repos/{owner}/{repo}/pulls", {
      state,
      sort: "updated",
      ...(idleDays ? { direction: "asc", per_page: 100 } : { direction: "desc", per_page: PER_PAGE }),
      page,
    });
    const idle = (pull: Pull) => (Date.now() - Date.parse(pull.updated_at)) / DAY_MS;
    const pulls = data.filter((pull) => !idleDays || idle(pull) >= idleDays);
    const rows = pulls.map((pull) =>
      issueRow(pull, show, idleDays ? `idle ${Math.floor(idle(pull))}d` : "", awaited(pull, show)),
    );
    return list(rows, page, next && pulls.length === data.length);
  },
});

async function remarksIn<Item extends { user: { login: string } | null; body?: string }>(
  pages: AsyncIterable<Item[]>,
  show: Show,
  describe: (item: Item) => [at: string | undefined, did: string],
): Promise<Remark[]> {
  const remarks: Remark[] = [];
  for await (const items of pages) {
    const last = remarks[MAX_REMARKS - 1];
    if (last) return [...remarks, { at: last.at, text: `[Cut: only the first ${MAX_REMARKS} of these are shown]` }];
    for (const item of items) {
      const [at, did] = describe(item);
      // A review that is still being written has no time.
      if (!at) continue;
      const heading = `— ${show.person(item.user)} ${did} ${show.time(at)}`;
      remarks.push({ at, text: lines(heading, cut(visible(item.body), 4000)) });
    }
  }
  return remarks;
}

async function pullDetails(pull_number: number, { github, show }: Scope) {
  const { data: pull } = await github.request("GET /repos/{owner}/{repo}/pulls/{pull_number}", { pull_number });
  const reviews = github.pages("GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews", { pull_number });
  const notes = github.pages("GET /repos/{owner}/{repo}/pulls/{pull_number}/comments", { pull_number });
  const [checks, ...remarks] = await Promise.all([
    checksOf(github, pull.head.sha),
    remarksIn(reviews, show, ({ submitted_at, state }) => [submitted_at, `reviewed (${state.toLowerCase()})`]),
    remarksIn(notes, show, ({ created_at, path, line }) => [created_at, `on ${path}${line ? `:${line}` : ""}`]),
  ]);
  const facts = row(
    `Pull request from ${pull.head.ref} (${pull.head.sha.slice(0, 7)}) into ${pull.base.ref}`,
    `files: ${pull.changed_files}, +${pull.additions} -${pull.deletions}`,
    pull.mergeable === false && "has conflicts",
    awaited(pull, show),
  );
  return { facts: lines(facts, checks), remarks: remarks.flat() };
}

export const readIssue = gitHubTool({
  name: "github_issue",
  description: "Read an issue or pull request with its comments, reviews and checks",
  input: inRepo({ number, page }),
  summary: ({ repo, number }) => `Read ${repo}#${number}`,
  async perform({ number: issue_number, page = 1 }, scope) {
    const { github, show } = scope;
    const { data: issue } = await github.request("GET /repos/{owner}/{repo}/issues/{issue_number}", { issue_number });
    const pages = github.pages("GET /repos/{owner}/{repo}/issues/{issue_number}/comments", { issue_number });
    const [comments, pull] = await Promise.all([
      issue.comments > 0 ? remarksIn(pages, show, ({ created_at }) => [created_at, "commented"]) : [],
      issue.pull_request && pullDetails(issue_number, scope),
    ]);
    const remarks = [...comments, ...(pull?.remarks ?? [])].sort((a, b) => a.at.localeCompare(b.at));
    const heading = issueRow(issue, show, issue.milestone ? `milestone: ${issue.milestone.title}` : "");
    return pageOf(lines(heading, pull?.facts, visible(issue.body), ...remarks.map(({ text }) => text)), page);
  },
});
