import { referencesIn } from "../../recipe/references.ts";
import type { Recipe, Start } from "../../recipe/schema.ts";
import type { Notice } from "./plan.ts";
import type { Refuse } from "./refusals.ts";

/** The references, such as `inputs.owner` and `item`, that a model or GitHub would fill. */
export type Foreign = ReadonlySet<string>;

/** The first reference in a text that people did not write the value of. */
export const foreignIn = (text: string, foreign: Foreign): string | undefined =>
  referencesIn(text).find(({ root, path }) => ["steps", "previous", "event"].includes(root) || foreign.has(path))?.path;

export const foreignInputs = (inputs: [name: string, text: string][], foreign: Foreign): Foreign =>
  new Set(inputs.filter(([, text]) => foreignIn(text, foreign)).map(([name]) => `inputs.${name}`));

/** A default may stand on the run or its event. One that stands on another input could go round in a circle. */
export function defaultsOf({ inputs = [] }: Recipe, refuse: Refuse): [name: string, text: string][] {
  return inputs.map(({ name, default: text = "" }) => {
    const message = `GitHub Actions cannot make the default of \`${name}\` from another input.`;
    if (referencesIn(text).some(({ root }) => root === "inputs"))
      refuse("INPUT", `inputs.${name}`, message, "Write the default out.");
    return [name, text];
  });
}

export function checkMessage(path: string, { to, message }: Notice, foreign: Foreign, refuse: Refuse): void {
  for (const [field, text] of Object.entries({ to, message: message.match(/<[@!][^<>|]*/g)?.join(" ") ?? "" })) {
    const chosen = foreignIn(text, foreign);
    const why = `\`{{${chosen}}}\` would let a model or a GitHub event choose whom to message or mention.`;
    if (chosen) refuse("RECIPIENT", `${path}.${field}`, why, "Name a person or a channel, or use an input.");
  }
}

export function checkReference(path: string, name: string, start: Start, refuse: Refuse): void {
  const no = (message: string, fix: string) => refuse("REFERENCE", path, message, fix);
  if (name === "run.user" && start.kind !== "manual")
    no("`{{run.user}}` is nobody when GitHub starts the run by itself.", "Name a person or a channel.");
  if (name === "run.previous" && start.kind === "event") {
    const fix = "Use a fixed period, such as the last 7 days.";
    no("GitHub cannot tell `{{run.previous}}` for a recipe that starts on an event.", fix);
  }
  if (name.startsWith("previous."))
    no(`GitHub Actions keeps no results for \`{{${name}}}\`.`, "Ask for what is new since `{{run.previous}}`.");
  if (name.startsWith("event.") && start.kind !== "event")
    no("A step uses `{{event.…}}`, and no event starts this recipe.", "Start on a GitHub event, or use an input.");
}
