import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { stepPrompt } from "../../../recipe/step-prompt.ts";
import type { ModelTask } from "../plan.ts";
import { needsFiles } from "../program.ts";
import { applyEdits, BRANCH, snapshot, startBranch } from "./edits.ts";
import { env, here, lane, lanesOf, notes, output, own, plan, taskOf, theRun } from "./job.ts";
import { resultOf, scopeOf } from "./scope.ts";

const GITHUB_RULES = [
  "Reach GitHub with the `gh` command, one plain command a call, with each argument on one line. $(…) and backticks are denied outside single quotes.",
  // No fine-grained token can read checks, and `gh` asks for them unless it is told what to show.
  "Your token may be unable to read checks, so name the fields that you need, and never statusCheckRollup: `gh pr view 12 --json title,body,reviews,headRefOid`. For CI use `gh run list --commit SHA`, `gh run view ID --json jobs` and `gh run view ID --log-failed`.",
];
// Claude Code denies a quoted argument with a line that starts with #, as a Markdown heading does.
const BODY_RULE =
  "Always give a body in this way, with EOF quoted:\n`gh issue comment 12 --body-file - <<'EOF'\nTEXT\nEOF`";

const rulesFor = (task: ModelTask) => [
  `This runs in the repository ${env("GITHUB_REPOSITORY")}.`,
  ...(task.tools.some((tool) => tool.startsWith("github.")) ? GITHUB_RULES : []),
  task.tools.includes("github.write") && BODY_RULE,
  task.tools.includes("files.write") &&
    `You cannot edit ${plan.readOnly.join(", ")}. If the job needs such an edit, describe it in your answer.`,
  task.pushes &&
    `You are on the new branch ${BRANCH}, with the run's edits. To publish them: "git add", "git commit --file - <<'EOF'" with the message, exactly "git push origin HEAD", then "gh pr create --head ${BRANCH}".`,
];

function promptFor(task: ModelTask) {
  const { kind, answer, nesting, list } = task;
  const earlier = notes
    .flatMap((note) => taskOf(note.job)?.step ?? [])
    .filter((step) => step.startsWith(nesting.prefix) && step !== taskOf(list)?.step)
    .flatMap((step) => step.slice(nesting.prefix.length).split("/", 1));
  const critique = notes.findLast((note) => note.job === task.sentBackBy)?.result;
  const sentBack = critique ? { critique, attempt: resultOf(task.step) } : undefined;
  const text = readFileSync(here("prompts", task.prompt), "utf8");
  const rules = rulesFor(task).flatMap((rule) => rule || []);
  const tag = `data-${randomUUID().slice(0, 8)}`;
  return stepPrompt(
    { kind, answer, text, scope: scopeOf(nesting), earlier, sentBack },
    { tag, timezone: plan.timezone, repos: nesting.repos, event: theRun().event, markup: "mrkdwn", rules },
  );
}

/** Writes the file that the model is told to read, and works out the money and time that it may use. */
export function prepare(task: ModelTask) {
  if (plan.minutes) {
    const left = Math.ceil(plan.minutes - (Date.now() - theRun().startedAt) / 60_000);
    if (left <= 0)
      throw new Error(`The run's ${plan.minutes} minutes are used up. Raise its limit, or start a new run.`);
    output("minutes", Math.min(left, 360));
  }
  if (lane) output("usd", Math.floor(task.cents / lanesOf(task.id).length) / 100);
  if (needsFiles(task)) applyEdits();
  if (task.pushes) startBranch();
  if (task.tools.includes("files.write")) own.tree = snapshot();

  const { request, rules } = promptFor(task);
  mkdirSync(here("task"), { recursive: true });
  writeFileSync(here("task", "task.md"), `${request}\n\n# Rules\n\n${rules}\n`);
}
