// What a run is made of: a recipe, and the catalog entries that it calls, as they are now.

import type { Catalog } from "../catalog/catalog.ts";
import { Fault } from "../fault.ts";
import { isSlackEvent } from "../recipe/events.ts";
import { textsIn } from "../recipe/paths.ts";
import type { Named } from "../recipe/reach.ts";
import { reachOf } from "../recipe/reach.ts";
import { referencesIn } from "../recipe/references.ts";
import type { Recipe, Step } from "../recipe/schema.ts";
import { allSteps, calledBy, toolsOf } from "../recipe/steps.ts";
import type { Team } from "../recipe/team.ts";
import type { Called, Setup } from "../store/run-records.ts";

export type Program = Pick<Setup, "recipe" | "version" | "called">;

/** Reference files are pinned with their playbook, in order, for as long as they fit in this. */
const MOST_FILE_CHARACTERS = 2_000_000;

function pinPlaybook(catalog: Catalog, name: string): Called {
  const files: [string, string][] = [];
  let room = MOST_FILE_CHARACTERS;
  for (const path of catalog.files(name)) {
    try {
      const text = catalog.read(name, path);
      room -= text.length;
      if (room < 0) break;
      files.push([path, text]);
    } catch (error) {
      // An image, say.
      if (!(error instanceof Fault)) throw error;
    }
  }
  return { name, playbook: catalog.read(name), files };
}

export function pin(catalog: Catalog, recipe: Recipe, version?: number): Program {
  const called: Called[] = [];
  const names = new Set(calledBy(recipe));
  for (const name of names) {
    const entry = catalog.find(name);
    if (entry?.recipe) called.push({ name, recipe: entry.recipe, version: Number(catalog.listing(name)?.version) });
    else if (entry) called.push(pinPlaybook(catalog, name));
    for (const inner of calledBy(entry?.recipe)) names.add(inner);
  }
  return { recipe, version, called };
}

/** A playbook that a person uses by itself is the one step of a recipe, which passes their words on to it. */
export function pinAlone(catalog: Catalog, name: string): Program {
  const step = {
    id: "follow",
    kind: "recipe",
    title: name,
    recipe: name,
    inputs: { words: "{{inputs.words}}" },
  } as const;
  const inputs = [{ name: "words", description: "What the person said", default: "" }];
  const recipe: Recipe = {
    name: "(use)",
    title: name,
    description: name,
    triggers: [],
    start: { kind: "manual" },
    inputs,
    steps: [step],
  };
  return { recipe, called: [pinPlaybook(catalog, name)] };
}

export const recipesOf = ({ recipe, called }: Program): Recipe[] => [
  recipe,
  ...called.flatMap((entry) => ("recipe" in entry ? entry.recipe : [])),
];

/** The paths of all references in it, such as `run.previous`. */
export const referencesOf = (program: Program): string[] =>
  textsIn(recipesOf(program)).flatMap(({ text }) => referencesIn(text).map(({ path }) => path));

const stepsOf = (program: Program): Step[] =>
  recipesOf(program)
    .flatMap(allSteps)
    .map(({ step }) => step);

export const toolNamesOf = (program: Program): string[] => [
  ...new Set(
    stepsOf(program).flatMap((step) => (step.kind === "each" && "glob" in step.over ? "files.read" : toolsOf(step))),
  ),
];

/** A GitHub event is heard through the connection, and so needs what reading needs. */
export function toolsNeeded(program: Program): string[] {
  const { start } = program.recipe;
  return [...toolNamesOf(program), ...(start.kind === "event" && !isSlackEvent(start) ? ["github.read"] : [])];
}

export const needsModel = (program: Program): boolean =>
  (program.recipe.start.kind === "event" && Boolean(program.recipe.start.where)) ||
  program.called.some((entry) => "playbook" in entry) ||
  stepsOf(program).some(({ kind, when }) => when || kind === "agent" || kind === "gate");

export function namesIn(
  { recipe, called }: Program,
  team: Team,
  typed: Record<string, string>,
  owner?: string,
): Named[] {
  const find = (name: string) => {
    const entry = called.find((one) => one.name === name);
    return entry && ("recipe" in entry ? entry.recipe : entry.playbook);
  };
  return reachOf(recipe, { team, called: find, typed, owner });
}
