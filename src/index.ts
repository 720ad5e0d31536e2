// The library. It takes its settings from the environment, `.env` and the team file, as the command line does.
import * as z from "zod";
import { getRecipe as lookUp } from "./catalog/get-recipe.ts";
import type { Listing } from "./catalog/types.ts";
import { loadEnvFile, readLocalSettings } from "./config.ts";
import type { DraftInput, DraftResult } from "./drafter/contract.ts";
import { Fault } from "./fault.ts";
import { forgiving } from "./mcp/near-misses.ts";
import type { Findings } from "./recipe/checks/context.ts";
import { openServices, type Services } from "./services.ts";

export type { Listing } from "./catalog/types.ts";
export type { Drafted, DraftFailed, DraftInput, DraftResult } from "./drafter/contract.ts";
export { Fault } from "./fault.ts";
export type { Finding, Findings, Hints } from "./recipe/checks/context.ts";
export type { Recipe, Step } from "./recipe/schema.ts";

const wanted = forgiving(z.strictObject({ recipe: z.string().optional(), file: z.string().optional() }), {
  name: "recipe",
});

let opened: Services | undefined;

function services(): Services {
  opened ??= openServices(readLocalSettings(loadEnvFile({ ...process.env })), { watch: true });
  return opened;
}

/** Lists the catalog. */
export function getRecipe(input?: { recipe?: undefined; file?: undefined }): Promise<Listing[]>;
/** A playbook's body, or one of its files, verbatim. Rejects with a `Fault` that names the valid choices. */
export function getRecipe(input: { recipe: string; file?: string | null }): Promise<string>;
export async function getRecipe(input?: unknown): Promise<Listing[] | string> {
  const { data, error } = wanted.safeParse(typeof input === "string" ? { recipe: input } : (input ?? {}));
  if (error) throw new Fault("INVALID_INPUT", `getRecipe takes { recipe, file }.\n${z.prettifyError(error)}`);
  return lookUp(services().catalog, data, services().noteLoad);
}

/** Drafts or edits a recipe, and saves nothing. Where there is a store, it spends under the daily caps. */
export async function draftRecipe(input: DraftInput): Promise<DraftResult> {
  return services().draft((await services().hasStore()) ? "library" : undefined, input);
}

/** Checks any value as a recipe, against the team's tools and catalog. */
export async function checkRecipe(recipe: unknown): Promise<Findings> {
  return services().check(recipe);
}
