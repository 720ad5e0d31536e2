import type { Finding } from "../recipe/checks/context.ts";
import type { Recipe } from "../recipe/schema.ts";
import { compile } from "./actions/compile.ts";
import { actionsBundle } from "./actions/files.ts";
import type { Bundle, ExportContext } from "./bundle.ts";
import { playbookBundle, skillBundle } from "./folders.ts";
import type { Format } from "./formats.ts";

/** The recipe as files, the same bytes every time. It must have passed its checks. */
export function exportRecipe(
  recipe: Recipe,
  format: Format,
  context: ExportContext,
): ({ ok: true } & Bundle) | { ok: false; refusals: Finding[] } {
  if (format === "playbook") return { ok: true, ...playbookBundle(recipe, context) };
  if (format === "skill") return { ok: true, ...skillBundle(recipe, context) };
  const { program, refusals } = compile(recipe, context);
  return refusals.length > 0 ? { ok: false, refusals } : { ok: true, ...actionsBundle(program, context) };
}

/** Why GitHub Actions cannot run a recipe, or nothing if it can. Takes a draft with errors too. */
export const actionsRefusals = (recipe: Recipe, context: ExportContext): Finding[] => compile(recipe, context).refusals;
