import { recordEdits } from "./edits.mjs";
import { env, output, own, readJson, summarise } from "./state.mjs";

/** @import { ModelTask } from "../src/export/actions/plan.ts" */

/** Read from the action's log file, since its `structured_output` could only come through an expression. */
function readAnswer() {
  /** @type {{ type: string, subtype?: string, is_error?: boolean, result?: string, total_cost_usd?: number, structured_output?: { result?: string, items?: string[], yes?: boolean, problem?: string } }[]} */
  const messages = env("EXECUTION_FILE") ? readJson(env("EXECUTION_FILE")) : [];
  const end = messages.findLast((message) => message.type === "result");
  own.usd = end?.total_cost_usd;
  if (!end) throw new Error("Claude ran out of time or could not start. The job's log says which.");
  if (end.subtype === "error_max_budget_usd") {
    throw new Error("It used up its share of the budget. Raise the recipe's budget and export it again.");
  }
  if (end.is_error || !end.structured_output) throw new Error(`Claude gave no answer: ${end.result ?? end.subtype}`);
  if (end.structured_output.problem?.trim()) throw new Error(end.structured_output.problem);
  return end.structured_output;
}

export function collect(/** @type {ModelTask} */ task) {
  const { result = "", items, yes } = readAnswer();
  if (task.kind === "condition") {
    own.skipped = !yes;
    summarise(result);
    return output("next", yes ? "go" : "stop");
  }
  own.items = items;
  own.result = (items?.map((item) => `- ${item}`).join("\n") ?? result).trim();
  summarise(own.result);
  if (own.tree || task.pushes) recordEdits();
  if (task.kind === "agent") {
    if (!own.result && !items) own.empty = "It returned nothing.";
    return;
  }
  output("next", yes ? "go" : task.retries ? "retry" : "stop");
  if (!yes && !task.retries) throw new Error(`The check did not pass: ${own.result}`);
}
