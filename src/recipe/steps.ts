import { keyed } from "./json.ts";
import type { Recipe, Step, StepOf } from "./schema.ts";

export interface PlacedStep {
  step: Step;
  /** The `each` that holds it. */
  lane?: StepOf<"each">;
}

/** Every step in reading order: an `each` comes before the steps inside it. */
export const allSteps = (recipe: Pick<Recipe, "steps">): PlacedStep[] =>
  recipe.steps.flatMap((step): PlacedStep[] =>
    step.kind === "each" ? [{ step }, ...step.steps.map((inner) => ({ step: inner, lane: step }))] : [{ step }],
  );

export const stepsById = (recipe: Recipe) => keyed(allSteps(recipe), ({ step }) => step.id);
export const inputsByName = (recipe: Recipe) => keyed(recipe.inputs ?? [], (input) => input.name);

/** Without a lane, the keys of the outer steps. */
export const keysInLane = (steps: Map<string, PlacedStep>, laneId?: string): string[] =>
  [...steps].filter(([, { lane }]) => lane?.id === laneId).map(([key]) => key);

/** The field that holds a step's main text, for the kinds that have one. */
export function mainText(step: Step): { field: string; text: string } | undefined {
  switch (step.kind) {
    case "agent":
      return { field: "prompt", text: step.prompt };
    case "gate":
      return { field: "check", text: step.check };
    case "approval":
      return { field: "question", text: step.question };
    case "notify":
      return { field: "message", text: step.message };
    default:
      return undefined;
  }
}

/** Goes by kind, since a faulty draft may carry a stray `tools` of any type on another step. */
export const toolsOf = (step: Step): string[] =>
  step.kind === "agent" || step.kind === "gate" ? (step.tools ?? []) : [];

export const onFailOf = (step: Step): StepOf<"gate">["onFail"] =>
  step.kind === "gate" || step.kind === "approval" ? step.onFail : undefined;

/** Whether an `each` runs over this step's result. */
export const yieldsList = ({ steps }: Recipe, { id }: Step): boolean =>
  steps.some((step) => step.kind === "each" && "step" in step.over && step.over.step === id);

/**
 * The first step with the same `when`, outside lanes or in this step's own. Only there is a model asked, and again if a
 * retry passes it; the others take its latest verdict, so that an approval and its write cannot part ways.
 */
export function firstWithWhen(recipe: Recipe, step: Step): Step {
  const steps = allSteps(recipe);
  const lane = steps.find((one) => one.step === step)?.lane;
  return steps.find((one) => one.step.when === step.when && (!one.lane || one.lane === lane))?.step ?? step;
}

/** The names of the recipes that this one runs as steps. */
export const calledBy = (recipe?: Recipe): string[] =>
  (recipe ? allSteps(recipe) : []).flatMap(({ step }) => (step.kind === "recipe" ? [step.recipe] : []));
