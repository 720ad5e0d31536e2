import { Fault } from "../fault.ts";
import type { Catalog } from "./catalog.ts";
import type { Listing } from "./types.ts";

type Wanted = { recipe?: string; file?: string };

/** With no input, what the catalog holds; with `recipe`, its body; with `file` too, that file of its folder. */
export async function getRecipe(
  catalog: Catalog,
  { recipe, file }: Wanted = {},
  onLoad?: (name: string) => void,
): Promise<Listing[] | string> {
  if (recipe === undefined && file !== undefined) {
    throw new Fault("RECIPE_REQUIRED", "`file` needs `recipe`. Say which recipe the file belongs to.");
  }
  await catalog.sync({ only: recipe });
  // Copies, so that a caller who changes them does not change the catalog.
  if (recipe === undefined) return catalog.list().map((listing) => ({ ...listing, triggers: [...listing.triggers] }));
  const text = catalog.read(catalog.resolve(recipe) ?? recipe, file || undefined);
  onLoad?.(recipe);
  return text;
}
