import { Fault } from "../fault.ts";
import { checkRecipe } from "../recipe/checks/index.ts";
import { addVersion, findRecipe } from "../store/recipes.ts";
import { freezeCatalog, isSame, mayPublish, objection } from "../threads/publish.ts";
import { checkContext } from "../threads/workshop.ts";
import { readRecipeFile } from "./recipe-file.ts";
import { findingLines, say, withServices } from "./terminal.ts";

const refusal = (why: string) => new Fault("SAVE_REFUSED", `Nothing was saved. ${why}`);

export const save = (file: string, { replace, by = "cli" }: { replace?: boolean; by?: string }): Promise<void> =>
  withServices(async (services) => {
    if (!mayPublish(services, by)) {
      throw refusal(
        `This team's recipes need an approver. If you are one, add --by with your Slack id (${services.approvers.join(", ")}).`,
      );
    }
    await services.catalog.sync();
    const { recipe, ...findings } = checkRecipe(readRecipeFile(file), checkContext(services));
    say(findingLines(findings).join("\n"));
    if (!recipe || findings.validationErrors.length > 0) throw refusal("Fix the errors above.");

    const { name } = recipe;
    const result = await (await services.store()).write(async (tx) => {
      await freezeCatalog(tx, services);
      const why = await objection(tx, services, recipe);
      if (why) throw refusal(why);
      const current = await findRecipe(tx, name);
      if (current && isSame(current.recipe, recipe)) return `${name} is unchanged, at version ${current.version}.`;
      if (current && !replace)
        throw refusal(
          `\`${name}\` is already in the catalog. Rename it, or add --replace to make version ${current.version + 1}.`,
        );
      return `Saved ${name} as version ${await addVersion(tx, { recipe, by })}. Saving does not start it: see \`recipebot export\`.`;
    });
    say(result);
  });
