import { Fault } from "../fault.ts";
import { splitAtReferences } from "./references.ts";
import type { StepOf } from "./schema.ts";

export interface Piece {
  text: string;
  /** Who wrote it. `input` is what a person typed at the start, and the run's own facts, such as its date. */
  origin: "recipe" | "input" | "event" | "result";
  /** The reference that brought it in. */
  from?: string;
}

/** What references stand for at one step. A sub-recipe and a lane each have their own. */
export interface Scope {
  /** By reference: `run.date`, `event.text`. */
  facts: Record<string, string | undefined>;
  inputs: ReadonlyMap<string, Piece[]>;
  /** Empty for a step that was skipped. */
  result(id: string): string;
  /** That step's last result in an earlier run, if there is one. */
  previous?(id: string): string | undefined;
  item?: Piece[];
}

type Declared = { name: string; default?: string };

/** Inputs can be made of inputs, so a short recipe could otherwise fill the memory. */
const MAX_PIECES = 20_000;

export const textOf = (pieces: Piece[]): string => pieces.map(({ text }) => text).join("");

/** Whether a model or an event wrote it, and not the people who wrote or started the recipe. */
export const isMaterial = ({ origin }: Piece): boolean => origin === "event" || origin === "result";

/** What `{{run.…}}` stands for. `previous` is the start of the last run that was `done`. */
export function runFacts(run: { startedAt: Date; timezone: string; user?: string; previous?: Date }): Scope["facts"] {
  const [date, time] = run.startedAt.toLocaleString("sv-SE", { timeZone: run.timezone }).split(" ");
  const previous = run.previous?.toISOString().replace(/\.\d+/, "") ?? "never";
  return { "run.date": date, "run.time": time?.slice(0, 5), "run.previous": previous, "run.user": run.user };
}

function lookUp(from: string, scope: Scope): Piece[] {
  const [root, name = ""] = from.split(".");
  if (root === "item") return scope.item ?? [];
  if (root === "inputs") return scope.inputs.get(name) ?? [];
  if (root === "steps") return [{ text: scope.result(name), origin: "result", from }];
  if (root === "previous") return [{ text: scope.previous?.(name) ?? "", origin: "result", from }];
  return [{ text: scope.facts[from] ?? "", origin: root === "event" ? "event" : "input", from }];
}

/** Fills in a text of the recipe, in one pass: a `{{…}}` in a result, an event or a typed input is text. */
export function expand(text: string, scope: Scope): Piece[] {
  const pieces: Piece[] = [];
  for (const part of splitAtReferences(text)) {
    if (typeof part === "string") pieces.push({ text: part, origin: "recipe" });
    else if (pieces.push(...lookUp(part.path, scope)) > MAX_PIECES)
      throw new Fault(
        "TOO_MANY_STEPS",
        `${part.raw} is repeated too often. Use fewer references in inputs and defaults.`,
      );
  }
  return pieces;
}

/** One that was left empty takes its default. */
export const typedInputs = (values: Record<string, string>): [string, Piece[]][] =>
  Object.entries(values).flatMap(([name, text]) => (text ? [[name, [{ text, origin: "input" }]]] : []));

/** What a step hands to its sub-recipe. */
export const passedInputs = (step: StepOf<"recipe">, caller: Scope): [string, Piece[]][] =>
  Object.entries(step.inputs ?? {}).map(([name, text]) => [name, expand(text, caller)]);

/** The scope of a recipe's steps: the inputs that it was given, and defaults for the rest. */
export function withInputs(base: Omit<Scope, "inputs">, declared: Declared[], given: [string, Piece[]][]): Scope {
  const inputs = new Map(given);
  const scope = { ...base, inputs };
  function fill(name: string): void {
    if (inputs.has(name)) return;
    const text = declared.find((input) => input.name === name)?.default ?? "";
    // Set first, so that defaults which lead back to each other end.
    inputs.set(name, []);
    for (const part of splitAtReferences(text)) if (typeof part !== "string" && part.root === "inputs") fill(part.name);
    inputs.set(name, expand(text, scope));
  }
  for (const { name } of declared) fill(name);
  return scope;
}

/** Like `String.split`, with each part trimmed and the blank ones left out. */
function splitPieces(pieces: Piece[], separator: string | RegExp): Piece[][] {
  const parts: Piece[][] = [[]];
  for (const piece of pieces) {
    const [first = "", ...more] = piece.text.split(separator);
    parts.at(-1)?.push({ ...piece, text: first });
    for (const text of more) parts.push([{ ...piece, text }]);
  }
  const isFilled = ({ text }: Piece) => text.trim() !== "";
  return parts
    .filter((part) => part.some(isFilled))
    .map((part) => part.slice(part.findIndex(isFilled), part.findLastIndex(isFilled) + 1))
    .map((part) => part.map((one, at) => (at === 0 ? { ...one, text: one.text.trimStart() } : one)))
    .map((part) => part.map((one, at) => (at === part.length - 1 ? { ...one, text: one.text.trimEnd() } : one)));
}

/** The item of each lane. `found` is what only an executor knows: the step's list, or the files that match the glob. */
export function laneItems(over: StepOf<"each">["over"], scope: Scope, found: string[] = []): Piece[][] {
  if ("items" in over) return over.items.map((item) => expand(item, scope));
  if (!("input" in over)) return found.map((text) => [{ text, origin: "result", from: "item" }]);
  const value = scope.inputs.get(over.input) ?? [];
  return splitPieces(value, textOf(value).trim().includes("\n") ? "\n" : ",");
}
