import { referencesIn } from "../../recipe/references.ts";
import type { Recipe, Start } from "../../recipe/schema.ts";
import type { Message } from "./plan.ts";
import type { Refuse } from "./refusals.ts";

/** The inputs, and the lane's item, whose values come from a model or from GitHub: `inputs.owner`, `item`. */
export type Foreign = ReadonlySet<string>;

/** The first reference in a text that people did not write the value of. */
export const foreignIn = (text: string, foreign: Foreign): string | undefined =>
  referencesIn(text).find(({ root, path }) => root === "steps" || root === "event" || foreign.has(path))?.path;

export const foreignInputs = (inputs: [name: string, text: string][], foreign: Foreign): Foreign =>
  new Set(inputs.filter(([, text]) => foreignIn(text, foreign)).map(([name]) => `inputs.${name}`));

/** A default may stand on the run or its event. One that stands on another input could go round in a circle. */
export function defaultsOf({ inputs = [] }: Recipe, refuse: Refuse): [name: string, text: string][] {
  return inputs.map(({ name, default: text = "" }) => {
    const chained = referencesIn(text).some(({ root }) => root === "inputs");
    if (chained) refuse(`inputs.${name}`, (no) => no.chainedInput(name));
    return [name, text];
  });
}

export function checkMessage(path: string, { to, message }: Message, foreign: Foreign, refuse: Refuse): void {
  const recipient = foreignIn(to, foreign);
  if (recipient) refuse(`${path}.to`, (no) => no.recipient(recipient));
  const mention = foreignIn(message.match(/<[@!][^<>|]*/g)?.join(" ") ?? "", foreign);
  if (mention) refuse(`${path}.message`, (no) => no.recipient(mention));
}

export function checkReference(path: string, name: string, start: Start, refuse: Refuse): void {
  if (name === "run.user" && start.kind !== "manual") refuse(path, (no) => no.runUser());
  if (name === "run.previous" && start.kind === "event") refuse(path, (no) => no.runPrevious());
  if (name.startsWith("event.") && start.kind !== "event") refuse(path, (no) => no.noEvent());
}
