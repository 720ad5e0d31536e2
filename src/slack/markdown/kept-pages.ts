import type { KnownBlock } from "@slack/types";
import { LRUCache } from "lru-cache";
import { toPages } from "./pages.ts";

const KEPT_CHARACTERS = 4_000_000;

const kept = new LRUCache<string, Promise<KnownBlock[][]>>({
  maxSize: KEPT_CHARACTERS,
  sizeCalculation: (_, text) => text.length + 1,
  memoMethod: (text) => toPages(text),
});

/** The pages of a text that may be so long that it must not be drawn again for each turn of a page. */
export const keptPages = (markdown: string): Promise<KnownBlock[][]> => kept.memo(markdown);
