import { messageOf } from "../../../fault.ts";
import { collect, recall } from "./answer.ts";
import { keepEdits } from "./edits.ts";
import { jobId, own, save, taskOf } from "./job.ts";
import { list } from "./lanes.ts";
import { prepare } from "./prompt.ts";
import { report } from "./report.ts";
import { notify } from "./slack.ts";
import { start } from "./start.ts";

function perform(command: string | undefined) {
  if (command === "start") return start();
  if (command === "keep-edits") return keepEdits();
  if (command === "report") return report();
  const task = taskOf(jobId);
  if (!task) throw new Error(`plan.json has no job ${jobId}. Export the recipe again.`);
  if (task.kind === "list") return list(task);
  if (task.kind === "recall") return recall(task);
  if (task.kind === "notify") return notify(task, task.nesting);
  if (command === "on-fail" && task.onFail) return notify(task.onFail, task.nesting);
  return command === "prepare" ? prepare(task) : collect(task);
}

try {
  await perform(process.argv[2]);
} catch (error) {
  const message = messageOf(error);
  own.failure = own.failure ? `${message} ${own.failure}` : message;
  // Encoded, so that no part of the message is a command of its own to the runner.
  console.log(`::error::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
  process.exitCode = 1;
}
save();
