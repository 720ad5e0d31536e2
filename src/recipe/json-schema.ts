import * as z from "zod";
import { recipeSchema } from "./schema.ts";

/** The recipe's JSON Schema, in the draft that editors support best. */
export const recipeJsonSchema = (): Record<string, unknown> => ({
  ...z.toJSONSchema(recipeSchema, { target: "draft-7" }),
  title: "Recipebot recipe",
});
