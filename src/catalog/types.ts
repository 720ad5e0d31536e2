import type { Recipe } from "../recipe/schema.ts";

export interface Listing {
  name: string;
  description: string;
  triggers: string[];
  version?: string;
}

/** Why a folder is not in the catalog, or what is wrong with one that is. */
export interface Problem {
  folder: string;
  message: string;
  file?: string;
  line?: number;
}

/** The newest version of a saved recipe. */
export interface SavedRecipe {
  recipe: Recipe;
  version: number;
  archived: boolean;
}

/** The saved recipes that changed after `cursor`, and the cursor to pass next time. The first cursor is 0. */
export type SavedChanges = (cursor: number) => Promise<{ changed: SavedRecipe[]; cursor: number }>;
