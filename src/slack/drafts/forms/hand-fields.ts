// The boxes of Edit by hand.

import { referencesIn } from "../../../recipe/references.ts";
import type { Recipe, Step } from "../../../recipe/schema.ts";
import { allSteps, mainText, onFailOf } from "../../../recipe/steps.ts";
import type { Team } from "../../../recipe/team.ts";
import { clip } from "../../../recipe/words.ts";
import { boxText, type Field } from "../../blocks/fields.ts";
import { inputsOf } from "../../blocks/inputs.ts";
import { whoIs } from "../../blocks/plain-words.ts";
import { LIMITS } from "../../limits.ts";
import { inputPicker } from "./input-pickers.ts";
import { type FormSetting, picker, runRecipients, toolPicker } from "./pickers.ts";
import { catalogFields, limitFields, repoFields, titleField } from "./recipe-fields.ts";
import { CONDITION_HINT, startFields } from "./start-fields.ts";

/** Kept free for the notes above the boxes. */
const [NOTE_BLOCKS, NOTE_BYTES] = [2, 50_000];

/** A text box has to show references as they are written. */
const legendOf = (text: string, recipe: Recipe): string =>
  [...new Set(referencesIn(text).map(({ raw }) => raw))]
    .slice(0, 4)
    .map((raw) => `${raw} stands for ${whoIs(raw, recipe)}.`)
    .join(" ");

function stepFields(step: Step, recipe: Recipe, team: Team): Field[] {
  const main = mainText(step);
  const onFail = onFailOf(step);
  const box = (field: string, label: string, kind: Field["kind"], value: unknown, more?: Partial<Field>): Field => ({
    path: `steps.${step.id}.${field}`,
    label: `${clip(step.title, 100)}: ${label}`,
    kind,
    value,
    required: true,
    ...more,
  });
  const [optional, many] = [{ required: false }, { many: true }];
  const over = step.kind === "each" ? step.over : {};
  const hasTools = step.kind === "agent" || step.kind === "gate";
  return [
    step.kind === "notify" && picker(box("to", "to", "recipient", step.to), recipe, runRecipients(recipe)),
    step.kind === "approval" && picker(box("approvers", "approvers", "person", step.approvers, many), recipe),
    "items" in over && box("over.items", "items", "lines", over.items, { hint: "One a line" }),
    "glob" in over && box("over.glob", "files", "line", over.glob, { hint: "Like docs/**/*.md" }),
    main && box(main.field, main.field, "text", main.text, { hint: legendOf(main.text, recipe) }),
    hasTools &&
      toolPicker(box("tools", "tools", "choice", step.tools, { ...optional, ...many }), team, recipe.missingTools),
    onFail && picker(box("onFail.to", "who hears of a failure", "recipient", onFail.to), recipe),
    onFail &&
      box("onFail.message", "failure message", "text", onFail.message, { hint: legendOf(onFail.message, recipe) }),
    box("when", "only if", "line", step.when, { ...optional, hint: CONDITION_HINT }),
  ].flatMap((field) => field || []);
}

function inputFields(recipe: Recipe): Field[] {
  const { inputs = [] } = recipe;
  const hint = "What it is given each time it runs, one a line. In a text, {{inputs.NAME}} stands for one.";
  const defaults = inputs.map(({ name, description, default: value }): Field => {
    const field = { path: `inputs.${name}.default`, label: `Default for ${name}`, value, hint: description };
    const kind = inputPicker({ recipe, called: [] }, name);
    // A default is one text, so several recipients in it stay a text.
    return kind && !/[\s,;]/.test(value ?? "")
      ? picker({ ...field, kind: kind.kind }, recipe)
      : { ...field, kind: "text" };
  });
  const value = inputs.length > 0 ? inputs.map(({ name }) => name) : undefined;
  return [...defaults, { path: "inputs", label: "Inputs", kind: "lines", value, hint }];
}

/** The boxes that fit in a Slack form, and how many that hold something are too long or too many for it. */
export function handFields(recipe: Recipe, { team, timezone }: FormSetting): { fields: Field[]; leftOut: number } {
  const start = startFields(recipe.start, timezone);
  const steps = allSteps(recipe).flatMap(({ step }) => stepFields(step, recipe, team));
  const rest = [...inputFields(recipe), ...repoFields(recipe), ...limitFields(recipe), ...catalogFields(recipe)];
  const all = [titleField(recipe), ...start, ...steps, ...rest];

  // Where room is short, the steps give way, and first their empty boxes, tools and conditions.
  const rankOf = (field: Field) => (!steps.includes(field) ? 0 : field.required ? 1 : boxText(field) ? 2 : 3);
  let [blocks, bytes] = [LIMITS.viewBlocks - NOTE_BLOCKS, LIMITS.viewBytes - NOTE_BYTES];
  const fitting = new Set<Field>();
  for (const field of all.toSorted((one, other) => rankOf(one) - rankOf(other))) {
    const drawn = inputsOf(field, "");
    const size = Buffer.byteLength(JSON.stringify(drawn));
    const isUsable = boxText(field).length <= LIMITS.inputText && field.path.length < 200;
    if (!isUsable || drawn.length > blocks || size > bytes || all.find(({ path }) => path === field.path) !== field)
      continue;
    fitting.add(field);
    [blocks, bytes] = [blocks - drawn.length, bytes - size];
  }
  const leftOut = all.filter((field) => !fitting.has(field) && boxText(field)).length;
  return { fields: all.filter((field) => fitting.has(field)), leftOut };
}
