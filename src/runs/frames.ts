// Where the interpreter is: in which recipe or lane, what its steps have answered, and the path of each visit.

import { Fault } from "../fault.ts";
import type { Piece, Scope } from "../recipe/expand.ts";
import { textOf, withInputs } from "../recipe/expand.ts";
import type { Recipe, Step, StepOf } from "../recipe/schema.ts";
import type { Team } from "../recipe/team.ts";
import { reposOf } from "../recipe/team.ts";
import { clip } from "../recipe/words.ts";
import type { Happening, Memory } from "../store/run-records.ts";
import { hashOf } from "../store/setups.ts";
import type { StepAnswer, Visit } from "./effects.ts";

export type Log = (Happening | Log)[];

/** The steps of one recipe or lane, while they are walked. */
export interface Frame extends Omit<Visit, "title" | "note"> {
  recipe: Recipe;
  scope: Scope;
  /** By step id. A lane starts with copies of its `each`'s. */
  answers: Map<string, StepAnswer>;
  verdicts: Map<string, boolean>;
  /** How often each step has been visited. */
  visits: Map<string, number>;
  /** What `{{previous.ID}}` is known by from one run to the next. */
  memoryKey: string;
  atOnce?: number;
  log: Log;
}

/** Sub-recipes in lanes multiply. */
const MOST_VISITS = 20_000;

export const flatten = (log: Log): Happening[] =>
  log.flatMap((entry) => (Array.isArray(entry) ? flatten(entry) : entry));

export function laneOf(frame: Frame, step: StepOf<"each">, item: Piece[], path: string): Frame {
  const answers = new Map(frame.answers);
  for (const { id } of [step, ...step.steps]) answers.delete(id);
  const scope = { ...frame.scope, item, result: (id: string) => answers.get(id)?.result ?? "" };
  const memoryKey = `${frame.memoryKey}${step.id}[${clip(textOf(item), 200)}]/`;
  const own = { answers, verdicts: new Map(frame.verdicts), visits: new Map(), log: [] };
  return { ...frame, ...own, scope, memoryKey, path, item: textOf(item) };
}

/** Make one for each pass, since it counts the visits. */
export function createFrames(team: Team, facts: Scope["facts"], memory: Memory["results"]) {
  const earlier = new Map(memory);
  let visited = 0;

  function frameOf(
    recipe: Recipe,
    inputs: [string, Piece[]][],
    outer: Omit<Frame, "recipe" | "scope" | "answers" | "verdicts" | "visits">,
  ): Frame {
    const answers = new Map<string, StepAnswer>();
    const base = {
      facts,
      result: (id: string) => answers.get(id)?.result ?? "",
      previous: (id: string) => earlier.get(outer.memoryKey + id),
    };
    const limits = [outer.atOnce, recipe.maxConcurrent].filter((limit) => limit !== undefined);
    const own = reposOf(recipe, team);
    const repos = own.length > 0 ? own : outer.repos;
    const scope = withInputs(base, recipe.inputs ?? [], inputs);
    return {
      ...outer,
      recipe,
      scope,
      answers,
      repos,
      verdicts: new Map(),
      visits: new Map(),
      atOnce: limits.length > 0 ? Math.min(...limits) : undefined,
    };
  }

  function visitOf(frame: Frame, { id, title }: Pick<Step, "id" | "title">, suffix = ""): Visit {
    if (++visited > MOST_VISITS)
      throw new Fault("TOO_MANY_STEPS", "Its lanes and sub-recipes make too many steps. Use fewer items.");
    const count = (frame.visits.get(id + suffix) ?? 0) + 1;
    frame.visits.set(id + suffix, count);
    const { item, budgets, repos, isApproved, signal } = frame;
    const note: Visit["note"] = (kind, text) => frame.log.push({ kind, text, step: id, title, item });
    const path = `${frame.path}${id}${suffix}${count > 1 ? `~${count}` : ""}`;
    // It goes into an index and into a button, which both limit its length.
    return { path: path.length > 150 ? hashOf(path) : path, title, item, budgets, repos, isApproved, signal, note };
  }

  return { frameOf, visitOf };
}
