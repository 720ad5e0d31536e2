import type { Button } from "@slack/types";
import type { Intent } from "../intents.ts";
import { button, present } from "./blocks.ts";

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
