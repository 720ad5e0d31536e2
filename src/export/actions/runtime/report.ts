import { textOf } from "../../../recipe/expand.ts";
import { env, lanesOf, type Note, notes, plan, summarise, taskOf } from "./job.ts";
import { post } from "./slack.ts";

function line({ job, lane }: Note, why = "") {
  const item = lane && textOf(lanesOf(job)[lane - 1] ?? []);
  return `• ${taskOf(job)?.title ?? job}${item ? ` (${item.slice(0, 100)})` : ""}: ${why.slice(0, 500)}`;
}

function trouble() {
  if (env("FAILED") === "true") {
    const failures = notes.filter((note) => note.failure);
    // A gate's `onFail` has already told whom the recipe names.
    if (failures.length > 0 && failures.every((note) => note.posted)) return undefined;
    const lines = failures.map((note) => line(note, note.failure));
    return { what: "failed", lines: lines.length > 0 ? lines : ["A job was cancelled, ran out of time or broke."] };
  }
  if (notes.some((note) => note.posted)) return undefined;
  // A model that found nothing, followed by a `when` that did not hold, is a quiet day and no fault.
  const quiet = notes.some((note) => note.skipped);
  const empty = notes.filter((note) => {
    const task = taskOf(note.job);
    return note.empty && !(quiet && task?.kind === "list" && "step" in task.over);
  });
  if (empty.length === 0) return undefined;
  return { what: "ran, but had nothing to show", lines: empty.map((note) => line(note, note.empty)) };
}

export async function report() {
  summarise(`Model cost: $${notes.reduce((sum, note) => sum + (note.usd ?? 0), 0).toFixed(2)}`);
  const found = trouble();
  if (!found) return;
  const more = found.lines.length > 5 ? [`…and ${found.lines.length - 5} more.`] : [];
  const text = [`*${plan.title}* ${found.what}.`, ...found.lines.slice(0, 5), ...more].join("\n");
  summarise(text);
  const to = env("RECIPEBOT_REPORT_TO").trim() || plan.reportTo;
  if (!to) throw new Error("There is nobody to tell of this run. Set the secret RECIPEBOT_REPORT_TO.");
  const link = `\n<${env("GITHUB_SERVER_URL")}/${env("GITHUB_REPOSITORY")}/actions/runs/${env("GITHUB_RUN_ID")}|Open the run>`;
  // The causes quote models, so they ping nobody, like an event.
  await post(
    [{ text: to, origin: "input" }],
    [
      { text, origin: "event" },
      { text: link, origin: "recipe" },
    ],
  );
}
