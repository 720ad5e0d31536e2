import { type Answer, readAnswer } from "../../../recipe/results.ts";
import type { ModelTask, RecallTask } from "../plan.ts";
import { recordEdits } from "./edits.ts";
import { env, notes, output, own, readJson, summarise, taskOf } from "./job.ts";
import { inSight } from "./scope.ts";

/** One of Claude Code's messages in the action's log. */
interface LogEntry {
  type: string;
  subtype?: string;
  message?: { id: string; content: { type: string; name?: string; input?: unknown }[] };
  is_error?: boolean;
  result?: string;
  total_cost_usd?: number;
  structured_output?: unknown;
}

/**
 * When a request crosses the budget, Claude Code logs its tool calls, and neither checks nor runs them. An answer
 * counts only if it stands alone there, since it could speak of the other calls as done.
 */
function answerOverBudget(log: LogEntry[], task: ModelTask): Answer {
  const said = log.flatMap(({ type, message }) => (type === "assistant" && message) || []);
  const last = said.filter(({ id }) => id === said.at(-1)?.id).flatMap(({ content }) => content);
  const [call, other] = last.filter(({ type }) => type === "tool_use");
  const answer = call?.name === "StructuredOutput" && !other && readAnswer(task.answer, call.input);
  if (answer) return answer;
  throw new Error("It used up its share of the budget. Raise the recipe's budget and export it again.");
}

/** Read from the action's log file, since its `structured_output` could only come through an expression. */
function loggedAnswer(task: ModelTask): Answer {
  const log: LogEntry[] = env("EXECUTION_FILE") ? readJson(env("EXECUTION_FILE")) : [];
  const end = log.findLast(({ type }) => type === "result");
  own.usd = end?.total_cost_usd;
  if (!end) throw new Error("Claude ran out of time or could not start. The job's log says which.");
  if (end.subtype === "error_max_budget_usd") return answerOverBudget(log, task);
  const answer = !end.is_error && readAnswer(task.answer, end.structured_output);
  if (answer) return answer;
  const why = end.result ?? end.subtype;
  const advice = /API Error.*workspace/.test(why ?? "") ? " Check the secret ANTHROPIC_WORKSPACE_ID." : "";
  throw new Error(`Claude gave no answer: ${why}${advice}`);
}

function goOnIf(holds?: boolean) {
  own.skipped = !holds;
  output("next", holds ? "go" : "stop");
}

export function recall({ judgedAt }: RecallTask) {
  const isVerdict = (job: string) => taskOf(job)?.kind === "condition" && taskOf(job)?.step === judgedAt;
  const verdict = notes.filter(inSight).findLast(({ job }) => isVerdict(job));
  if (!verdict) throw new Error("The results of the earlier jobs have expired. Start a new run.");
  goOnIf(!verdict.skipped);
}

export function collect(task: ModelTask) {
  const answer = loggedAnswer(task);
  if ("problem" in answer) throw new Error(answer.problem);
  const { result, items, yes } = answer;
  summarise(result);
  if (task.kind === "condition") return goOnIf(yes);
  own.items = items;
  own.result = result;
  if (own.tree || task.pushes) recordEdits();
  if (task.kind === "agent") {
    if (!result && !items) own.empty = "It returned nothing.";
    return;
  }
  output("next", yes ? "go" : task.retries ? "retry" : "stop");
  if (!yes && !task.retries) throw new Error(`The check did not pass: ${result}`);
}
