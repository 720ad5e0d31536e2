import type { Catalog } from "../catalog/catalog.ts";
import type { Listing } from "../catalog/types.ts";
import { waitAtMost } from "../deadline.ts";
import { findActivation, findActivations } from "../store/activations.ts";
import { isOutage } from "../store/outage.ts";
import { findRecipe } from "../store/recipes.ts";
import type { Db } from "../store/tables.ts";
import type { Status } from "./blocks/status.ts";

const STATUS_MS = 500;
/** How a written playbook starts. */
const BY_HAND = { kind: "manual" } as const;

/** Nothing unless it is a saved recipe that is not archived. */
export async function findStatus(db: Db, name: string): Promise<Status | undefined> {
  const saved = await findRecipe(db, name);
  return saved && !saved.archived
    ? { name, start: saved.recipe.start, version: saved.version, on: await findActivation(db, name) }
    : undefined;
}

/** Of the saved recipes among these entries. While the database is away, none is said to be on or off. */
export async function statusesOf(db: Db, catalog: Catalog, entries: readonly Listing[]): Promise<Map<string, Status>> {
  const saved = entries.flatMap(({ name, version }) => {
    const start = catalog.isSaved(name) && (catalog.find(name)?.recipe?.start ?? BY_HAND);
    return start ? { name, start, version: Number(version) } : [];
  });
  if (saved.length === 0) return new Map();
  const found = findActivations(
    db,
    saved.map(({ name }) => name),
  );
  const on = await waitAtMost(STATUS_MS, found).catch((error: unknown) =>
    isOutage(error) ? undefined : Promise.reject(error),
  );
  return new Map(on ? saved.map((one) => [one.name, { ...one, on: on.find(({ name }) => name === one.name) }]) : []);
}
