import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { exportRecipe } from "../../src/export/index.ts";
import { renderPlaybook } from "../../src/recipe/playbook.ts";
import { anyRecipe, ciDigest } from "../support/recipes.ts";
import { contextWith, writeFiles } from "./support.ts";

const context = { ...contextWith(), version: 3 };
const odd = fc.constantFrom(
  "Use when: ",
  " #ops",
  "---",
  "-----",
  "\n---\n",
  '"',
  "'",
  "\\",
  ", ",
  "9:30",
  "\u0085",
  "\u2028",
  "\0",
  "&a ",
  "*a",
  "🙂",
  "|",
  "[",
);
const text = fc
  .array(fc.oneof(odd, fc.string({ maxLength: 4 })), { maxLength: 6 })
  .map((parts) => `${parts.join("")}x`.trim());
const recipes = fc
  .tuple(anyRecipe, text, text, fc.constantFrom("ci-digest", "null", "1e3"))
  .map(([recipe, description, trigger, name]) => ({ ...recipe, name, description, triggers: [trigger] }));

function load(recipe, format) {
  const dir = mkdtempSync(join(tmpdir(), "export-"));
  writeFiles(dir, exportRecipe(recipe, format, context).files);
  const catalog = openCatalog({ dir });
  try {
    expect(catalog.problems()).toEqual([]);
    expect(catalog.read(recipe.name).trim()).toBe(renderPlaybook(recipe, context.team).replaceAll("\0", "").trim());
    return catalog.list();
  } finally {
    catalog.close();
    rmSync(dir, { recursive: true });
  }
}

it("writes a playbook that loads as a catalog folder, beside the recipe unchanged", () => {
  fc.assert(
    fc.property(recipes, (recipe) => {
      const { name, description, triggers } = recipe;
      expect(load(recipe, "playbook")).toEqual([{ name, description, triggers, version: "3" }]);
      expect(JSON.parse(exportRecipe(recipe, "playbook", context).files[`${name}/recipe.json`])).toEqual(recipe);
    }),
  );
});

it("writes a skill that loads, and meets the specification even if frontmatter ends at any three hyphens", () => {
  fc.assert(
    fc.property(recipes, (recipe) => {
      const description = `${recipe.description}. Use when asked for "${recipe.triggers[0]}".`;
      expect(load(recipe, "skill")).toMatchObject([{ name: recipe.name, description, version: "3" }]);
      const [, frontmatter] = exportRecipe(recipe, "skill", context).files[`${recipe.name}/SKILL.md`].split("---");
      const metadata = { triggers: recipe.triggers[0], version: "3" };
      expect(parse(frontmatter)).toEqual({ name: recipe.name, description, metadata });
    }),
  );
});

it("keeps a skill's description within 1,024 characters, and its triggers apart", () => {
  const recipe = { ...ciDigest, description: "x".repeat(1024), triggers: ["ci digest", "red builds"] };
  expect(load(recipe, "skill")).toMatchObject([{ description: recipe.description, triggers: recipe.triggers }]);
});
