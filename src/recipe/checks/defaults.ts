import { referencesIn } from "../references.ts";
import { MAX_INPUTS, type Recipe } from "../schema.ts";
import { quoted } from "../words.ts";
import type { Subject } from "./subject.ts";

/** The references in each input's default, by the input's own reference: `inputs.since`. */
type Defaults = Map<string, string[]>;

export const pathsOf = (text: string): string[] => referencesIn(text).map(({ path }) => path);

/** Inputs past the limit are an error already, and would only cost time here. */
export const referencesByInput = ({ inputs = [] }: Recipe): Defaults =>
  new Map(inputs.slice(0, MAX_INPUTS).map((input) => [`inputs.${input.name}`, pathsOf(input.default ?? "")]));

/** These references, and all that their defaults lead to. */
export function withDefaults(paths: string[], defaults: Defaults): Set<string> {
  const reached = new Set(paths);
  for (const path of reached) for (const next of defaults.get(path) ?? []) reached.add(next);
  return reached;
}

export function checkDefaults({ recipe, report }: Subject): void {
  const defaults = referencesByInput(recipe);
  for (const [index, { name }] of (recipe.inputs ?? []).slice(0, MAX_INPUTS).entries()) {
    const path = `inputs.${name}`;
    if (!withDefaults(defaults.get(path) ?? [], defaults).has(path)) continue;
    const message = `The default of ${quoted(name)} leads back to ${quoted(name)}, so it can never be worked out.`;
    report("INPUT_CYCLE", ["inputs", index, "default"], message, "Write the value out, or remove the default.");
  }
}
