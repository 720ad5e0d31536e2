import { isObject, own } from "./json.ts";

/** Keys and indexes from the top of a recipe down to one value. */
export type Trail = readonly PropertyKey[];

const ADDRESSABLE = /^[A-Za-z][\w-]{0,63}$/;

const listAt = (holder: unknown, key: string): unknown[] => {
  const list = own(holder, key);
  return Array.isArray(list) ? list : [];
};

export interface Slot {
  name: unknown;
  list: unknown[];
  index: number;
  trail: Trail;
}

const slotsOf = (holder: unknown, key: string, by: string, above: Trail = []): Slot[] =>
  listAt(holder, key).map((item, index, list) => ({ name: own(item, by), list, index, trail: [...above, key, index] }));

/** Where each step sits, lanes included, in a value that need not be a valid recipe. */
export const stepSlots = (recipe: unknown): Slot[] =>
  slotsOf(recipe, "steps", "id").flatMap((slot) => [
    slot,
    ...slotsOf(slot.list[slot.index], "steps", "id", slot.trail),
  ]);

export const inputSlots = (recipe: unknown): Slot[] => slotsOf(recipe, "inputs", "name");

/** Writes trails as the paths that edits take: by id or name, and by index where that is faulty or repeated. */
export function pathsIn(recipe: unknown): (trail: Trail) => string {
  const short = new Map<string, string>();
  for (const slots of [stepSlots(recipe), inputSlots(recipe)]) {
    const counts = new Map<unknown, number>();
    for (const { name } of slots) counts.set(name, (counts.get(name) ?? 0) + 1);
    for (const { name, trail } of slots) {
      const usable = typeof name === "string" && ADDRESSABLE.test(name) && counts.get(name) === 1;
      short.set(trail.join("."), usable ? `${String(trail[0])}.${name}` : trail.join("."));
    }
  }
  return (trail) => {
    const parts = trail.map(String);
    for (const depth of [4, 2]) {
      const head = parts.length >= depth && short.get(parts.slice(0, depth).join("."));
      if (head) return [head, ...parts.slice(depth)].join(".");
    }
    return parts.join(".");
  };
}

/** No recipe is this deep; whatever is has an unknown key above it, which is reported. */
const MAX_DEPTH = 10;

/** Every string in a value. */
export function textsIn(value: unknown, trail: Trail = []): { trail: Trail; text: string }[] {
  if (typeof value === "string") return [{ trail, text: value }];
  if (trail.length >= MAX_DEPTH) return [];
  if (Array.isArray(value)) return value.flatMap((item, index) => textsIn(item, [...trail, index]));
  return isObject(value) ? Object.entries(value).flatMap(([key, item]) => textsIn(item, [...trail, key])) : [];
}
