import type { Chunks } from "./body.ts";
import type { Client, Data } from "./client.ts";
import { gitHubTool, inRepo } from "./define.ts";
import { nothingIf } from "./faults.ts";
import { cut, lines, list, pageOf, row, type Show, visible } from "./format.ts";
import { instantOf, number, page, path, range, ref, time } from "./inputs.ts";

type Commit = Data<"GET /repos/{owner}/{repo}/commits">[number];
export type Release = Data<"GET /repos/{owner}/{repo}/releases">[number];

const isRange = (text: string | undefined): text is string => text?.includes("...") ?? false;

const commitRow = ({ sha, commit, author }: Commit, show: Show): string =>
  row(
    `${sha.slice(0, 7)} ${cut(commit.message.split("\n")[0] ?? "", 200)}`,
    author?.login ? show.person(author) : commit.author?.name,
    commit.committer?.date && show.time(commit.committer.date),
  );

export const listCommits = gitHubTool({
  name: "github_commits",
  description: "List the commits of a ref, or between two as base...head",
  input: inRepo({
    ref: range.optional(),
    path: path.optional(),
    since: time.optional(),
    until: time.optional(),
    page,
  }).refine(
    ({ ref, path, since, until }) => !(isRange(ref) && (path || since || until)),
    "base...head cannot be combined with path, since or until.",
  ),
  summary: ({ repo }) => `List the commits of ${repo}`,
  async perform({ ref, path, since, until, page = 1 }, { github, show }) {
    const paging = { per_page: 100, page };
    const rows = (commits: Commit[]) => commits.map((commit) => commitRow(commit, show));
    if (isRange(ref)) {
      const { data } = await github.request("GET /repos/{owner}/{repo}/compare/{basehead}", {
        basehead: ref,
        ...paging,
      });
      return list(rows(data.commits), page, data.total_commits > page * paging.per_page);
    }
    const filter = { sha: ref, path, since: instantOf(since, show.zone), until: instantOf(until, show.zone) };
    const found = await github
      .request("GET /repos/{owner}/{repo}/commits", { ...filter, ...paging })
      .catch(nothingIf("GITHUB_EMPTY"));
    return list(rows(found?.data ?? []), page, found?.next);
  },
});

/** GitHub makes no diff of over 300 files or 20,000 lines, but still lists the files. */
async function changedFiles(github: Client, pull_number: number, page: number): Promise<string> {
  const params = { pull_number, per_page: 100, page };
  const { data, next } = await github.request("GET /repos/{owner}/{repo}/pulls/{pull_number}/files", params);
  const rows = data.map((file) => `${file.filename} ${file.status} +${file.additions} -${file.deletions}`);
  return lines("[The diff is too large for GitHub to show. These files changed.]", list(rows, page, next));
}

export const readDiff = gitHubTool({
  name: "github_diff",
  description: "Read the diff of a pull request (number), or of a commit or base...head (ref)",
  input: inRepo({ number: number.optional(), ref: range.optional(), page }).refine(
    ({ number, ref }) => (number === undefined) !== (ref === undefined),
    "Give either number or ref.",
  ),
  summary: ({ repo, number, ref }) => `Read the diff of ${repo}${number ? `#${number}` : ` at ${ref}`}`,
  async perform({ number, ref = "", page = 1 }, { github }) {
    const headers = { accept: "application/vnd.github.diff" };
    const read = (chunks: Chunks) => pageOf(chunks, page);
    if (number) {
      const diff = await github
        .stream("GET /repos/{owner}/{repo}/pulls/{pull_number}", { pull_number: number, headers }, read)
        .catch(nothingIf("GITHUB_TOO_LARGE"));
      return diff ?? changedFiles(github, number, page);
    }
    return ref.includes("...")
      ? github.stream("GET /repos/{owner}/{repo}/compare/{basehead}", { basehead: ref, headers }, read)
      : github.stream("GET /repos/{owner}/{repo}/commits/{ref}", { ref, headers }, read);
  },
});

const releaseRow = (release: Release, show: Show): string =>
  row(
    release.tag_name,
    release.name !== release.tag_name && release.name,
    release.published_at && !release.draft ? `published ${show.time(release.published_at)}` : "draft",
    release.prerelease && "prerelease",
    `by ${show.person(release.author)}`,
    release.html_url,
  );

export const readReleases = gitHubTool({
  name: "github_releases",
  description: "List releases, or read the notes of one tag",
  input: inRepo({ tag: ref.optional(), page }),
  summary: ({ repo, tag }) => (tag ? `Read release ${tag} of ${repo}` : `List the releases of ${repo}`),
  async perform({ tag, page = 1 }, { github, show }) {
    if (tag) {
      const { data } = await github.request("GET /repos/{owner}/{repo}/releases/tags/{tag}", { tag });
      return pageOf(lines(releaseRow(data, show), visible(data.body)), page);
    }
    const { data, next } = await github.request("GET /repos/{owner}/{repo}/releases", { per_page: 20, page });
    const rows = data.map((release) => releaseRow(release, show));
    return list(rows, page, next);
  },
});
