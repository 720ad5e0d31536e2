import type { Recipe, StepOf } from "../schema.ts";
import type { CatalogView } from "./context.ts";

type RecipeStep = StepOf<"recipe">;

/** Far more than a team nests its recipes, and far less than the stack holds. */
const MAX_DEPTH = 100;

/**
 * Asks a question of the recipe that a step runs, once for each step however many ways lead to it.
 * There is no answer for a name without steps, or for a call that comes round again; other checks report those.
 */
export function askCalled<Answer>(catalog: CatalogView, ask: (recipe: Recipe, call: RecipeStep) => Answer) {
  const recipes = new Map<string, Recipe | undefined>();
  const answers = new Map<RecipeStep, Answer | undefined>();
  let depth = 0;
  return (call: RecipeStep): Answer | undefined => {
    if (!answers.has(call) && depth < MAX_DEPTH) {
      answers.set(call, undefined);
      // Kept, since steps are told apart by identity and a catalog may hand out copies.
      const recipe = recipes.get(call.recipe) ?? catalog.find(call.recipe)?.recipe;
      recipes.set(call.recipe, recipe);
      depth++;
      answers.set(call, recipe && ask(recipe, call));
      depth--;
    }
    return answers.get(call);
  };
}
