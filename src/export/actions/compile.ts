import type { Finding } from "../../recipe/checks/context.ts";
import { sendersOf } from "../../recipe/events.ts";
import type { Recipe } from "../../recipe/schema.ts";
import { quoted } from "../../recipe/words.ts";
import type { ExportContext } from "../bundle.ts";
import { laneRoom, shareBudget } from "./budget.ts";
import type { Program } from "./program.ts";
import { collectRefusals, OR_AGENT, type Refuse } from "./refusals.ts";
import { checkGithubSchedule } from "./schedule.ts";
import { unroll } from "./unroll.ts";

function checkStart({ start, inputs = [] }: Recipe, refuse: Refuse): void {
  if (start.kind === "schedule") checkGithubSchedule(start, refuse);
  if (start.kind === "event" && start.on.startsWith("slack.")) {
    const fix = `Use a schedule or a GitHub event, ${OR_AGENT}`;
    refuse("SLACK_EVENT", "start.on", `GitHub Actions cannot start on \`${start.on}\`.`, fix);
  } else if (start.kind === "event" && sendersOf(start).some((sender) => sender !== "members")) {
    const message =
      "A workflow holds secrets, so it starts only for people with write access, not for `apps` or `guests`.";
    refuse("FROM", "start.from", message, `Remove \`from\`, ${OR_AGENT}`);
  }
  if (start.kind === "event" && start.on === "github.release_published") {
    const message =
      "On `github.release_published`, GitHub takes the workflow from the release's tag, not from the default branch.";
    refuse("RELEASE_EVENT", "start.on", message, `Look for new releases on a schedule, ${OR_AGENT}`);
  }
  for (const [index, { name, default: value }] of inputs.entries()) {
    const no = (message: string, fix: string) => refuse("INPUT", `inputs.${name}`, message, fix);
    if (start.kind !== "manual" && value === undefined)
      no(`Nobody is there to give the input \`${name}\` when it starts by itself.`, "Give it a default.");
    if (inputs.findIndex((other) => other.name.toLowerCase() === name.toLowerCase()) < index)
      no(`GitHub ignores case, so it cannot tell the input \`${name}\` from another.`, "Rename it.");
  }
}

/** The program is fit to use only if nothing is refused, and the recipe has no errors. */
export function compile(recipe: Recipe, context: ExportContext): { program: Program; refusals: Finding[] } {
  const { refuse, found } = collectRefusals();
  checkStart(recipe, refuse);
  const { program, caps } = unroll(recipe, context, refuse);

  const lanes = program.jobs.filter((job) => "jobs" in job);
  const usd = recipe.budget?.costUsd ?? context.team.runs.defaultUsd;
  shareBudget([{ path: "budget.costUsd", usd, tasks: program.tasks }, ...caps], lanes, refuse);
  for (const each of lanes) {
    const list = program.tasks.find((task) => task.id === each.list);
    if (list?.kind !== "list") continue;
    list.maxLanes = laneRoom(each, lanes);
    if ((each.count ?? 0) > list.maxLanes) {
      const message = `${quoted(list.title)} can have at most ${list.maxLanes} lanes on GitHub Actions.`;
      const path = `steps.${list.step.split("/")[0]}`;
      refuse("TOO_MANY_LANES", path, message, "Use fewer items, or fewer steps in each lane.");
    }
  }
  return { program, refusals: found() };
}
