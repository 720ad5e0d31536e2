import { type Trail, textsIn } from "../paths.ts";
import type { Recipe } from "../schema.ts";
import { allSteps, type PlacedStep } from "../steps.ts";
import type { Code } from "./codes.ts";
import type { CheckContext } from "./context.ts";

export type Report = (code: Code, trail: Trail, message: string, fix: string) => void;

/** Wording a fault costs far more than finding it, and only the first few are shown. */
export const MAX_WORDED = 200;

export interface Site extends PlacedStep {
  trail: Trail;
  /** Its place in reading order. */
  order: number;
}

export interface Text {
  trail: Trail;
  text: string;
  /** The step's field that holds it, or else the recipe's. */
  field: PropertyKey | undefined;
  site?: Site;
}

/** What every check is handed: the recipe, walked once, and where to report. */
export interface Subject extends CheckContext {
  recipe: Recipe;
  steps: Site[];
  /** The first step with each id. */
  byId: Map<string, Site>;
  texts: Text[];
  report: Report;
}

export function toSubject(recipe: Recipe, context: CheckContext, report: Report): Subject {
  let [outer, inner] = [-1, 0];
  const steps = allSteps(recipe).map((placed, order): Site => {
    if (!placed.lane) [outer, inner] = [outer + 1, 0];
    return { ...placed, order, trail: placed.lane ? ["steps", outer, "steps", inner++] : ["steps", outer] };
  });
  const textsOf = (holder: object, above: Trail, site?: Site) =>
    textsIn({ ...holder, steps: undefined }, above).map(
      (one): Text => ({ ...one, field: one.trail[above.length], site }),
    );
  const texts = [...textsOf(recipe, []), ...steps.flatMap((site) => textsOf(site.step, site.trail, site))];
  const byId = new Map(steps.toReversed().map((site) => [site.step.id, site]));
  return { ...context, recipe, steps, byId, texts, report };
}
