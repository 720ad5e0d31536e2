import type { Start } from "../../recipe/schema.ts";
import { label } from "./expression.ts";
import { USER_INPUT } from "./plan.ts";
import type { Program } from "./program.ts";
import { githubSchedule } from "./schedule.ts";

interface Trigger {
  on: object;
  /** Keeps out outsiders and forks before any job starts. The first job then asks GitHub who has write access. */
  guard: string;
  /** The commit that the event is about. */
  commit?: string;
  /** What the Claude action resets to the base branch before each step, and the folder where it keeps copies. */
  reverted?: string[];
  /** What the person who exports must know of it. */
  note?: string;
}

const oneOf = (values: string[], field: string) => `contains(fromJSON('${JSON.stringify(values)}'), ${field})`;

// Events hide private membership of an organisation, and only insiders can see a private repository.
const insider = (subject: string) =>
  `(github.event.repository.private || ${oneOf(["OWNER", "MEMBER", "COLLABORATOR"], `github.event.${subject}.author_association`)})`;

// Unlike `pull_request`, this event takes the workflow and its prompts from the default branch.
const pullRequest = (type: string): Trigger => ({
  on: { pull_request_target: { types: [type] } },
  guard: `github.event.pull_request.head.repo.full_name == github.repository && ${insider("pull_request")}`,
  commit: "github.event.pull_request.head.sha",
  reverted: [
    ".claude",
    ".claude.json",
    ".claude-pr",
    ".gitmodules",
    ".husky",
    ".mcp.json",
    ".ripgreprc",
    "CLAUDE.md",
    "CLAUDE.local.md",
  ],
  note: "In a public repository, allow `pull_request_target` in Settings, under Actions, Policies.",
});

const closed = pullRequest("closed");

const EVENTS = new Map<string, Trigger>([
  ["github.issue_opened", { on: { issues: { types: ["opened"] } }, guard: insider("issue") }],
  ["github.pull_request_opened", pullRequest("opened")],
  ["github.review_requested", pullRequest("review_requested")],
  [
    "github.pull_request_merged",
    {
      ...closed,
      guard: `github.event.pull_request.merged && ${closed.guard}`,
      commit: "github.event.pull_request.merge_commit_sha",
    },
  ],
  [
    // The action rejects `check_run`, which GitHub does not send for its own checks anyway.
    "github.check_failed",
    {
      on: { workflow_run: { workflows: ["**"], types: ["completed"] } },
      guard: [
        oneOf(["failure", "timed_out"], "github.event.workflow_run.conclusion"),
        "github.event.workflow_run.head_repository.full_name == github.repository",
        oneOf(
          ["push", "pull_request", "merge_group", "schedule", "workflow_dispatch", "release"],
          "github.event.workflow_run.event",
        ),
      ].join(" && "),
      commit: "github.event.workflow_run.head_sha",
      note: "It sees failed Actions workflows, not the checks of other CI services.",
    },
  ],
]);

export const eventOf = (start: Start): Trigger | undefined =>
  start.kind === "event" ? EVENTS.get(start.on) : undefined;

/** A workflow's token can never push a change to a workflow, and no later step would see an edit that is reverted. */
export const readOnlyPaths = (start: Start): string[] => [".github/workflows", ...(eventOf(start)?.reverted ?? [])];

export function triggerOf({ recipe, references }: Program): Trigger {
  const { start } = recipe;
  const onDefault = "github.ref == format('refs/heads/{0}', github.event.repository.default_branch)";
  const event = eventOf(start);
  if (event) return { ...event, guard: `${onDefault} && ${event.guard}` };

  // Defaults are in plan.json, where no character of them has a meaning.
  const inputs = (recipe.inputs ?? []).map(({ name, description, default: value }): [string, object] => {
    const hint = value ? ` (if empty: ${value.slice(0, 100)})` : "";
    return [name, { description: label(description + hint), type: "string", required: value === undefined }];
  });
  if (references.has("run.user")) {
    inputs.push([
      USER_INPUT,
      { description: "Your Slack member id, such as U012ABCDEF", type: "string", required: true },
    ]);
  }
  const byHand = { workflow_dispatch: inputs.length > 0 ? { inputs: Object.fromEntries(inputs) } : {} };
  if (start.kind !== "schedule") return { on: byHand, guard: onDefault };
  return {
    on: { schedule: githubSchedule(start), ...byHand },
    guard: `github.event_name == 'schedule' || ${onDefault}`,
  };
}
