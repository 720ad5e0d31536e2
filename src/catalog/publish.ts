// Agents follow whatever is saved, so every way of changing the catalog goes through the rules here.

import { findingText, newFindings } from "../recipe/checks/findings.ts";
import { checkRecipe } from "../recipe/checks/index.ts";
import { checkEntry } from "../recipe/checks/written.ts";
import { same } from "../recipe/json.ts";
import type { Recipe } from "../recipe/schema.ts";
import { calledBy } from "../recipe/steps.ts";
import { unlessWritten } from "../recipe/written.ts";
import { findActivation, turnOff, turnOn } from "../store/activations.ts";
import type { StoredRecipe, StoredVersion } from "../store/recipes.ts";
import {
  addVersion,
  findRecipe,
  findVersion,
  firstOtherVersion,
  lockCatalog,
  recipeChanges,
  setArchived,
} from "../store/recipes.ts";
import type { CatalogChange, Refusal, Version } from "../store/records.ts";
import { findSetup } from "../store/setups.ts";
import type { Db } from "../store/tables.ts";
import type { Catalog } from "./catalog.ts";
import type { TeamCatalog } from "./check-context.ts";
import { checkContext } from "./check-context.ts";

/** A change that passed its checks. */
export interface Plan {
  name: string;
  /** The versions before and after, for an approver to compare. */
  recipes?: [before: Recipe | undefined, after: Recipe];
  /** Resolves to the newest version. */
  carryOut(stamp: Stamp): Promise<number>;
}

type Stamp = Pick<StoredVersion, "by" | "approver">;

/** A draft builds on a version, or on none. A file does not say, so whoever saves it does. */
type Origin = { threadId: string; base?: Version; editors: string[] } | { replace: boolean };

export const mayPublish = (approvers: string[], person: string): boolean =>
  approvers.length === 0 || approvers.includes(person);

/** Stops all other changes to the catalog, and brings this process's copy up to that moment. Plans need it. */
export async function lockAndSync(tx: Db, catalog: Catalog): Promise<void> {
  await lockCatalog(tx);
  await catalog.sync({ saved: recipeChanges(tx) });
}

const callersOf = (catalog: Catalog, name: string): Recipe[] =>
  catalog
    .list()
    .flatMap((entry) => catalog.find(entry.name)?.recipe ?? [])
    .filter((recipe) => calledBy(recipe).includes(name));

/** The errors that the recipes which run this one would newly have. */
function harmToCallers(known: TeamCatalog, recipe: Recipe): string[] {
  const now = checkContext(known);
  const find = (name: string) => (name === recipe.name ? { recipe: unlessWritten(recipe) } : now.catalog.find(name));
  const afterwards = { ...now, catalog: { find, withTrigger: () => [] } };
  return callersOf(known.catalog, recipe.name).flatMap((caller) => {
    const before = checkRecipe(caller, now).validationErrors;
    const errors = checkRecipe(caller, afterwards).validationErrors;
    return newFindings(errors, before).map((error) => `In \`${caller.name}\`: ${error.message}`);
  });
}

/** Why nobody can make this recipe the newest version, if that is so. */
async function refusalOfRecipe(
  known: TeamCatalog,
  action: Refusal["action"],
  recipe: Recipe,
  current?: StoredRecipe,
): Promise<Refusal | undefined> {
  const change = { action, name: recipe.name };
  const errors = (await checkEntry(recipe, checkContext(known))).validationErrors;
  if (errors.length > 0) return { ...change, why: "errors", details: errors.map(findingText) };
  if (current?.archived && action !== "unarchive") return { ...change, why: "archived" };
  if (!current && known.catalog.find(recipe.name)) return { ...change, why: "is-folder" };
  const details = harmToCallers(known, recipe);
  return details.length > 0 ? { ...change, why: "breaks-callers", details } : undefined;
}

/**
 * The last version that a draft builds on, when someone else has saved a later one.
 * 0 means that the name was never this thread's.
 */
export async function forkPoint(tx: Db, name: string, threadId: string, base?: Version): Promise<number | undefined> {
  const other = await firstOtherVersion(tx, name, base?.name === name ? base.version : 0, threadId);
  return other === undefined ? undefined : other - 1;
}

export async function planSave(tx: Db, known: TeamCatalog, recipe: Recipe, origin: Origin): Promise<Plan | Refusal> {
  const { name } = recipe;
  const current = await findRecipe(tx, name);
  const refusal = await refusalOfRecipe(known, "save", recipe, current);
  if (refusal) return refusal;

  const draft = "threadId" in origin ? origin : undefined;
  if (current) {
    const against = { action: "save", name, version: current.version } as const;
    const fork = draft && (await forkPoint(tx, name, draft.threadId, draft.base));
    if (fork !== undefined) return { ...against, why: fork === 0 ? "name-taken" : "behind" };
    if (same(current.recipe, recipe)) return { ...against, why: "same" };
    if ("replace" in origin && !origin.replace) return { ...against, why: "name-taken" };
  }
  const carryOut = (stamp: Stamp) => addVersion(tx, { recipe, editors: [], ...draft, ...stamp });
  return { name, recipes: [current?.recipe, recipe], carryOut };
}

export async function planChange(tx: Db, known: TeamCatalog, change: CatalogChange): Promise<Plan | Refusal> {
  const { action, name, version } = change;
  const current = await findRecipe(tx, name);
  const { recipe } = (await findVersion(tx, name, version)) ?? {};
  if (!recipe || current?.seq !== change.seen) return { action, name, why: "changed-since" };

  const details = action === "archive" ? callersOf(known.catalog, name).map((caller) => caller.name) : [];
  if (details.length > 0) return { action, name, why: "has-callers", details };
  const refusal = action !== "archive" && (await refusalOfRecipe(known, action, recipe, current));
  if (refusal) return refusal;

  if (action === "restore") {
    const carryOut = (stamp: Stamp) => addVersion(tx, { recipe, editors: [], restored: version, ...stamp });
    return { name, recipes: [current.recipe, recipe], carryOut };
  }
  if (action === "turn-on") {
    const running = await findSetup(tx, (await findActivation(tx, name))?.setup);
    const on = { name, version, setup: change.setup ?? "" };
    const carryOut = ({ by }: Stamp) => turnOn(tx, { ...on, owner: by }).then(() => version);
    return { name, recipes: [running?.version === version ? undefined : running?.recipe, recipe], carryOut };
  }
  return {
    name,
    async carryOut(stamp) {
      await setArchived(tx, name, { version, archived: action === "archive", ...stamp });
      if (action === "archive") await turnOff(tx, name, { why: "archived", by: stamp.by });
      return version;
    },
  };
}
