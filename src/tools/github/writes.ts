import * as z from "zod";
import { Fault } from "../../fault.ts";
import { listed, quoted } from "../../recipe/words.ts";
import type { Client } from "./client.ts";
import { gitHubTool, inRepo } from "./define.ts";
import { labelsOf, lines } from "./format.ts";
import { number, ref, stamp } from "./inputs.ts";
import { marked, markerOf } from "./marker.ts";

interface Written {
  body?: string | null;
  html_url: string;
}

/** GitHub takes 65,536 characters, and the marker needs some. */
const body = z.string().max(65_000);
const names = z.array(z.string().min(1)).min(1);

/** Our clock may be ahead of GitHub's. */
const shortlyBefore = (since: Date): string => stamp(since.getTime() - 600_000);

async function withMarker<Item extends Written>(pages: AsyncIterable<Item[]>, marker: string) {
  for await (const items of pages) {
    const found = items.find((item) => item.body?.includes(markerOf(marker)));
    if (found) return found;
  }
  return undefined;
}

const issueOf = async (github: Client, issue_number: number) =>
  (await github.request("GET /repos/{owner}/{repo}/issues/{issue_number}", { issue_number })).data;

/** GitHub ignores case in both labels and logins. */
const missing = (wanted: string[], present: string[]): string[] =>
  wanted.filter((name) => !present.some((each) => each.toLowerCase() === name.toLowerCase()));

const loginsOf = (users: { login: string }[] | null | undefined) => (users ?? []).map(({ login }) => login);

const commented = ({ html_url }: Written) => `Commented: ${html_url}`;

export const comment = gitHubTool({
  name: "github_comment",
  description: "Comment on an issue or pull request, in Markdown",
  input: inRepo({ number, body: body.trim().min(1) }),
  summary: ({ repo, number }) => `Comment on ${repo}#${number}`,
  async perform({ number, body }, { github, marker }) {
    const params = { issue_number: number, body: marked(body, marker) };
    return commented((await github.request("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", params)).data);
  },
  async find({ number }, { github, marker }, since) {
    const params = { issue_number: number, since: shortlyBefore(since) };
    const pages = github.pages("GET /repos/{owner}/{repo}/issues/{issue_number}/comments", params);
    const found = await withMarker(pages, marker);
    return found && commented(found);
  },
});

/** GitHub drops labels silently if the token's account may not set them. */
function opened(issue: Written & { number: number; labels: Parameters<typeof labelsOf>[0] }, labels: string[] = []) {
  const dropped = missing(labels, labelsOf(issue.labels));
  const warning = dropped.length > 0 && `GitHub left out ${listed(dropped)}: the token may not set labels.`;
  return lines(`Opened #${issue.number}: ${issue.html_url}`, warning);
}

export const open = gitHubTool({
  name: "github_open",
  description: "Open an issue, or with head and base a pull request between existing branches",
  input: inRepo({
    title: z.string().trim().min(1).max(256),
    body,
    labels: z.array(z.string()).optional(),
    head: ref.optional(),
    base: ref.optional(),
  })
    .refine(({ head, base }) => !head === !base, "A pull request needs both head and base.")
    .refine(({ head, labels }) => !(head && labels?.length), "Label a pull request afterwards, with github_label."),
  summary: ({ repo, title, head }) => `Open the ${head ? "pull request" : "issue"} ${quoted(title)} in ${repo}`,
  async perform({ title, body, labels, head, base }, { github, marker }) {
    const text = { title, body: marked(body, marker) };
    const { data } = await (head && base
      ? github.request("POST /repos/{owner}/{repo}/pulls", { ...text, head, base })
      : github.request("POST /repos/{owner}/{repo}/issues", { ...text, labels }));
    return opened(data, labels);
  },
  async find({ labels }, { github, marker }, since) {
    // This list has pull requests too, and unlike a search it does not lag.
    const pages = github.pages("GET /repos/{owner}/{repo}/issues", { state: "all", since: shortlyBefore(since) });
    const found = await withMarker(pages, marker);
    return found && opened(found, labels);
  },
});

const labelled = (number: number, labels: string[]) => `#${number} now has the labels ${listed(labels)}.`;

export const label = gitHubTool({
  name: "github_label",
  description: "Add labels to an issue or pull request",
  input: inRepo({ number, labels: names }),
  summary: ({ repo, number, labels }) => `Label ${repo}#${number} ${listed(labels)}`,
  async perform({ number, labels }, { github }) {
    const params = { issue_number: number, labels };
    const { data } = await github.request("POST /repos/{owner}/{repo}/issues/{issue_number}/labels", params);
    return labelled(number, labelsOf(data));
  },
  async find({ number, labels }, { github }) {
    const present = labelsOf((await issueOf(github, number)).labels);
    return missing(labels, present).length === 0 ? labelled(number, present) : undefined;
  },
});

const assigned = (number: number, logins: string[]) => `#${number} is assigned to ${listed(logins) || "nobody"}.`;

export const assign = gitHubTool({
  name: "github_assign",
  description: "Add assignees to an issue or pull request",
  input: inRepo({ number, logins: names.max(10) }),
  summary: ({ repo, number, logins }) => `Assign ${repo}#${number} to ${listed(logins)}`,
  async perform({ number, logins }, { github }) {
    const params = { issue_number: number, assignees: logins };
    const { data } = await github.request("POST /repos/{owner}/{repo}/issues/{issue_number}/assignees", params);
    const result = assigned(number, loginsOf(data.assignees));
    // GitHub answers with success and skips whom it cannot assign.
    const skipped = missing(logins, loginsOf(data.assignees));
    if (skipped.length === 0) return result;
    const fix = "Use the GitHub login of someone with access to the repository.";
    throw new Fault("GITHUB_REFUSED", `GitHub did not assign ${listed(skipped)}. ${fix} ${result}`);
  },
  async find({ number, logins }, { github }) {
    const present = loginsOf((await issueOf(github, number)).assignees);
    return missing(logins, present).length === 0 ? assigned(number, present) : undefined;
  },
});

const closed = ({ html_url }: Written) => `Closed: ${html_url}`;

export const close = gitHubTool({
  name: "github_close",
  description: "Close an issue, or a pull request without merging it",
  input: inRepo({ number, reason: z.enum(["completed", "not_planned"]).optional() }),
  summary: ({ repo, number }) => `Close ${repo}#${number}`,
  async perform({ number, reason }, { github }) {
    const params = { issue_number: number, state: "closed", state_reason: reason } as const;
    return closed((await github.request("PATCH /repos/{owner}/{repo}/issues/{issue_number}", params)).data);
  },
  async find({ number }, { github }) {
    const issue = await issueOf(github, number);
    return issue.state === "closed" ? closed(issue) : undefined;
  },
});
