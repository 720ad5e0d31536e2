import { type Call, ok, paged, type Reply } from "./http.ts";
import type { Issue, Repository } from "./repository.ts";
import { shapesOf, stamp } from "./shapes.ts";

interface Term {
  not: boolean;
  key?: string;
  value: string;
}

const SCOPES = ["repo", "org", "user", "owner"];

const invalid = (message: string) => ok({ message, documentation_url: "https://docs.github.com/rest" }, 422);

/** As on GitHub, each further scope widens a search, and with OR or no scope it covers all that the token sees. */
function read(query: string, repos: Repository[]) {
  const terms = Array.from(
    query.matchAll(/(-?)(?:([\w-]+):)?("[^"]*"|[^\s()]+)/g),
    ([, not, key, value = ""]): Term => {
      return { not: not === "-", key: key?.toLowerCase(), value: value.replaceAll('"', "").toLowerCase() };
    },
  );
  const scopes = terms.filter(({ key = "" }) => SCOPES.includes(key));
  const everywhere = scopes.length === 0 || / OR /.test(query.replace(/"[^"]*"/g, ""));
  const isNamed = ({ name }: Repository) =>
    scopes.some(({ value }) => `${name.toLowerCase()}/`.startsWith(`${value}/`));
  return { terms: terms.filter((term) => !scopes.includes(term)), repos: everywhere ? repos : repos.filter(isNamed) };
}

function isWithin(at: Date | undefined, range: string): boolean {
  const [, sign, time = ""] = /^([<>]?=?)(.*)/.exec(range) ?? [];
  const own = stamp(at)?.toLowerCase().slice(0, time.length);
  return own !== undefined && (own === time ? sign !== "<" && sign !== ">" : sign?.[0] === (own < time ? "<" : ">"));
}

/** It knows the common qualifiers, and ignores the others. */
function fits(issue: Issue, { key, value }: Term): boolean {
  const { pull, closedAt } = issue;
  const has = (values: (string | undefined)[]) => values.some((each) => each?.toLowerCase() === value);
  const states = [pull ? "pr" : "issue", closedAt ? "closed" : "open", pull?.mergedAt && "merged"];
  const times = { created: issue.at, updated: issue.updatedAt, closed: closedAt, merged: pull?.mergedAt };
  const names = { is: states, state: states, type: states, label: issue.labels, author: [issue.by] };
  if (!key) return `${issue.title} ${issue.body}`.toLowerCase().includes(value);
  for (const [name, at] of Object.entries(times)) if (name === key) return isWithin(at, value);
  for (const [name, values] of Object.entries(names)) if (name === key) return has(values);
  return key !== "assignee" || has(issue.assignees);
}

const results = (call: Call, found: (() => unknown)[], extra = {}) =>
  paged(call, found, (page) => ({
    total_count: found.length,
    incomplete_results: false,
    items: page.map((shape) => shape()),
    ...extra,
  }));

const UNSEEN =
  "The listed users and repositories cannot be searched either because the resources do not exist or you do not have permission to view them.";

export function searchIssues(call: Call, visible: Repository[]): Reply {
  const { terms, repos } = read(call.query.q ?? "", visible);
  if (repos.length === 0) return invalid(UNSEEN);
  if (!terms.some(({ key, value }) => /^(is|type):(issue|pr|pull-request)$/.test(`${key}:${value}`))) {
    return invalid("Query must include 'is:issue' or 'is:pull-request'");
  }
  const found = repos.flatMap((repo) =>
    repo.issues
      .filter((issue) => terms.every((term) => fits(issue, term) !== term.not))
      .map((issue) => () => ({ ...shapesOf(repo).issue(issue), body: issue.body, score: 1 })),
  );
  return results(call, found.reverse(), { search_type: "lexical" });
}

export function searchCode(call: Call, visible: Repository[]): Reply {
  const { terms, repos } = read(call.query.q ?? "", visible);
  if (repos.length === 0) return invalid(UNSEEN);
  const word = terms.find(({ key }) => !key)?.value ?? "";
  const found = repos.flatMap((repo) =>
    Object.entries(repo.settings.files)
      .filter(([path, text]) => terms.every(({ key, value }) => (key ? path : text).toLowerCase().includes(value)))
      .map(([path, text]) => () => {
        const fragment = text.split("\n").find((line) => line.toLowerCase().includes(word));
        const changes = { path, repository: { full_name: repo.name }, text_matches: [{ fragment }] };
        return shapesOf(repo).like("code-search-result-item-paginated/items/0", changes);
      }),
  );
  return results(call, found);
}
