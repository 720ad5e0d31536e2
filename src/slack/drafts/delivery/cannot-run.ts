import type { TeamCatalog } from "../../../catalog/check-context.ts";
import { actionsRefusals } from "../../../export/index.ts";
import type { Recipe } from "../../../recipe/schema.ts";
import { clip, listed } from "../../../recipe/words.ts";
import { pin, toolNamesOf } from "../../../runs/pin.ts";
import type { Toolbox } from "../../../tools/toolbox.ts";
/** Why Recipebot cannot run this recipe for anyone, and what can. */
export function cannotRun(known: TeamCatalog & { toolbox: Toolbox }, recipe: Recipe): string | undefined {
  const tools = toolNamesOf(pin(known.catalog, recipe));
  if (tools.includes("files.write")) {
    const [refusal] = actionsRefusals(recipe, known);
    return refusal
      ? `It edits files, so only an agent can run it. It cannot run on GitHub Actions: ${clip(refusal.message, 250)}`
      : "It edits files, so it runs on GitHub Actions and not in Recipebot: Download, unzip at the root of a repository, and commit .github/ to its default branch.";
  }
  const missing = tools.filter((name) => !known.toolbox.isConnected(name));
  return missing.length > 0
    ? `Recipebot cannot run it until ${listed(missing)} ${missing.length > 1 ? "are" : "is"} connected, which whoever runs Recipebot can do.`
    : undefined;
}
