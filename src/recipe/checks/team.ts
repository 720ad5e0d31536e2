import { dollars } from "../../dollars.ts";
import { toolsOf } from "../steps.ts";
import { projectOf, REPOSITORY, toolOf } from "../team.ts";
import { choices, counted, listed, quoted } from "../words.ts";
import type { Subject } from "./subject.ts";

export function checkTools({ recipe, steps, team, report }: Subject): void {
  const missing = new Set(recipe.missingTools);
  for (const [index, name] of (recipe.missingTools ?? []).entries()) {
    if (toolOf(team, name)) continue;
    const fix = "Connect it to the agent that runs this recipe, and add it under tools in the team file.";
    report("TOOL_MISSING", ["missingTools", index], `The team has not set up the tool ${quoted(name)}.`, fix);
  }
  for (const { step, trail } of steps) {
    for (const [index, name] of toolsOf(step).entries()) {
      if (toolOf(team, name) || missing.has(name)) continue;
      const fix = `Use ${choices(Object.keys(team.tools))}, or list it in missingTools. A notify step needs no tool.`;
      report("TOOL_NOT_FOUND", [...trail, "tools", index], `There is no tool ${quoted(name)}.`, fix);
    }
  }
}

export function checkTeam({ recipe, team, report }: Subject): void {
  if (recipe.project !== undefined && !projectOf(team, recipe.project)) {
    const known = choices(Object.keys(team.projects));
    const fix = known
      ? `Use ${known}, or remove the project.`
      : "The team file has no projects. Remove it, and list the repositories in repos.";
    report("PROJECT_NOT_FOUND", ["project"], `There is no project ${quoted(recipe.project)}.`, fix);
  }
  const costUsd = recipe.budget?.costUsd ?? 0;
  if (costUsd > team.runs.maxUsd) {
    const message = `The budget of ${dollars(costUsd)} a run is over the team's cap of ${dollars(team.runs.maxUsd)}.`;
    report("BUDGET_OVER_CAP", ["budget", "costUsd"], message, "Lower it, or raise runs.maxUsd in the team file.");
  }
}

export function checkRepos({ recipe: { project, repos = [] }, report }: Subject): void {
  if (project !== undefined && repos.length > 0) {
    const message = `The recipe lists repositories, and its project ${quoted(project)} already has its own.`;
    report("REPOS_INVALID", ["repos"], message, "Keep either the list or the project.");
  }
  for (const [index, repo] of repos.entries()) {
    if (REPOSITORY.test(repo) || !repo.trim()) continue;
    const fix = "Write its owner and name, like acme/api.";
    report("REPOS_INVALID", ["repos", index], `${quoted(repo)} is not a repository.`, fix);
  }
}

export function checkHints({ recipe, hints = {}, patternId, report }: Subject): void {
  const { targetProjectId: project, preferredPatternId: pattern, suggestedBudget: { costUsd, minutes } = {} } = hints;
  const orNone = (name?: string) => (name === undefined ? "none" : quoted(name));
  if (project && project !== recipe.project) {
    const message = `The project ${quoted(project)} was asked for, and the recipe has ${orNone(recipe.project)}.`;
    report("PROJECT_HINT_IGNORED", ["project"], message, "Set that project, if the team file has it.");
  }
  if (pattern && pattern !== patternId) {
    const message = `The pattern ${quoted(pattern)} was asked for, and the recipe follows ${orNone(patternId)}.`;
    report("PATTERN_HINT_IGNORED", ["steps"], message, "Ask for that pattern again if these steps do not suit.");
  }
  const unmet = [
    ...(costUsd !== undefined && costUsd !== recipe.budget?.costUsd ? [dollars(costUsd)] : []),
    ...(minutes !== undefined && minutes !== recipe.budget?.minutes ? [counted(minutes, "minute")] : []),
  ];
  if (unmet.length > 0) {
    report(
      "BUDGET_HINT_IGNORED",
      ["budget"],
      `The recipe does not have the suggested limit of ${listed(unmet)}.`,
      "Set that limit if it still applies.",
    );
  }
}
