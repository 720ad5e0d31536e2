// The catalog's screens, each looked up from the intent that asks for it.

import { LRUCache } from "lru-cache";
import type { Catalog } from "../../catalog/catalog.ts";
import type { TeamCatalog } from "../../catalog/check-context.ts";
import type { Listing } from "../../catalog/types.ts";
import { waitAtMost } from "../../deadline.ts";
import { codeOf, Fault } from "../../fault.ts";
import { toName } from "../../recipe/name.ts";
import { isOutage } from "../../store/outage.ts";
import { findRecipe, listArchived } from "../../store/recipes.ts";
import type { Db } from "../../store/tables.ts";
import { actions, button, type Message, notice, present } from "../blocks/blocks.ts";
import { documentScreen, pageOf } from "../blocks/paging.ts";
import { statusButtons, statusLine } from "../blocks/status.ts";
import { statusesOf } from "../find-status.ts";
import type { CatalogIntent, Commands, IntentOf } from "../intents.ts";
import { codePages, toPages } from "../markdown/pages.ts";
import type { Slack } from "../slack.ts";
import { showHistory, showVersion } from "./history-screens.ts";
import { archivedScreen } from "./history-views.ts";
import {
  ALL_RECIPES,
  entryButtons,
  filesScreen,
  listScreen,
  problemsScreen,
  searchScreen,
  unknownScreen,
} from "./views.ts";

export type Screens = (intent: CatalogIntent, viewer: string) => Promise<Message>;

interface ScreenSources extends TeamCatalog {
  slack: Slack;
  db: Db;
  commands: Commands;
}

const CACHED_CHARACTERS = 4_000_000;
const MOST_ARCHIVED = 1000;
/** Slack waits three seconds for the answer. */
const CATCH_UP_MS = 1800;

/** Splits `CI Digest references/notes.md` at the last place where the words before it name a recipe. */
function nameAndFile(catalog: Catalog, typed: string): { name?: string; file?: string } {
  const words = typed.split(" ");
  for (let count = words.length; count > 0; count--) {
    const name = catalog.resolve(words.slice(0, count).join(" "));
    if (name)
      return {
        name,
        file:
          words
            .slice(count)
            .join(" ")
            .replace(/^[`"'“]+|[`"'”]+$/g, "") || undefined,
      };
  }
  return {};
}

/** While the database is away or silent, people can still browse what this process already knows. */
const catchUp = (catalog: Catalog, only?: string): Promise<void> =>
  waitAtMost(CATCH_UP_MS, catalog.sync({ only })).catch((error: unknown) => {
    if (!isOutage(error)) throw error;
  });

async function drawFile(catalog: Catalog, name: string, file: string | undefined, text: string): Promise<Message[]> {
  const saved = catalog.isSaved(name);
  const { description, version } = catalog.listing(name) ?? {};
  const title = file ? `${name} / ${file}` : version ? `${name}, version ${version}` : name;
  const buttons = file
    ? [button(`Back to ${name}`, { do: "show", name })]
    : entryButtons(name, saved, catalog.files(name));
  const more = { buttons, description: saved || file ? undefined : description };
  const pages = !file || /\.(md|mdx|markdown)$/i.test(file) ? await toPages(text) : codePages(text);
  return pages.map((_, index) =>
    documentScreen(title, pageOf(pages, 1, index), (page) => ({ do: "show", name, file, page }), more),
  );
}

export function createScreens({ slack, db, team, catalog, commands }: ScreenSources): Screens {
  const cache = new LRUCache<string, { revision: number; pages: Promise<Message[]> }>({ maxSize: CACHED_CHARACTERS });

  const statuses = (entries: Listing[]) => statusesOf(db, catalog, entries);

  /** The finished pages of a text, which is drawn once until the catalog changes. */
  function pagesOfFile(name: string, file?: string): Promise<Message[]> {
    const [key, { revision }] = [`${name}/${file ?? ""}`, catalog];
    const known = cache.get(key);
    if (known?.revision === revision) return known.pages;
    const text = catalog.read(name, file);
    const pages = drawFile(catalog, name, file, text);
    cache.set(key, { revision, pages }, { size: text.length + 1000 });
    return pages;
  }

  function unknown(typed: string): Message {
    const problem = catalog.problems().find(({ folder }) => toName(folder) === toName(typed));
    return unknownScreen(typed, catalog.closest(typed), problem);
  }

  async function show(intent: IntentOf<"show">, viewer: string): Promise<Message> {
    const { name, file = intent.file } = nameAndFile(catalog, intent.name);
    if (!name)
      return (await findRecipe(db, toName(intent.name)))?.archived
        ? history(intent.name, 0, viewer)
        : unknown(intent.name);
    try {
      const screen = pageOf(await pagesOfFile(name, file), 1, intent.page).items[0] ?? unknown(name);
      if (file || !catalog.isSaved(name)) return screen;
      const status = (await statuses(present(catalog.listing(name)))).get(name);
      const controls = present(status && statusLine(status), status && actions(statusButtons(status)));
      return await slack.people.withNames({ ...screen, blocks: screen.blocks.toSpliced(1, 0, ...controls) });
    } catch (error) {
      if (codeOf(error) !== "FILE_NOT_FOUND") throw error;
      return filesScreen(name, catalog.files(name), 0, `There is no file “${file}”.`);
    }
  }

  async function history(typed: string, index: number, viewer: string): Promise<Message> {
    const name = catalog.resolve(typed);
    const entry = await findRecipe(db, name ?? toName(typed));
    if (entry) return showHistory(slack, db, entry, index, viewer);
    return name
      ? notice(`\`${name}\` is a playbook folder, so its history is wherever its files are kept.`)
      : unknown(typed);
  }

  async function screen(intent: CatalogIntent, viewer: string): Promise<Message> {
    switch (intent.do) {
      case "list":
        return listScreen(catalog.list(), catalog.problems().length, commands, statuses, intent.page);
      case "problems":
        return problemsScreen(catalog.problems(), intent.page);
      case "archived":
        return archivedScreen(await listArchived(db, MOST_ARCHIVED), intent.page);
      case "search":
        return searchScreen(intent.words, await catalog.search(intent.words), commands, statuses, intent.page);
      case "show":
        return show(intent, viewer);
      case "files":
        return filesScreen(intent.name, catalog.files(intent.name), intent.page);
      case "history":
        return history(intent.name, intent.page ?? 0, viewer);
      case "version":
      case "version-changes":
        return slack.people.withNames((await showVersion(db, team, intent)) ?? unknown(intent.name));
    }
  }

  return async (intent, viewer) => {
    await catchUp(catalog, intent.do === "show" ? intent.name : undefined);
    return screen(intent, viewer).catch((error: unknown) =>
      error instanceof Fault ? notice(error.message, ALL_RECIPES) : Promise.reject(error),
    );
  };
}
