import fc from "fast-check";
import { expect, it } from "vitest";
import * as z from "zod";
import { recipeJsonSchema } from "../../src/recipe/json-schema.ts";
import { anyRecipe } from "../support/recipes.ts";
import { digestWith, set } from "./fixtures.ts";

it("lets an editor accept recipes and flag faults", () => {
  const schema = z.fromJSONSchema(JSON.parse(JSON.stringify(recipeJsonSchema())));
  fc.assert(fc.property(anyRecipe, (recipe) => schema.safeParse(recipe).success));
  for (const fault of [set("name", "CI Digest"), set("steps.check.promt", "x"), set("title", null)]) {
    expect(schema.safeParse(digestWith(fault)).success).toBe(false);
  }
});
