import type { KnownBlock } from "@slack/types";
import { brokenText } from "../../catalog/broken.ts";
import type { Listing, Problem } from "../../catalog/types.ts";
import { clip, counted, oneLine } from "../../recipe/words.ts";
import {
  actions,
  button,
  context,
  DIVIDER,
  header,
  list,
  type Message,
  message,
  notice,
  paragraph,
  present,
  row,
} from "../blocks/blocks.ts";
import { type Page, pageButtons, pageLabel, pageOf } from "../blocks/paging.ts";
import type { Status } from "../blocks/status.ts";
import { shortStatus } from "../blocks/status.ts";
import type { Commands, Origin } from "../intents.ts";

const ENTRIES_A_PAGE = 10;
/** Buttons carry the words, and a button holds 2,000 characters. */
export const MOST_TYPED = 200;

export const ALL_RECIPES = button("All recipes", { do: "list" });

/** One page of entries, and whether the saved recipes among them are on. */
export interface Entries extends Page<Listing> {
  total: number;
  statuses: Map<string, Status>;
}

export async function entriesOf(
  all: readonly Listing[],
  statusesOf: (entries: Listing[]) => Promise<Map<string, Status>>,
  wanted?: number,
): Promise<Entries> {
  const page = pageOf(all, ENTRIES_A_PAGE, wanted);
  return { ...page, total: all.length, statuses: await statusesOf(page.items) };
}

const entryBlocks = ({ items, statuses }: Entries, from?: Origin): KnownBlock[] =>
  items.flatMap((entry) => oneEntry(entry, statuses.get(entry.name), from));

const oneEntry = ({ name, description, triggers }: Listing, status?: Status, from?: Origin): KnownBlock[] =>
  present(
    DIVIDER,
    row(name, button("Open", { do: "show", name, from })),
    paragraph(oneLine(description), 400),
    context(status && shortStatus(status), triggers.length > 0 && `Triggers: ${clip(triggers.join(", "), 250)}`),
  );

export function listScreen(page: Entries, problems: number, commands: Commands): Message {
  const title = `${counted(page.total, "recipe")} in the catalog`;
  return message(
    title,
    header(title),
    page.total === 0 && paragraph(`Make the first one with \`${commands.draft}\`.`),
    entryBlocks(page, page.index > 0 ? { page: page.index } : undefined),
    context(
      pageLabel(page),
      page.count > 1 && `${commands.recipe} search WORDS finds one`,
      problems && `⚠️ ${counted(problems, "folder")} with problems`,
    ),
    actions(
      pageButtons(page, (index) => ({ do: "list", page: index })),
      problems && button("Show problems", { do: "problems" }),
    ),
  );
}

export function searchScreen(words: string, page: Entries, broken: Problem[], commands: Commands): Message {
  if (page.total === 0) {
    const nothing = `Nothing matches “${words}”. Try other words, or describe it to \`${commands.draft}\`.`;
    return notice(broken.map(brokenText).join("\n") || nothing, ALL_RECIPES);
  }
  const title = `Best matches for “${words}”`;
  return message(
    title,
    header(title),
    page.index === 0 && paragraph(broken.map((problem) => `⚠️ ${brokenText(problem)}`).join("\n"), 1000),
    entryBlocks(page, { words, page: page.index }),
    context(pageLabel(page)),
    actions(
      pageButtons(page, (index) => ({ do: "search", words, page: index })),
      ALL_RECIPES,
    ),
  );
}

export const problemText = ({ folder, line, message }: Problem): string =>
  `${folder}${line ? ` (line ${line})` : ""}: ${message}`;

export function problemsScreen(problems: readonly Problem[], wanted?: number): Message {
  if (problems.length === 0) return notice("No folder has a problem.", ALL_RECIPES);
  const page = pageOf(problems, 15, wanted);
  const title = `${counted(problems.length, "folder")} with problems`;
  return message(
    title,
    list(title, page.items.map(problemText), Number.POSITIVE_INFINITY),
    context(pageLabel(page), "A fixed folder shows up within two seconds."),
    actions(
      pageButtons(page, (index) => ({ do: "problems", page: index })),
      ALL_RECIPES,
    ),
  );
}

export function unknownScreen(typed: string, closest: string[]): Message {
  const text = `There is no recipe called “${clip(typed, 100)}”.${closest.length > 0 ? ` Did you mean ${closest.join(" or ")}?` : ""}`;
  return notice(
    text,
    closest.map((name) => button(name, { do: "show", name })),
    ALL_RECIPES,
  );
}
