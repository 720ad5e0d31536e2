// The steps of an exported workflow call this: node main.mjs COMMAND [JOB]. It needs Node 20.17 and nothing else.
import { collect } from "./answer.mjs";
import { keepEdits } from "./edits.mjs";
import { list } from "./lanes.mjs";
import { prepare } from "./prompt.mjs";
import { report } from "./report.mjs";
import { notify } from "./slack.mjs";
import { start } from "./start.mjs";
import { jobId, own, save, taskOf } from "./state.mjs";

function run(/** @type {string | undefined} */ command) {
  if (command === "start") return start();
  if (command === "keep-edits") return keepEdits();
  if (command === "report") return report();
  const task = taskOf(jobId);
  if (!task) throw new Error(`plan.json has no job ${jobId}. Export the recipe again.`);
  if (task.kind === "list") return list(task);
  if (task.kind === "notify") return notify(task, task.scope);
  if (command === "on-fail" && task.onFail) return notify(task.onFail, task.scope);
  return command === "prepare" ? prepare(task) : collect(task);
}

try {
  await run(process.argv[2]);
} catch (error) {
  const message = error instanceof Error ? error.message : String(error);
  own.failure = own.failure ? `${message} ${own.failure}` : message;
  // Encoded, so that no part of the message is a command of its own to the runner.
  console.log(`::error::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
  process.exitCode = 1;
}
save();
