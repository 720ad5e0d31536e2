import { LRUCache } from "lru-cache";
import type { Message } from "../blocks/blocks.ts";
import type { Heading } from "../markdown/pages.ts";
import { type Finished, finish } from "../requests/acknowledge.ts";

/** Of the texts that the pages were drawn from: about 1,400 playbooks of the usual length. */
const CACHED_CHARACTERS = 12_000_000;
/** Stands for the title and the buttons. */
const FRAME_CHARACTERS = 1000;

export interface Pages<Page = Finished> {
  pages: Page[];
  headings?: Heading[];
}

/** `characters` is the length of the text that the pages are drawn from. */
type Draw = () => { characters: number; drawn: Promise<Pages<Message>> };

/**
 * Draws pages once for each revision of the catalog. Everyone is given the same ones, so `key` must hold whatever else
 * they show.
 */
export type PageCache = (revision: number, key: string, draw: Draw) => Promise<Pages>;

/** A copy with no unset fields and no slices of the file's text, which is smaller to keep and quicker to send. */
const compact = (pages: Message[]): Message[] => JSON.parse(JSON.stringify(pages));

export function createPageCache(): PageCache {
  const cache = new LRUCache<string, { revision: number; pages: Promise<Pages> }>({ maxSize: CACHED_CHARACTERS });
  return (revision, key, draw) => {
    const known = cache.get(key);
    if (known?.revision === revision) return known.pages;
    const { characters, drawn } = draw();
    const pages = drawn.then(({ pages, headings }) => ({ pages: compact(pages).map(finish), headings }));
    cache.set(key, { revision, pages }, { size: characters + FRAME_CHARACTERS });
    return pages;
  };
}
