import { referencesIn } from "../../recipe/references.ts";
import { type Bundle, type ExportContext, toJson } from "../bundle.ts";
import { notesFor, secretsFor } from "./advice.ts";
import { folderOf, READ_TOKEN, WRITE_TOKEN } from "./jobs.ts";
import { type Plan, USER_INPUT } from "./plan.ts";
import { needsFiles, type Program } from "./program.ts";
import { SCRIPT } from "./script.ts";
import { readOnlyPaths } from "./triggers.ts";
import { workflowFiles } from "./workflow.ts";

function toPlan({ recipe, repos, tasks, references }: Program): Plan {
  const { name, title, start } = recipe;
  const inputs = (recipe.inputs ?? []).map((input) => ({ name: input.name, default: input.default }));
  const recipients = [
    ...tasks.flatMap((task) => ("onFail" in task && task.onFail ? [task.onFail.to] : [])),
    ...tasks.flatMap((task) => (task.kind === "notify" ? [task.to] : [])),
  ];
  return {
    name,
    title,
    timezone: start.kind === "schedule" ? start.timezone : "UTC",
    minutes: recipe.budget?.minutes,
    inputs: references.has("run.user") ? [...inputs, { name: USER_INPUT }] : inputs,
    needsPrevious: references.has("run.previous"),
    homes: repos.length > 0 && (start.kind === "event" || tasks.some(needsFiles)) ? repos : undefined,
    reportTo: recipients.find((to) => referencesIn(to).length === 0),
    readOnly: readOnlyPaths(start),
    tasks,
  };
}

export function actionsBundle(program: Program, context: ExportContext): Bundle {
  const plan = toPlan(program);
  const secrets = secretsFor(program, plan);
  // Only the run can tell whether the repositories that it is asked about are its own, or public.
  const required = secrets.map(({ name }) => name).filter((name) => name !== READ_TOKEN && name !== WRITE_TOKEN);
  const beside: [string, string][] = [
    ["plan.json", toJson(plan)],
    ...[...program.prompts].map(([file, text]): [string, string] => [`prompts/${file}`, `${text}\n`]),
    ["main.mjs", SCRIPT],
  ];
  return {
    files: {
      ...workflowFiles(program, required, context.version),
      ...Object.fromEntries(beside.map(([file, text]) => [`${folderOf(plan.name)}/${file}`, text])),
    },
    secrets,
    notes: notesFor(program, plan, secrets),
  };
}
