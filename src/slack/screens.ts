// The read-only views, each looked up from the intent that asks for it.
import type { KnownBlock } from "@slack/types";
import { LRUCache } from "lru-cache";
import { waitAtMost } from "../deadline.ts";
import { codeOf, Fault } from "../fault.ts";
import { toName } from "../recipe/name.ts";
import { isOutage } from "../store/outage.ts";
import { findRecipe, listArchived } from "../store/recipes.ts";
import type { Desk } from "./desk.ts";
import { showHistory, showRevision, showVersion } from "./history-screens.ts";
import type { IntentOf } from "./intents.ts";
import { codePages, toPages } from "./markdown/pages.ts";
import { button, type Message, notice, present } from "./views/blocks.ts";
import {
  ALL_RECIPES,
  documentScreen,
  fileButtons,
  filesScreen,
  listScreen,
  problemsScreen,
  searchScreen,
  unknownScreen,
} from "./views/catalog.ts";
import { patternsScreen } from "./views/help.ts";
import { archivedScreen } from "./views/history.ts";
import { pageOf } from "./views/paging.ts";

export type Look = IntentOf<
  "list" | "problems" | "archived" | "search" | "show" | "files" | "history" | "version" | "playbook" | "patterns"
>;

export type Screens = (look: Look, viewer: string) => Promise<Message>;

const CACHED_CHARACTERS = 4_000_000;
const READY_SCREENS = 2000;
const MOST_ARCHIVED = 1000;
/** Slack waits three seconds for the answer. */
const CATCH_UP_MS = 1800;

/** Splits `CI Digest references/notes.md` at the last place where the words before it name a recipe. */
function nameAndFile({ catalog }: Desk, typed: string): { name?: string; file?: string } {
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
const catchUp = ({ catalog }: Desk, only?: string): Promise<void> =>
  waitAtMost(CATCH_UP_MS, catalog.sync({ only })).catch((error: unknown) => {
    if (!isOutage(error)) throw error;
  });

/** A copy with no unset fields and no slices of the file's text, which is quicker to send again and again. */
const compact = (message: Message): Message => JSON.parse(JSON.stringify(message));

export function createScreens(desk: Desk): Screens {
  const { catalog, commands, db, people } = desk;
  const documents = new LRUCache<string, { text: string; pages: Promise<KnownBlock[][]> }>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: ({ text }) => text.length + 100,
  });

  async function pageIn(key: string, text: string, isMarkdown: boolean, wanted?: number) {
    let document = documents.get(key);
    if (document?.text !== text) {
      document = { text, pages: isMarkdown ? toPages(text) : Promise.resolve(codePages(text)) };
      documents.set(key, document);
    }
    return pageOf(await document.pages, 1, wanted);
  }

  function unknown(typed: string): Message {
    const problem = catalog.problems().find(({ folder }) => toName(folder) === toName(typed));
    return unknownScreen(typed, catalog.closest(typed), problem);
  }

  async function show(look: IntentOf<"show">, viewer: string): Promise<Message> {
    const { name, file = look.file } = nameAndFile(desk, look.name);
    if (!name)
      return (await findRecipe(db, toName(look.name)))?.archived ? history(look.name, 0, viewer) : unknown(look.name);
    let text: string;
    try {
      text = catalog.read(name, file);
    } catch (error) {
      if (codeOf(error) !== "FILE_NOT_FOUND") throw error;
      return filesScreen(name, catalog.files(name), 0, `There is no file “${file}”.`);
    }
    const page = await pageIn(`${name}/${file ?? ""}`, text, !file || /\.(md|mdx|markdown)$/i.test(file), look.page);
    const at = (index: number) => ({ ...look, name, file, page: index });
    if (file) {
      return documentScreen(`${name} / ${file}`, page, at, {
        buttons: [button(`Back to ${name}`, { do: "show", name })],
      });
    }
    const saved = catalog.isSaved(name);
    const { description, version } = catalog.listing(name) ?? {};
    const buttons = present(
      saved && [
        button("Edit", { do: "edit", name }),
        button("History", { do: "history", name }),
        button("Download", { do: "download-saved", name }),
      ],
      fileButtons(name, catalog.files(name)),
      ALL_RECIPES,
    );
    const title = version ? `${name}, version ${version}` : name;
    const screen = documentScreen(title, page, at, { description: saved ? undefined : description, buttons });
    return saved ? people.withNames(screen) : screen;
  }

  async function history(typed: string, index: number, viewer: string): Promise<Message> {
    const name = catalog.resolve(typed);
    const entry = await findRecipe(db, name ?? toName(typed));
    if (entry) return showHistory(desk, entry, index, viewer);
    return name
      ? notice(`\`${name}\` is a playbook folder, so its history is wherever its files are kept.`)
      : unknown(typed);
  }

  async function screen(look: Look, viewer: string): Promise<Message> {
    switch (look.do) {
      case "list":
        return listScreen(catalog.list(), catalog.problems().length, commands, look.page);
      case "problems":
        return problemsScreen(catalog.problems(), look.page);
      case "archived":
        return archivedScreen(await listArchived(db, MOST_ARCHIVED), look.page);
      case "search":
        return searchScreen(look.words, await catalog.search(look.words), commands, look.page);
      case "show":
        return show(look, viewer);
      case "files":
        return filesScreen(look.name, catalog.files(look.name), look.page);
      case "history":
        return history(look.name, look.page ?? 0, viewer);
      case "version":
      case "version-changes":
        return (await showVersion(desk, pageIn, look)) ?? unknown(look.name);
      case "patterns":
        return patternsScreen(desk.patterns, look.thread);
      default:
        return showRevision(desk, pageIn, look);
    }
  }

  const asMessage = (error: unknown) =>
    error instanceof Fault ? notice(error.message, ALL_RECIPES) : Promise.reject(error);
  const ready = new LRUCache<string, { revision: number; message: Message }>({ max: READY_SCREENS });

  return async (look, viewer) => {
    await catchUp(desk, look.do === "show" ? look.name : undefined);
    if (look.do !== "list" && look.do !== "show") return screen(look, viewer).catch(asMessage);

    const { revision } = catalog;
    const key = JSON.stringify(look);
    const known = ready.get(key);
    if (known?.revision === revision) return known.message;
    const message = await screen(look, viewer).catch(asMessage);
    // The rest of what `show` can give, such as people's names, does not follow from the catalog alone.
    if (look.do !== "show" || (catalog.listing(look.name) && !catalog.isSaved(look.name)))
      ready.set(key, { revision, message: compact(message) });
    return message;
  };
}
