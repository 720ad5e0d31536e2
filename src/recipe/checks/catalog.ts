import { own } from "../json.ts";
import { isName } from "../name.ts";
import { calledBy } from "../steps.ts";
import { choices, listed, quoted } from "../words.ts";
import type { CatalogView } from "./context.ts";
import type { Subject } from "./subject.ts";

/** The shortest chain from `first` that runs the draft or comes back to itself. The draft's saved version is never read. */
function cycleFrom(first: string, draft: string, catalog: CatalogView): string[] | undefined {
  const chains = new Map([[first, [first]]]);
  for (const [name, chain] of chains) {
    if (name === draft) return [draft, ...chain];
    for (const next of calledBy(catalog.find(name)?.recipe)) {
      if (chain.includes(next)) return [...chain, next];
      if (!chains.has(next)) chains.set(next, [...chain, next]);
    }
  }
  return undefined;
}

export function checkSubRecipes({ recipe, steps, catalog, report }: Subject): void {
  for (const { step, trail } of steps) {
    if (step.kind !== "recipe" || !isName(step.recipe)) continue;
    const name = quoted(step.recipe);
    const cycle = cycleFrom(step.recipe, recipe.name, catalog);
    if (cycle) {
      report(
        "SUBRECIPE_CYCLE",
        [...trail, "recipe"],
        `This would never end: ${cycle.map(quoted).join(" runs ")}.`,
        "Remove one of these calls.",
      );
      continue;
    }
    const entry = catalog.find(step.recipe);
    if (!entry) {
      const broken = catalog.whyBroken?.(step.recipe);
      const fix = `${broken ? "Have that playbook mended" : "Use the exact name of a catalog entry"}, or write its work as steps here.`;
      report("SUBRECIPE_NOT_FOUND", [...trail, "recipe"], broken ?? `The catalog has no recipe ${name}.`, fix);
    }
    // A playbook from a folder declares no inputs, so it may be given any.
    if (!entry?.recipe) continue;
    const declared = entry.recipe.inputs ?? [];
    const lacking = declared.filter(
      (input) => input.default === undefined && own(step.inputs, input.name) === undefined,
    );
    if (lacking.length > 0) {
      const message = `${name} needs ${listed(lacking.map((input) => quoted(input.name)))}.`;
      report("SUBRECIPE_INPUT_MISSING", [...trail, "inputs"], message, "Give each a value in this step's inputs.");
    }
    const names = declared.map((input) => input.name);
    for (const key of Object.keys(step.inputs ?? {}).filter((one) => !names.includes(one))) {
      const fix = names.length > 0 ? `Use ${choices(names)}, or remove it.` : "Remove it.";
      report("SUBRECIPE_INPUT_UNKNOWN", [...trail, "inputs", key], `${name} has no input ${quoted(key)}.`, fix);
    }
  }
}

export function checkTriggers({ recipe, catalog, report }: Pick<Subject, "recipe" | "catalog" | "report">): void {
  for (const [index, phrase] of recipe.triggers.entries()) {
    const other = catalog.withTrigger(phrase).find((name) => name !== recipe.name);
    if (other === undefined) continue;
    report(
      "TRIGGER_TAKEN",
      ["triggers", index],
      `The phrase ${quoted(phrase)} already finds ${quoted(other)}.`,
      "Choose a phrase that tells the two apart.",
    );
  }
}
