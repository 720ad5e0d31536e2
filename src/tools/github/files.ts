import { posix } from "node:path";
import { Minimatch } from "minimatch";
import * as z from "zod";
import { Fault } from "../../fault.ts";
import type { Client } from "./client.ts";
import { gitHubTool, inRepo } from "./define.ts";
import { nothingIf } from "./faults.ts";
import { list, pageOf } from "./format.ts";
import { page, path, ref } from "./inputs.ts";

const PATHS_PER_PAGE = 300;

/** Matching takes time that grows as a power of these counts, and would hold up every other run. */
function matcherOf(glob: string, dot: boolean): Minimatch {
  const options = {
    dot,
    noext: true,
    nonegate: true,
    nocomment: true,
    braceExpandMax: 101,
    platform: "linux",
  } as const;
  const matcher = glob.length <= 500 && new Minimatch(posix.normalize(glob), options);
  // A range with too many values, such as {1..999}, is left as it was written.
  const isSimple = (parts: string[]) =>
    parts.filter((part) => part === "**").length <= 3 &&
    parts.every((part) => part.split(/\*+/).length <= 4 && !/\d\.\.\d/.test(part));
  if (matcher && matcher.globParts.length <= 100 && matcher.globParts.every(isSimple)) return matcher;
  throw new Fault("GLOB_TOO_COMPLEX", "The glob has too many wildcards or choices. Use one such as src/**/*.ts.");
}

/** As in a shell and in an exported workflow, a wildcard skips names that start with a dot, unless `dot` is set. */
export async function matchingFiles(github: Client, glob: string, { ref = "HEAD", dot = false } = {}) {
  const matcher = matcherOf(glob, dot);
  const found = await github
    .request("GET /repos/{owner}/{repo}/git/trees/{tree_sha}", { tree_sha: ref, recursive: "1" })
    .catch(nothingIf("GITHUB_EMPTY"));
  if (found?.data.truncated) {
    throw new Fault("GITHUB_TOO_LARGE", `${github.name} has more files than GitHub will list. Name the files instead.`);
  }
  return (found?.data.tree ?? [])
    .filter(({ type, path }) => type === "blob" && matcher.match(path))
    .map(({ path }) => path);
}

export const listFiles = gitHubTool({
  name: "files_list",
  description: "List the files that match a glob, e.g. src/**/*.ts",
  input: inRepo({ glob: z.string(), ref: ref.optional(), page }),
  summary: ({ repo, glob }) => `List ${glob} in ${repo}`,
  async perform({ glob, ref, page = 1 }, { github }) {
    const paths = await matchingFiles(github, glob, { ref, dot: true });
    const end = page * PATHS_PER_PAGE;
    return list(paths.slice(end - PATHS_PER_PAGE, end), page, paths.length > end);
  },
});

export const readFile = gitHubTool({
  name: "files_read",
  description: "Read a text file",
  input: inRepo({ path, ref: ref.optional(), page }),
  summary: ({ repo, path }) => `Read ${path} in ${repo}`,
  perform({ path, ref, page = 1 }, { github }) {
    const params = { path, ref, headers: { accept: "application/vnd.github.raw+json" } };
    return github.stream("GET /repos/{owner}/{repo}/contents/{path}", params, async (chunks, headers) => {
      const text = await pageOf(chunks, page);
      // Only a file comes raw. A folder or a submodule is described in JSON.
      if (String(headers["content-type"]).startsWith("application/json")) {
        throw new Fault("GITHUB_NOT_TEXT", `${path} is not a file. List a folder with files_list.`);
      }
      if (text.includes("\0")) throw new Fault("GITHUB_NOT_TEXT", `${path} is not text.`);
      return text;
    });
  },
});
