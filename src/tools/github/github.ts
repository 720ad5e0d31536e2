import { Fault } from "../../fault.ts";
import { quoted } from "../../recipe/words.ts";
import { listAlerts } from "./alerts.ts";
import { listRuns, readRun } from "./ci.ts";
import { type Connection, connect } from "./client.ts";
import type { Enter } from "./define.ts";
import { type Cursor, eventsOf, type GitHubEventKind } from "./events.ts";
import { nothingIf } from "./faults.ts";
import { listFiles, matchingFiles, readFile } from "./files.ts";
import { showing } from "./format.ts";
import { listCommits, readDiff, readReleases } from "./history.ts";
import { repo as repoName } from "./inputs.ts";
import { listPulls, readIssue } from "./issues.ts";
import { searchFiles, searchIssues } from "./search.ts";
import { assign, close, comment, label, open } from "./writes.ts";

interface Options extends Connection {
  /** Slack member ids by GitHub login. */
  people: Record<string, string>;
}

const READS = [searchIssues, listPulls, readIssue, readDiff, listCommits, readReleases, listRuns, readRun, listAlerts];

export type GitHub = ReturnType<typeof openGitHub>;

/** Sends nothing until it is used. Every failure is a `Fault` or an `Unavailable`, or the reason of an abort. */
export function openGitHub(options: Options) {
  const clientOf = connect(options);
  const people = new Map(Object.entries(options.people).map(([login, id]) => [login.toLowerCase(), id]));

  function at(name: string, signal?: AbortSignal) {
    const { data } = repoName.safeParse(name);
    if (!data) throw new Fault("GITHUB_NAME_INVALID", `${quoted(name)} is not a repository. Write it as owner/name.`);
    return clientOf(data, signal);
  }

  const enter: Enter = (repo, { signal, marker, timezone }) => ({
    github: at(repo, signal),
    show: showing(people, timezone),
    marker,
  });

  return {
    tools: {
      "github.read": READS.map((tool) => tool(enter)),
      "github.write": [comment, open, label, assign, close].map((tool) => tool(enter)),
      "files.read": [listFiles, readFile, searchFiles].map((tool) => tool(enter)),
    },

    /** The paths on the default branch that match. */
    listFiles: async (repo: string, glob: string, signal?: AbortSignal) => matchingFiles(at(repo, signal), glob),

    /** Nothing if it does not exist or the token cannot see it, which GitHub does not tell apart. */
    async repository(name: string, signal?: AbortSignal): Promise<{ private: boolean } | undefined> {
      const found = await at(name, signal)
        .request("GET /repos/{owner}/{repo}", {})
        .catch(nothingIf("GITHUB_NOT_FOUND"));
      return found && { private: found.data.private };
    },

    /** Throws unless GitHub takes the token. An app's token has no login. */
    async check(signal?: AbortSignal): Promise<{ login?: string; expires?: string }> {
      const github = clientOf("", signal);
      const user = await github.request("GET /user", {}).catch(nothingIf("GITHUB_FORBIDDEN", "GITHUB_NOT_FOUND"));
      const answer = user ?? (await github.request("GET /rate_limit", {}).catch(nothingIf("GITHUB_NOT_FOUND")));
      if (!answer) {
        const fix = "For Enterprise Server it ends in /api/v3.";
        throw new Fault("GITHUB_NOT_API", `\`connections.github.url\` is not the address of GitHub's API. ${fix}`);
      }
      return { login: user?.data.login, expires: answer.headers["github-authentication-token-expiration"]?.toString() };
    },

    /** What has happened since `cursor`, oldest first. If the lists are unchanged, the same cursor comes back. */
    poll: async (repo: string, kind: GitHubEventKind, cursor: Cursor, signal?: AbortSignal) =>
      eventsOf(at(repo, signal), kind, people).poll(cursor),

    latest: async (repo: string, kind: GitHubEventKind, signal?: AbortSignal) =>
      eventsOf(at(repo, signal), kind, people).latest(),
  };
}
