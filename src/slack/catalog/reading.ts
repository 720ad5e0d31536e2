// The pages of a playbook, or of one of its files.

import type { Catalog } from "../../catalog/catalog.ts";
import type { Message } from "../blocks/blocks.ts";
import { documentPage, pageOf } from "../blocks/paging.ts";
import { withMentions } from "../blocks/plain-words.ts";
import type { Reading } from "../intents.ts";
import { codePages, toDocument } from "../markdown/pages.ts";
import type { Answer } from "../requests/acknowledge.ts";
import type { PageCache, Pages } from "./page-cache.ts";
import { readingControls } from "./reading-views.ts";

const entryOf = (catalog: Catalog, name: string) => ({ isSaved: catalog.isSaved(name), files: catalog.files(name) });

async function draw(catalog: Catalog, { name, file }: Reading, text: string): Promise<Pages<Message>> {
  const entry = entryOf(catalog, name);
  const { description, version } = catalog.listing(name) ?? {};
  const title = file ? `${name} / ${file}` : version ? `${name}, version ${version}` : name;
  const isMarkdown = !file || /\.(md|mdx|markdown)$/i.test(file);
  const { pages, headings } = isMarkdown
    ? await toDocument(catalog.find(name)?.recipe ? withMentions(text) : text)
    : { pages: codePages(text), headings: [] };
  return {
    headings,
    pages: pages.map((_, index) => {
      const page = pageOf(pages, 1, index);
      const controls = readingControls({ name, file }, entry, page, headings);
      return documentPage(title, page, controls, catalog.find(name)?.recipe || file ? undefined : description);
    }),
  };
}

/** As they are for a reader who came straight to them. */
export const pagesOfText = (catalog: Catalog, cache: PageCache, reading: Reading): Promise<Pages> =>
  cache(catalog.revision, `show ${reading.name}/${reading.file ?? ""}`, () => {
    const text = catalog.read(reading.name, reading.file);
    return { characters: text.length, drawn: draw(catalog, reading, text) };
  });

/** A reader who came by a list, a search or a later page gets other buttons, which remember the way back. */
export async function pageOfText(
  catalog: Catalog,
  cache: PageCache,
  reading: Reading,
  wanted?: number,
): Promise<Answer | undefined> {
  const { pages, headings } = await pagesOfText(catalog, cache, reading);
  const position = pageOf(pages, 1, wanted);
  const [page] = position.items;
  if (!page || !(reading.from || reading.left)) return page;
  const controls = readingControls(reading, entryOf(catalog, reading.name), position, headings);
  return { ...page.message, blocks: page.message.blocks.toSpliced(-1, 1, ...controls) };
}
