// The ways about a playbook and its files, and back to where the reader came from.

import type { Button, KnownBlock } from "@slack/types";
import { counted } from "../../recipe/words.ts";
import {
  actions,
  button,
  context,
  header,
  type Message,
  message,
  paragraph,
  plain,
  present,
} from "../blocks/blocks.ts";
import { pageButtons, pageLabel, pageOf } from "../blocks/paging.ts";
import type { Reading } from "../intents.ts";
import { LIMITS } from "../limits.ts";
import type { Heading } from "../markdown/pages.ts";
import { ALL_RECIPES } from "./views.ts";

const FILES_A_PAGE = 20;
const FILE_BUTTONS = 4;
const HEADINGS_A_PAGE = 40;

const backToPlaybook = ({ name, from, left }: Reading): Button =>
  button(`Back to ${name}`, { do: "show", name, from, page: left });

function backToCatalog({ from }: Reading): Button[] {
  if (from?.words === undefined) return [from ? button("All recipes", { do: "list", page: from.page }) : ALL_RECIPES];
  return [button("Back to results", { do: "search", words: from.words, page: from.page }), ALL_RECIPES];
}

interface Entry {
  isSaved: boolean;
  files: string[];
}

/** A few files get a button each; more get one button that lists them. */
function entryButtons({ name, from }: Reading, { isSaved, files }: Entry, page: number): Button[] {
  const leaving = { name, from, left: page || undefined };
  return present(
    !isSaved && button("Run now", { do: "run-now", name }, { primary: true }),
    isSaved && [
      button("Edit", { do: "edit", name }),
      button("History", { do: "history", name }),
      button("Download", { do: "download-saved", name }),
    ],
    files.length > FILE_BUTTONS
      ? button(`${files.length} reference files`, { do: "files", ...leaving })
      : files.map((file) => button(file, { do: "show", ...leaving, file })),
  );
}

/** The buttons under one page of a playbook or of one of its files. */
export function readingControls(
  reading: Reading,
  entry: Entry,
  position: { index: number; count: number },
  headings: Heading[] = [],
): KnownBlock[] {
  const { index, count } = position;
  return present(
    actions(
      pageButtons(position, (page) => ({ do: "show", ...reading, page })),
      count > 1 && headings.length > 1 && button("Contents", { do: "contents", ...reading, at: index }),
      reading.file ? backToPlaybook(reading) : [...entryButtons(reading, entry, index), ...backToCatalog(reading)],
    ),
  );
}

/** `at` is the page that was being read. */
export function contentsScreen(reading: Reading, headings: Heading[], at: number, wanted?: number): Message {
  const here = headings.findLastIndex((heading) => heading.page < at) + 1;
  const page = pageOf(headings, HEADINGS_A_PAGE, wanted ?? Math.floor(here / HEADINGS_A_PAGE));
  const title = `Contents of ${reading.file ?? reading.name}`;
  return message(
    title,
    header(title),
    page.items.map(
      ({ text, depth, page }): KnownBlock => ({
        type: "section",
        text: plain(depth > 2 ? `– ${text}` : text, LIMITS.header),
        accessory: button(`Page ${page + 1}`, { do: "show", ...reading, page }),
      }),
    ),
    context(page.count > 1 && `Part ${page.index + 1} of ${page.count} of the contents`),
    actions(
      pageButtons(page, (index) => ({ do: "contents", ...reading, at, page: index })),
      button(`Back to page ${at + 1}`, { do: "show", ...reading, page: at }),
    ),
  );
}

export function filesScreen(reading: Reading, files: string[], wanted?: number, why?: string): Message {
  const { name, from, left } = reading;
  const page = pageOf(files, FILES_A_PAGE, wanted);
  const text = `${why ?? ""} \`${name}\` has ${counted(files.length, "reference file")}.`.trim();
  return message(
    text,
    paragraph(text),
    actions(page.items.map((file) => button(file, { do: "show", name, from, left, file }))),
    context(pageLabel(page)),
    actions(
      pageButtons(page, (index) => ({ do: "files", name, from, left, page: index })),
      backToPlaybook(reading),
    ),
  );
}
