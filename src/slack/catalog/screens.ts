// The catalog's screens, each looked up from the intent that asks for it.

import type { Catalog } from "../../catalog/catalog.ts";
import type { TeamCatalog } from "../../catalog/check-context.ts";
import type { Listing } from "../../catalog/types.ts";
import { waitAtMost } from "../../deadline.ts";
import { codeOf, Fault } from "../../fault.ts";
import { toName } from "../../recipe/name.ts";
import { isOutage } from "../../store/outage.ts";
import { findRecipe, listArchived } from "../../store/recipes.ts";
import type { Db } from "../../store/tables.ts";
import { actions, type Message, notice, present } from "../blocks/blocks.ts";
import { shortStatus, statusButtons, statusLine } from "../blocks/status.ts";
import { statusesOf } from "../find-status.ts";
import type { CatalogIntent, Commands, IntentOf } from "../intents.ts";
import { type Answer, messageIn } from "../requests/acknowledge.ts";
import type { Slack } from "../slack.ts";
import { showHistory, showVersion } from "./history-screens.ts";
import { archivedScreen } from "./history-views.ts";
import { createPageCache } from "./page-cache.ts";
import { pageOfText, pagesOfText } from "./reading.ts";
import { contentsScreen, filesScreen } from "./reading-views.ts";
import {
  ALL_RECIPES,
  entriesOf,
  listScreen,
  MOST_TYPED,
  problemsScreen,
  searchScreen,
  unknownScreen,
} from "./views.ts";

/** A screen may come finished, which spares a command the work. */
export type Screens<Screen = Message> = (intent: CatalogIntent, viewer: string) => Promise<Screen>;

export const asMessages =
  (screens: Screens<Answer>): Screens =>
  async (intent, viewer) =>
    messageIn(await screens(intent, viewer));

interface ScreenSources extends TeamCatalog {
  slack: Slack;
  db: Db;
  commands: Commands;
}

const LIST_CHARACTERS = 5000;
const MOST_ARCHIVED = 1000;
/** Slack waits three seconds for the answer. */
const CATCH_UP_MS = 1800;

/** Splits `CI Digest references/notes.md` at the last place where the words before it name a recipe. */
function nameAndFile(catalog: Catalog, typed: string): { name?: string; file?: string; broken?: string } {
  const words = typed.split(" ");
  for (let count = words.length; count > 0; count--) {
    const first = words.slice(0, count).join(" ");
    const name = catalog.resolve(first);
    // A broken `ci-digest` must not be taken for the file `digest` of a playbook `ci`.
    if (!name && catalog.whyBroken(first)) return { broken: first };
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
export const catchUp = (catalog: Catalog, only?: string): Promise<void> =>
  waitAtMost(CATCH_UP_MS, catalog.sync({ only })).catch((error: unknown) => {
    if (!isOutage(error)) throw error;
  });

export function createScreens({ slack, db, team, catalog, commands }: ScreenSources): Screens<Answer> {
  const cache = createPageCache();

  const statuses = (entries: Listing[]) => statusesOf(db, catalog, entries);

  function unknown(typed: string): Message {
    const broken = catalog.whyBroken(typed);
    return broken ? notice(broken, ALL_RECIPES) : unknownScreen(typed, catalog.closest(typed));
  }

  /** Any replica may turn a recipe on or off, so that is looked up each time, and is part of the key. */
  async function list(wanted?: number): Promise<Answer> {
    const [{ revision }, problems] = [catalog, catalog.problems().length];
    const page = await entriesOf(catalog.list(), statuses, wanted);
    const draw = () => listScreen(page, problems, commands);
    const key = `list ${page.index} ${[...page.statuses.values()].map(shortStatus)}`;
    const { pages } = await cache(revision, key, () => ({
      characters: LIST_CHARACTERS,
      drawn: Promise.resolve({ pages: [draw()] }),
    }));
    return pages[0] ?? draw();
  }

  async function search({ words: typed, page }: IntentOf<"search">): Promise<Message> {
    const words = typed.slice(0, MOST_TYPED).toWellFormed();
    const found = await entriesOf(await catalog.search(words), statuses, page);
    return searchScreen(words, found, catalog.brokenMatches(words), commands);
  }

  async function show(intent: IntentOf<"show">, viewer: string): Promise<Answer> {
    const { name, file = intent.file, broken } = nameAndFile(catalog, intent.name);
    if (!name)
      return catalog.isArchived(intent.name) ? history(intent.name, 0, viewer) : unknown(broken ?? intent.name);
    const reading = { name, file, from: intent.from, left: intent.left };
    try {
      const page = (await pageOfText(catalog, cache, reading, intent.page)) ?? unknown(name);
      if (file || !catalog.isSaved(name)) return page;
      const { text, blocks } = messageIn(page);
      const status = (await statuses(present(catalog.listing(name)))).get(name);
      const controls = present(status && statusLine(status), status && actions(statusButtons(status)));
      return await slack.people.withNames({ text, blocks: blocks.toSpliced(1, 0, ...controls) });
    } catch (error) {
      if (codeOf(error) !== "FILE_NOT_FOUND") throw error;
      return filesScreen(reading, catalog.files(name), 0, `There is no file “${file}”.`);
    }
  }

  async function contents({ do: _, at, page, ...reading }: IntentOf<"contents">): Promise<Message> {
    const { headings = [] } = await pagesOfText(catalog, cache, reading);
    return contentsScreen(reading, headings, at, page);
  }

  async function history(typed: string, index: number, viewer: string): Promise<Message> {
    const name = catalog.resolve(typed);
    const entry = await findRecipe(db, name ?? toName(typed));
    if (entry) return showHistory(slack, db, entry, index, viewer);
    return name
      ? notice(`\`${name}\` is a playbook folder, so its history is wherever its files are kept.`)
      : unknown(typed);
  }

  async function screen(intent: CatalogIntent, viewer: string): Promise<Answer> {
    switch (intent.do) {
      case "list":
        return list(intent.page);
      case "problems":
        return problemsScreen(catalog.problems(), intent.page);
      case "archived":
        return archivedScreen(await listArchived(db, MOST_ARCHIVED), intent.page);
      case "search":
        return search(intent);
      case "show":
        return show(intent, viewer);
      case "contents":
        return contents(intent);
      case "files":
        return filesScreen(intent, catalog.files(intent.name), intent.page);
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
