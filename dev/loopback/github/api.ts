import { ciRoutes } from "./ci.ts";
import { codeRoutes } from "./code.ts";
import { example } from "./description.ts";
import { type Call, NOT_FOUND, ok, type Reply, type Request, refusal } from "./http.ts";
import { issueRoutes } from "./issues.ts";
import { type Repository, TOKEN_LOGIN } from "./repository.ts";
import { moved } from "./route.ts";
import { searchCode, searchIssues } from "./search.ts";
import { shapesOf } from "./shapes.ts";

const IN_REPOSITORY = new Map(
  Object.entries({ ...issueRoutes, ...codeRoutes, ...ciRoutes }).map(([route, entry]) => [
    route.replace(" ", " /repos/{owner}/{repo}"),
    entry,
  ]),
);

const ELSEWHERE: Record<string, (call: Call, visible: Repository[]) => Reply> = {
  "GET /user": () => ok({ ...example("", "private-user"), login: TOKEN_LOGIN, user_view_type: "private" }),
  "GET /rate_limit": () => ok(example("", "rate-limit-overview")),
  "GET /search/issues": searchIssues,
  "GET /search/code": searchCode,
};

const PATTERNS = [...IN_REPOSITORY.keys(), ...Object.keys(ELSEWHERE)].map((route) => ({
  route,
  pattern: new RegExp(`^${route.replace("{path}", "(?<path>.+)").replace(/{(\w+)}/g, "(?<$1>[^/]+)")}$`),
}));

/** Nothing if the loopback has no such route. */
export function callOf(request: Request): Call | undefined {
  for (const { route, pattern } of PATTERNS) {
    const match = pattern.exec(`${request.method} ${request.url.pathname}`);
    if (!match) continue;
    const params = Object.entries(match.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
    const query = Object.fromEntries(request.url.searchParams);
    return { ...request, route, params: Object.fromEntries(params), query };
  }
  return undefined;
}

export function answer(call: Call, repos: Repository[], logs: string): Reply {
  const visible = repos.filter(({ settings }) => settings.visibility !== "unseen");
  const entry = IN_REPOSITORY.get(call.route);
  if (!entry) return ELSEWHERE[call.route]?.(call, visible) ?? NOT_FOUND;

  const name = `${call.params.owner}/${call.params.repo}`;
  const repo = visible.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (!repo) return NOT_FOUND;
  const { movedTo, denied } = repo.settings;
  if (movedTo) return moved(call, call.url.pathname.replace(name, movedTo));
  const [permission, respond] = entry;
  if (denied.includes(permission)) {
    const needed = { "x-accepted-github-permissions": permission };
    return refusal(403, "Resource not accessible by personal access token", needed);
  }
  return respond({ ...call, repo, shapes: shapesOf(repo), logs });
}
