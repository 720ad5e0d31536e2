// What the server, the command line, MCP and the library all stand on. Each part loads when it is first needed,
// so that reading the catalog starts quickly and creates no files.

import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { openCatalog } from "./catalog/catalog.ts";
import type { TeamCatalog } from "./catalog/check-context.ts";
import { checkContext } from "./catalog/check-context.ts";
import type { SavedChanges } from "./catalog/types.ts";
import type { Settings } from "./config.ts";
import { modelsOf } from "./config.ts";
import type { DraftContext, DraftInput, DraftResult } from "./drafter/contract.ts";
import type { CatalogDrafter } from "./drafts/catalog-drafter.ts";
import type { Findings } from "./recipe/checks/context.ts";
import type { Pattern } from "./recipe/patterns.ts";
import { isPresent } from "./store/settings.ts";
import type { Engine, Store } from "./store/store.ts";

export interface Services extends TeamCatalog {
  approvers: string[];
  /** The store, made if there is none yet. One of an older format is left so: it can be read, and refuses writes. */
  store(): Promise<Store>;
  /** Whether there is a store without making one. */
  hasStore(): Promise<boolean>;
  /** Records that an agent or a program has read this entry. It does so later, if it can, and never fails. */
  noteLoad(name: string): void;
  patterns(): Promise<Pattern[]>;
  drafter(): Promise<CatalogDrafter>;
  check(recipe: unknown): Promise<Findings>;
  /** Drafts outside a thread, spending as `person`. Without one, only the request's own cap applies. */
  draft(
    person: string | undefined,
    input: DraftInput,
    listening?: Pick<DraftContext, "signal" | "onProgress">,
  ): Promise<DraftResult>;
  close(): Promise<void>;
}

interface Once<T> {
  (): Promise<T>;
  made?: Promise<T>;
}

/** Remembers a result, but not a failure. */
function once<T>(make: () => Promise<T>): Once<T> {
  const get: Once<T> = () => {
    get.made ??= make().catch((error: unknown) => {
      get.made = undefined;
      throw error;
    });
    return get.made;
  };
  return get;
}

interface Options {
  watch?: boolean;
  /** The server's own connection. A second one to SQLite in the same process would block it. */
  opened?: Engine;
}

export function openServices(settings: Settings, { watch = false, opened }: Options = {}): Services {
  const { team, approvers, caps } = settings;
  const engine = once(async () => opened ?? (await import("./store/open.ts")).openAsFound(settings));
  const store = once(async () => (await import("./store/open.ts")).withoutUpgrade(await engine(), settings));
  let found = false;
  async function hasStore(): Promise<boolean> {
    found ||= isPresent(settings) && (await (await engine()).version()) > 0;
    return found;
  }
  const changes = once(async () => (await import("./store/recipes.ts")).recipeChanges((await engine()).db));
  const saved: SavedChanges = async (cursor) =>
    (await hasStore()) ? (await changes())(cursor) : { changed: [], cursor };
  const catalog = openCatalog({ dir: settings.recipesDir, saved, watch, team });

  const recorder = once(async () => (await import("./store/last-use.ts")).loadRecorder(await engine()));
  const loading = new Map<string, Promise<void>>();
  function noteLoad(typed: string): void {
    const name = catalog.resolve(typed) ?? typed;
    if (loading.has(name)) return;
    // The reader gets its answer first.
    const noted = setImmediate().then(async () => ((await hasStore()) ? (await recorder())(name) : undefined));
    loading.set(
      name,
      noted.catch(() => {}).finally(() => loading.delete(name)),
    );
  }

  const patterns = once(async () => (await import("./drafter/pattern-files.ts")).loadPatterns(settings.patternsDir));
  const drafter = once(async () => {
    const { createDrafter } = await import("./drafter/drafter.ts");
    const options = { ...modelsOf(settings), team, patterns: await patterns() };
    return (await import("./drafts/catalog-drafter.ts")).withCatalog(
      createDrafter(options),
      catalog,
      caps.perRequestUsd,
    );
  });

  return {
    team,
    catalog,
    approvers,
    store,
    hasStore,
    noteLoad,
    patterns,
    drafter,
    async check(recipe) {
      const [{ checkRecipe }] = await Promise.all([import("./recipe/checks/index.ts"), catalog.sync()]);
      const { validationErrors, warnings } = checkRecipe(recipe, checkContext({ team, catalog }));
      return { validationErrors, warnings };
    },
    async draft(person, input, listening) {
      await catalog.sync();
      const write: Store["write"] = async (work) => (await store()).write(work);
      const budget = person
        ? (await import("./drafts/spending.ts")).ledgerBudget(write, caps, person, randomUUID())
        : (await import("./model/budget.ts")).requestBudget(input.maxDrafterCostUsd ?? caps.perRequestUsd);
      return (await drafter())(input, { ...listening, budget });
    },
    async close() {
      catalog.close();
      await Promise.all(loading.values());
      await (opened ?? (await engine.made?.catch(() => undefined)))?.close();
    },
  };
}
