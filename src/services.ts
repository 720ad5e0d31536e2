// What the server, the command line, MCP and the library all stand on. Each part loads when it is first needed,
// so that reading the catalog starts quickly and creates no files.
import { randomUUID } from "node:crypto";
import { openCatalog } from "./catalog/catalog.ts";
import type { SavedChanges } from "./catalog/types.ts";
import type { Settings } from "./config.ts";
import type { DraftContext, DraftInput, DraftResult } from "./drafter/contract.ts";
import type { Findings } from "./recipe/checks/context.ts";
import { isPresent } from "./store/settings.ts";
import type { Engine, Store } from "./store/store.ts";
import { checkContext, type Rules, type Workshop } from "./threads/workshop.ts";

export interface Services extends Rules {
  /** The store, made if there is none yet. One of an older format is left so: it can be read, and refuses writes. */
  store(): Promise<Store>;
  /** Whether there is a store without making one. */
  hasStore(): Promise<boolean>;
  workshop(): Promise<Workshop>;
  check(recipe: unknown): Promise<Findings>;
  /** Drafts outside a thread, spending as `person`. Without one, only the request's own cap applies. */
  draft(
    person: string | undefined,
    input: DraftInput,
    run?: Pick<DraftContext, "signal" | "onProgress">,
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
  const engine = once(async () => opened ?? (await import("./store/store.ts")).openAsFound(settings));
  const store = once(async () => (await import("./store/store.ts")).withoutUpgrade(await engine(), settings));
  let found = false;
  async function hasStore(): Promise<boolean> {
    found ||= isPresent(settings) && (await (await engine()).version()) > 0;
    return found;
  }
  const changes = once(async () => (await import("./store/recipes.ts")).recipeChanges((await engine()).db));
  const saved: SavedChanges = async (cursor) =>
    (await hasStore()) ? (await changes())(cursor) : { changed: [], cursor };
  const catalog = openCatalog({ dir: settings.recipesDir, saved, watch, team });
  const rules = { team, catalog, approvers };

  const workshop = once(async (): Promise<Workshop> => {
    const patterns = (await import("./drafter/pattern-files.ts")).loadPatterns(settings.patternsDir);
    const { apiKey, workspaceId, baseUrl, network, model, effort, prices } = settings;
    const { createDrafter } = await import("./drafter/drafter.ts");
    return {
      ...rules,
      caps,
      patterns,
      drafter: createDrafter({ apiKey, workspaceId, baseUrl, network, model, effort, prices, team, patterns }),
    };
  });

  return {
    ...rules,
    store,
    hasStore,
    workshop,
    async check(recipe) {
      const [{ checkRecipe }] = await Promise.all([import("./recipe/checks/index.ts"), catalog.sync()]);
      const { validationErrors, warnings } = checkRecipe(recipe, checkContext(rules));
      return { validationErrors, warnings };
    },
    async draft(person, input, run) {
      await catalog.sync();
      const write: Store["write"] = async (work) => (await store()).write(work);
      const budget = person
        ? (await import("./threads/spending.ts")).ledgerBudget(write, caps, person, randomUUID())
        : (await import("./model/budget.ts")).requestBudget(input.maxDrafterCostUsd ?? caps.perRequestUsd);
      return (await import("./threads/draft.ts")).draft(await workshop(), input, { ...run, budget });
    },
    async close() {
      catalog.close();
      await (opened ?? (await engine.made?.catch(() => undefined)))?.close();
    },
  };
}
