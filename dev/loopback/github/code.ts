import { listOf, NOT_FOUND, ok, paged, refusal } from "./http.ts";
import { type Repository, shaOf } from "./repository.ts";
import { asDiff, isSince, newestFirst, type Routes } from "./route.ts";
import { filesIn } from "./shapes.ts";

const RAW = "application/vnd.github.raw+json";
const EMPTY = refusal(409, "Git Repository is empty.");

/** There is one branch, `main`, and its commits are in the order in which they were made. */
const isTip = (ref = "HEAD") => ["HEAD", "main"].includes(ref);

const indexOf = ({ commits }: Repository, ref = "HEAD") =>
  isTip(ref) ? commits.length - 1 : commits.findIndex(({ sha, tag }) => tag === ref || sha.startsWith(ref));

const isKnown = (repo: Repository, ref?: string) => isTip(ref) || indexOf(repo, ref) >= 0;

export const codeRoutes: Routes = {
  "GET ": ["metadata=read", ({ shapes }) => ok(shapes.repository())],
  "GET /collaborators/{username}/permission": [
    "metadata=read",
    ({ repo: { settings }, params: { username = "" }, shapes }) => {
      const permission = settings.access[username] ?? (settings.visibility === "public" ? "read" : "none");
      return ok({ permission, role_name: permission, user: { ...shapes.user(username), role_name: permission } });
    },
  ],
  "GET /commits": [
    "contents=read",
    (visit) => {
      const { repo, query } = visit;
      if (repo.commits.length === 0) return EMPTY;
      if (!isKnown(repo, query.sha)) return NOT_FOUND;
      const commits = repo.commits
        .slice(0, indexOf(repo, query.sha) + 1)
        .filter(({ at }) => isSince(at, query.since) && !(query.until && at > new Date(query.until)))
        .filter(({ diff }) => filesIn(diff).some(({ filename }) => filename.startsWith(query.path ?? "")));
      return listOf(visit, commits.reverse(), visit.shapes.commit);
    },
  ],
  "GET /commits/{ref}": [
    "contents=read",
    (visit) => {
      const commit = visit.repo.commits[indexOf(visit.repo, visit.params.ref)];
      if (commit) return asDiff(visit, commit.diff) ?? ok(visit.shapes.commit(commit));
      return ok({ message: `No commit found for SHA: ${visit.params.ref}`, documentation_url: "" }, 422);
    },
  ],
  "GET /compare/{basehead}": [
    "contents=read",
    (visit) => {
      const [base = -1, head = -1] = (visit.params.basehead ?? "").split("...").map((ref) => indexOf(visit.repo, ref));
      if (base < 0 || head < 0) return NOT_FOUND;
      const all = visit.repo.commits.slice(base + 1, head + 1);
      return (
        asDiff(visit, all.map(({ diff }) => diff).join("")) ??
        paged(visit, all, (page) =>
          visit.shapes.like("commit-comparison", { total_commits: all.length, commits: page.map(visit.shapes.commit) }),
        )
      );
    },
  ],
  "GET /releases": [
    "contents=read",
    (visit) =>
      listOf(
        visit,
        newestFirst(visit.repo.releases, ({ createdAt }) => createdAt),
        visit.shapes.release,
      ),
  ],
  "GET /releases/tags/{tag}": [
    "contents=read",
    ({ repo, params, shapes }) => {
      const release = repo.releases.find(({ tag, draft }) => tag === params.tag && !draft);
      return release ? ok(shapes.release(release)) : NOT_FOUND;
    },
  ],
  "GET /git/trees/{tree_sha}": [
    "contents=read",
    ({ repo, params, query, shapes }) => {
      const { files, truncated = false } = repo.settings;
      const paths = Object.keys(files);
      if (paths.length === 0) return EMPTY;
      if (!isKnown(repo, params.tree_sha)) return NOT_FOUND;
      const folders = paths.flatMap((path) => Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index)));
      const tree = [...new Set([...folders, ...paths])]
        .filter((path) => query.recursive || !path.includes("/"))
        .sort()
        .map((path) => shapes.like(`git-tree-default-response/tree/${path in files ? 0 : 1}`, { path }));
      return ok({ sha: shaOf(paths), tree, truncated });
    },
  ],
  "GET /contents/{path}": [
    "contents=read",
    ({ repo, params: { path = "" }, query, headers, shapes }) => {
      if (!isKnown(repo, query.ref)) return NOT_FOUND;
      const files = new Map(Object.entries(repo.settings.files));
      const text = files.get(path);
      if (text !== undefined) {
        return headers.accept === RAW
          ? { status: 200, type: RAW, text }
          : refusal(500, "The loopback serves files raw");
      }
      const entries = [...files.keys()]
        .filter((each) => each.startsWith(`${path}/`))
        .map((path) => shapes.like("content-file-response-if-content-is-a-directory/0", { path }));
      return entries.length > 0 ? ok(entries) : NOT_FOUND;
    },
  ],
};
