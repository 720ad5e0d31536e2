import * as z from "zod";
import { oneLine } from "../../recipe/words.ts";
import { gitHubTool, inRepo } from "./define.ts";
import { cut, lines, list, PER_PAGE } from "./format.ts";
import { page } from "./inputs.ts";
import { issueRow } from "./issues.ts";

/** Qualifiers that only narrow a search. Anything else with a colon is searched for as text. */
const NARROWING = new Set(
  `is type state reason in no has label milestone author assignee mentions commenter involves linked comments reactions
  interactions created updated closed merged draft review reviewed-by review-requested user-review-requested
  team-review-requested status base head sort path filename extension language`.split(/\s+/),
);
const TERM = /(-?)(?:([a-z-]+):)?("[^"]*"|[^\s"]+)/gi;
const PLAIN = /^(?:[\p{L}\p{N}_@.,<>=*/-]+|[\dTZ:.<>=*-]+)$/u;

const termsOf = (query: string) => Array.from(query.toWellFormed().matchAll(TERM));

const query = z
  .string()
  .refine(
    (text) => !termsOf(text).some(([term]) => /^\(*(?:-?(?:repo|org|user|owner):|(?:OR|AND|NOT)$)/.test(term)),
    "Leave out repo:, org:, user:, OR, AND and NOT. A search covers one repository, and every term must match.",
  );

/** The query is written anew from its terms, so that nothing in it is an operator. Octokit sends a plus as a space. */
function within(repo: string, text: string): string {
  const literal = (value: string) =>
    PLAIN.test(value) && !/^-*(or|and|not)$/i.test(value) ? value : `"${oneLine(value.replace(/["\\+]/g, " "))}"`;
  const terms = termsOf(text).map(([, not = "", key, value = ""]) => {
    if (key && NARROWING.has(key.toLowerCase())) return `${not}${key.toLowerCase()}:${literal(value)}`;
    return not + literal(key ? `${key}:${value}` : value);
  });
  return [`repo:${repo}`, ...terms].join(" ");
}

const heading = ({ total_count, incomplete_results }: { total_count: number; incomplete_results: boolean }) =>
  `${total_count} found${incomplete_results ? ", but GitHub ran out of time and there may be more" : ""}.`;

export const searchIssues = gitHubTool({
  name: "github_search",
  description: "List or search issues, or pull requests with is:pr. E.g. is:open label:bug, is:pr merged:>=2027-01-31",
  input: inRepo({ query, page }),
  summary: ({ repo, query }) => `Search ${repo} for ${query}`,
  async perform({ repo, query, page = 1 }, { github, show }) {
    const q = within(repo, query);
    // GitHub refuses some tokens a search that does not say which of the two it wants.
    const wantsPulls = / (is:((un)?merged|draft)|(merged|draft|base|head|[a-z-]*review[a-z-]*):)/.test(q);
    const kind = / (is|type):(issue|pr|pull-request)\b/.test(q) ? "" : wantsPulls ? " is:pr" : " is:issue";
    const { data, next } = await github.request("GET /search/issues", { q: q + kind, per_page: PER_PAGE, page });
    const own = data.items.filter((item) => item.repository_url.toLowerCase().endsWith(`/repos/${repo}`));
    const rows = own.map((item) => issueRow(item, show));
    return lines(heading(data), rows.length > 0 && list(rows, page, next));
  },
});

export const searchFiles = gitHubTool({
  name: "files_search",
  description: "Find words in the files of the default branch. Takes path: and extension:",
  input: inRepo({ query, page }),
  summary: ({ repo, query }) => `Search the files of ${repo} for ${query}`,
  async perform({ repo, query, page = 1 }, { github }) {
    const { data, next } = await github.request("GET /search/code", {
      q: within(repo, query),
      per_page: PER_PAGE,
      page,
      headers: { accept: "application/vnd.github.text-match+json" },
    });
    const rows = data.items
      .filter((item) => item.repository.full_name.toLowerCase() === repo)
      .map(({ path, text_matches }) => `${path}: ${cut(oneLine(text_matches?.[0]?.fragment ?? ""), 300)}`);
    return lines(heading(data), rows.length > 0 && list(rows, page, next));
  },
});
