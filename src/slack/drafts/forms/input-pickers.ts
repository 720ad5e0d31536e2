import { referencesIn } from "../../../recipe/references.ts";
import type { Recipe } from "../../../recipe/schema.ts";
import { allSteps, onFailOf } from "../../../recipe/steps.ts";
import { type Program, recipesOf } from "../../../runs/pin.ts";
import type { Field } from "../../blocks/fields.ts";

type Picker = Pick<Field, "kind" | "many">;

function isOnly(text: string | undefined, path: string): boolean {
  const [first] = referencesIn(text ?? "");
  return first?.path === path && first.raw === text?.trim();
}

function usesOf(program: Program, recipe: Recipe, name: string, callers: Recipe[]): Picker[] {
  const path = `inputs.${name}`;
  const watched: Picker[] =
    recipe.start.kind === "event" && isOnly(recipe.start.channel, path) ? [{ kind: "channel" }] : [];
  const inSteps = allSteps(recipe).flatMap(({ step, lane }): Picker[] => {
    const isItem = (text?: string) =>
      Boolean(lane && "input" in lane.over && lane.over.input === name && isOnly(text, "item"));
    const isIt = (text?: string) => isOnly(text, path) || isItem(text);
    if (step.kind === "approval" && step.approvers.some(isIt)) return [{ kind: "person", many: true }];
    const to = step.kind === "notify" ? step.to : onFailOf(step)?.to;
    if (isIt(to)) return [{ kind: "recipient", many: true }];
    if (step.kind !== "recipe") return [];
    const called = recipesOf(program).find((one) => one.name === step.recipe && !callers.includes(one));
    return Object.entries(step.inputs ?? {}).flatMap(([inner, text]) =>
      called && isOnly(text, path) ? usesOf(program, called, inner, [...callers, called]) : [],
    );
  });
  return [...watched, ...inSteps];
}

/** The picker for an input that stands for a channel to watch, an approver or a recipient. The narrowest use decides. */
export function inputPicker(program: Program, name: string): Picker | undefined {
  const uses = usesOf(program, program.recipe, name, [program.recipe]);
  return uses.find(({ kind }) => kind !== "recipient") ?? uses[0];
}
