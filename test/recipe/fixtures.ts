import type { CheckContext } from "../../src/recipe/checks/context.ts";
import { applyEdits, type Edit } from "../../src/recipe/edits.ts";
import type { Recipe } from "../../src/recipe/schema.ts";
import { DEFAULT_TEAM } from "../../src/recipe/team.ts";
import { ciDigest } from "../support/recipes.ts";

export const now = new Date("2027-01-01T10:00:00Z");
export const githubToken = ["ghp", "a1B2".repeat(9)].join("_");

export const set = (path, value): Edit => ({ op: "set", path, value });
export const remove = (path): Edit => ({ op: "remove", path });
export const insert = (step, where): Edit => ({ op: "insert", step, ...where });
export const move = (id, where): Edit => ({ op: "move", id, ...where });

export function edit(recipe, ...edits: Edit[]) {
  const result = applyEdits(recipe, edits);
  if (!result.ok) throw new Error(result.finding.message);
  return result.value as Recipe;
}

export const digestWith = (...edits: Edit[]) => edit(ciDigest, ...edits);

export const catalogOf = (...recipes: Recipe[]): CheckContext["catalog"] => ({
  find: (name) => {
    const recipe = recipes.find((one) => one.name === name);
    return recipe ? { recipe } : name === "from-a-folder" ? {} : undefined;
  },
  withTrigger: (phrase) => recipes.filter((one) => one.triggers.includes(phrase.toLowerCase())).map((one) => one.name),
});

export const contextWith = (more: Partial<CheckContext> = {}): CheckContext => ({
  team: DEFAULT_TEAM,
  catalog: catalogOf(),
  now,
  ...more,
});
