import type { Finding } from "../recipe/checks/context.ts";
import { checkRecipe } from "../recipe/checks/index.ts";
import type { Recipe } from "../recipe/schema.ts";
import { isWritten } from "../recipe/written.ts";
import { compile } from "./actions/compile.ts";
import { actionsBundle } from "./actions/files.ts";
import type { Bundle, ExportContext } from "./bundle.ts";
import { playbookBundle, skillBundle } from "./folders.ts";
import type { Format } from "./formats.ts";
import { withHashes } from "./hashes.ts";

const NO_STEPS: Finding = {
  code: "ACTIONS_INVALID",
  path: "",
  message: "A written playbook has no steps to make jobs of.",
  fix: "Use it as a skill.",
};

/** Checks the recipes that it runs too, since one that is saved may be older than a check. */
function compileChecked(recipe: Recipe, context: ExportContext) {
  const { program, refusals } = compile(recipe, context);
  const errorsIn = (one: Recipe) => checkRecipe(one, { ...context, now: new Date() }).validationErrors;
  const ofCalled = [...program.called.values()].flatMap(({ recipe, path }) =>
    errorsIn(recipe).map(({ message, fix }) => ({ path, message: `In \`${recipe.name}\`: ${message}`, fix })),
  );
  const errors = [...errorsIn(recipe), ...ofCalled].map((error) => ({ ...error, code: "ACTIONS_INVALID" }));
  return { program, refusals: [...refusals, ...errors] };
}

/** The recipe as files, the same bytes every time. The last file holds the hashes of the others. */
export function exportRecipe(
  recipe: Recipe,
  format: Format,
  context: ExportContext,
): ({ ok: true } & Bundle) | { ok: false; refusals: Finding[] } {
  const done = (bundle: Bundle) => ({ ok: true as const, ...withHashes(recipe.name, format, bundle) });
  if (format !== "actions") return done((format === "skill" ? skillBundle : playbookBundle)(recipe, context));
  if (isWritten(recipe)) return { ok: false, refusals: [NO_STEPS] };
  const { program, refusals } = compileChecked(recipe, context);
  return refusals.length > 0 ? { ok: false, refusals } : done(actionsBundle(program, context));
}

/** Why GitHub Actions cannot run a recipe, or nothing if it can. Takes a draft with errors too. */
export const actionsRefusals = (recipe: Recipe, context: ExportContext): Finding[] =>
  compileChecked(recipe, context).refusals;
