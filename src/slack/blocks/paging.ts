import type { Button, KnownBlock } from "@slack/types";
import { clip } from "../../recipe/words.ts";
import type { Intent } from "../intents.ts";
import type { Message } from "./blocks.ts";
import { actions, button, context, line, message, present, rich } from "./blocks.ts";
import { bold, italic } from "./text.ts";

export interface Page<T> {
  items: T[];
  /** Counts from 0. */
  index: number;
  count: number;
}

/** A page that no longer exists, since the list has shrunk, becomes the last one. */
export function pageOf<T>(all: readonly T[], size: number, wanted = 0): Page<T> {
  const count = Math.max(1, Math.ceil(all.length / size));
  const index = Math.min(wanted, count - 1);
  return { items: all.slice(index * size, (index + 1) * size), index, count };
}

type Position = Omit<Page<unknown>, "items">;

export const pageLabel = ({ index, count }: Position): string | false => count > 1 && `Page ${index + 1} of ${count}`;

export const pageButtons = ({ index, count }: Position, at: (page: number) => Intent): Button[] =>
  present(index > 0 && button("Previous", at(index - 1)), index + 1 < count && button("Next", at(index + 1)));

/** How many versions or revisions a page shows. */
export const HISTORY_A_PAGE = 6;

export const historyPosition = (total: number, index: number) => ({ index, count: Math.ceil(total / HISTORY_A_PAGE) });

/** One page of a long text, between a line that says what it is and the `controls` that lead on. */
export function documentPage(title: string, page: Page<KnownBlock[]>, controls: KnownBlock[], about?: string): Message {
  const description = page.index === 0 && about;
  return message(
    [title, pageLabel(page)].filter(Boolean).join(", "),
    rich(line(bold(clip(title, 300)), description && italic(`\n${clip(description, 1100)}`))),
    page.items.flat(),
    context(pageLabel(page)),
    controls,
  );
}

/** Such a page with Previous, Next and any further buttons. */
export const documentScreen = (
  title: string,
  page: Page<KnownBlock[]>,
  at: (page: number) => Intent,
  more: { description?: string; buttons?: Button[] } = {},
): Message => documentPage(title, page, present(actions(pageButtons(page, at), more.buttons)), more.description);
