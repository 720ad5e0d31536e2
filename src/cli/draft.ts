import { checkContext } from "../catalog/check-context.ts";
import { dollars } from "../dollars.ts";
import type { Drafted, DraftInput } from "../drafter/contract.ts";
import { progressText } from "../drafter/progress.ts";
import { Fault } from "../fault.ts";
import { checkRecipe } from "../recipe/checks/index.ts";
import { diffRecipes } from "../recipe/diff.ts";
import { renderPlaybook } from "../recipe/playbook.ts";
import type { Recipe } from "../recipe/schema.ts";
import type { Team } from "../recipe/team.ts";
import { readRecipeFile } from "./recipe-file.ts";
import { findingLines, type JsonOption, print, printJson, say, withServices } from "./terminal.ts";

interface DraftOptions extends JsonOption {
  from?: string;
  maxCost?: number;
  project?: string;
  pattern?: string;
  steps?: number;
  budget?: number;
  minutes?: number;
  user?: string;
  timezone?: string;
}

function readable(result: Drafted, team: Team, before?: Recipe): string {
  const { recipe } = result;
  const diff = before && recipe ? diffRecipes(before, recipe) : undefined;
  const list = (title: string, items: string[] = []) =>
    items.length > 0 && [`${title}:`, ...items.map((item) => `- ${item}`)].join("\n");
  return [
    recipe && `${renderPlaybook(recipe, team).trim()}\n\n---`,
    result.reasoning,
    list("Changed", diff?.changes),
    list("Removed", diff?.removals),
    list("Assumptions", result.assumptions),
    list("Questions", result.questions),
    list("Findings", findingLines(result)),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export const draft = (description: string, options: DraftOptions): Promise<void> =>
  withServices(async (services) => {
    const { budget: costUsd, minutes } = options;
    const from = options.from ? checkRecipe(readRecipeFile(options.from), checkContext(services)) : undefined;
    if (from && !from.recipe)
      throw new Fault("SCHEMA_INVALID", [`${options.from} is not a recipe.`, ...findingLines(from)].join("\n"));
    const input: DraftInput = {
      description,
      existingDraft: from?.recipe,
      maxDrafterCostUsd: options.maxCost,
      requester: { id: options.user, timezone: options.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone },
      hints: {
        targetProjectId: options.project,
        preferredPatternId: options.pattern,
        expectedStepCount: options.steps,
        suggestedBudget: costUsd || minutes ? { costUsd, minutes } : undefined,
      },
    };
    const result = await services.draft("cli", input, {
      onProgress: (progress) => process.stderr.isTTY && say(`${progressText(progress)}…`),
    });
    process.exitCode = result.ok && result.validationErrors.length === 0 ? 0 : 1;
    if (options.json) return printJson(result);
    if (result.ok) print(readable(result, services.team, from?.recipe));
    else say(`${result.error.code}: ${result.error.message}`);
    const next = result.ok && result.recipe ? " Nothing is saved: --json prints what `recipebot save` takes." : "";
    say(`Cost ${dollars(result.drafterCostUsd)}.${next}`);
  });
