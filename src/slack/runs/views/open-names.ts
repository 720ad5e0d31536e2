// The recipients and approvers that have no name yet: an input, an event or a model will give it.

import type { Piece } from "../../../recipe/expand.ts";
import { expand, isMaterial, laneItems, passedInputs, typedInputs, withInputs } from "../../../recipe/expand.ts";
import { FIXED_REFERENCES } from "../../../recipe/references.ts";
import type { Recipe, Step } from "../../../recipe/schema.ts";
import { allSteps, onFailOf } from "../../../recipe/steps.ts";
import { inputsLacking } from "../../../runs/prepare.ts";
import type { Setup } from "../../../store/run-records.ts";
import { whoIs } from "../../blocks/plain-words.ts";

type Inputs = [string, Piece[]][];

const SOME = "…";
const UNKNOWN = {
  facts: Object.fromEntries(Array.from(FIXED_REFERENCES.keys(), (path) => [path, SOME])),
  result: () => SOME,
  previous: () => SOME,
};

const TEXTS = {
  recipient: (step: Step) => [(step.kind === "notify" ? step.to : onFailOf(step)?.to) ?? ""],
  approver: (step: Step) => (step.kind === "approval" ? step.approvers : []),
};

const isOpen = (piece: Piece): boolean => isMaterial(piece) || Boolean(piece.from?.startsWith("inputs."));

function described({ origin, from = "" }: Piece, recipe: Recipe): string {
  if (origin === "result") return "up to 50 members or threads that Claude picks";
  return origin === "event" ? whoIs(`{{${from}}}`, recipe) : `what you enter as “${from.replace("inputs.", "")}”`;
}

export function openNames(setup: Setup, role: keyof typeof TEXTS): string[] {
  // Sub-recipes that call each other several times would multiply.
  const seen = new Set<string>();
  function piecesIn(recipe: Recipe, given: Inputs): Piece[] {
    const key = JSON.stringify([recipe.name, given]);
    if (seen.has(key)) return [];
    seen.add(key);
    const outer = withInputs(UNKNOWN, recipe.inputs ?? [], given);
    return allSteps(recipe).flatMap(({ step, lane }) => {
      const scope = { ...outer, item: lane && laneItems(lane.over, outer, [SOME]).flat().filter(isOpen) };
      if (step.kind !== "recipe") return TEXTS[role](step).flatMap((text) => expand(text, scope).filter(isOpen));
      const entry = setup.called.find(({ name }) => name === step.recipe);
      const passed: Inputs = passedInputs(step, scope).map(([name, value]) => [name, value.filter(isOpen)]);
      return entry && "recipe" in entry ? piecesIn(entry.recipe, passed) : [];
    });
  }
  const blank: Inputs = inputsLacking(setup).map((name) => [
    name,
    [{ text: SOME, origin: "input", from: `inputs.${name}` }],
  ]);
  return piecesIn(setup.recipe, [...typedInputs(setup.inputs), ...blank]).map((piece) =>
    described(piece, setup.recipe),
  );
}
