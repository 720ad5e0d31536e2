import type { Button, KnownBlock } from "@slack/types";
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
import { pageButtons, pageLabel, pageOf } from "../blocks/paging.ts";
import type { Status } from "../blocks/status.ts";
import { shortStatus } from "../blocks/status.ts";
import type { Commands } from "../intents.ts";

const ENTRIES_A_PAGE = 10;
const FILES_A_PAGE = 20;
const FILE_BUTTONS = 4;

export const ALL_RECIPES = button("All recipes", { do: "list" });

/** Looks up whether the saved recipes on a page are on. */
type Statuses = (entries: Listing[]) => Promise<Map<string, Status>>;

async function entryBlocks(entries: Listing[], statuses: Statuses): Promise<KnownBlock[]> {
  const known = await statuses(entries);
  return entries.flatMap((entry) => oneEntry(entry, known.get(entry.name)));
}

const oneEntry = ({ name, description, triggers }: Listing, status?: Status): KnownBlock[] =>
  present(
    DIVIDER,
    row(name, button("Open", { do: "show", name })),
    paragraph(oneLine(description), 400),
    context(status && shortStatus(status), triggers.length > 0 && `Triggers: ${clip(triggers.join(", "), 250)}`),
  );

export async function listScreen(
  all: readonly Listing[],
  problems: number,
  commands: Commands,
  statuses: Statuses,
  wanted?: number,
): Promise<Message> {
  const page = pageOf(all, ENTRIES_A_PAGE, wanted);
  const title = `${counted(all.length, "recipe")} in the catalog`;
  return message(
    title,
    header(title),
    all.length === 0 && paragraph(`Make the first one with \`${commands.draft}\`.`),
    await entryBlocks(page.items, statuses),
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

export async function searchScreen(
  words: string,
  found: Listing[],
  commands: Commands,
  statuses: Statuses,
  wanted?: number,
): Promise<Message> {
  if (found.length === 0) {
    return notice(`Nothing matches “${words}”. Try other words, or describe it to \`${commands.draft}\`.`, ALL_RECIPES);
  }
  const page = pageOf(found, ENTRIES_A_PAGE, wanted);
  const title = `Best matches for “${words}”`;
  return message(
    title,
    header(title),
    await entryBlocks(page.items, statuses),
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

export function unknownScreen(typed: string, closest: string[], problem?: Problem): Message {
  const text = problem
    ? `\`${problem.folder}\` cannot be loaded. ${problem.message}`
    : `There is no recipe called “${clip(typed, 100)}”.${closest.length > 0 ? ` Did you mean ${closest.join(" or ")}?` : ""}`;
  return notice(
    text,
    closest.map((name) => button(name, { do: "show", name })),
    ALL_RECIPES,
  );
}

/** A few files get a button each; more get one button that lists them. */
export const entryButtons = (name: string, isSaved: boolean, files: string[]): Button[] =>
  present(
    isSaved && [
      button("Edit", { do: "edit", name }),
      button("History", { do: "history", name }),
      button("Download", { do: "download-saved", name }),
    ],
    files.length > FILE_BUTTONS
      ? button(`${files.length} reference files`, { do: "files", name })
      : files.map((file) => button(file, { do: "show", name, file })),
    ALL_RECIPES,
  );

export function filesScreen(name: string, files: string[], wanted?: number, why?: string): Message {
  const page = pageOf(files, FILES_A_PAGE, wanted);
  const text = `${why ?? ""} \`${name}\` has ${counted(files.length, "reference file")}.`.trim();
  return message(
    text,
    paragraph(text),
    actions(page.items.map((file) => button(file, { do: "show", name, file }))),
    context(pageLabel(page)),
    actions(
      pageButtons(page, (index) => ({ do: "files", name, page: index })),
      button(`Back to ${name}`, { do: "show", name }),
    ),
  );
}
