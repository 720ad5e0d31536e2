import type { CheckContext } from "../../../recipe/checks/context.ts";
import { newFindings } from "../../../recipe/checks/findings.ts";
import { checkRecipe } from "../../../recipe/checks/index.ts";
import { applyEdits, type Edit } from "../../../recipe/edits.ts";
import { same } from "../../../recipe/json.ts";
import { mergeField } from "../../../recipe/merge.ts";
import type { Recipe, Step } from "../../../recipe/schema.ts";
import { allSteps, mainText, onFailOf } from "../../../recipe/steps.ts";
import type { Revision } from "../../../store/records.ts";
import { fitting } from "../../blocks/blocks.ts";
import { type Answers, boxText, type Field, faultsOf, type Reading, readForm, type Values } from "../../blocks/form.ts";
import { LIMITS } from "../../limits.ts";
import { asRecipeValues, nameFields, runFields } from "./recipe-fields.ts";

function stepFields(step: Step): Field[] {
  const main = mainText(step);
  const onFail = onFailOf(step);
  const box = (field: string, label: string, kind: Field["kind"], value: string): Field[] => [
    { path: `steps.${step.id}.${field}`, label: `${step.title}: ${label}`, kind, value, required: true },
  ];
  return [
    ...(step.kind === "notify" ? box("to", "to", "line", step.to) : []),
    ...(main ? box(main.field, main.field, "text", main.text) : []),
    ...(onFail ? box("onFail.to", "who hears of a failure", "line", onFail.to) : []),
    ...(onFail ? box("onFail.message", "failure message", "text", onFail.message) : []),
  ];
}

function inputFields({ inputs = [] }: Recipe): Field[] {
  const hint = "What it is given each time it runs, one a line. Delete a line to remove that input.";
  const value = inputs.map(({ name }) => name);
  return value.length > 0 ? [{ path: "inputs", label: "Inputs", kind: "lines", value, hint }] : [];
}

/** The boxes that fit in a Slack form, and how many texts are too long or too many for it. */
export function handFields(recipe: Recipe, timezone?: string): { fields: Field[]; leftOut: number } {
  const steps = allSteps(recipe).flatMap(({ step }) => stepFields(step));
  const all = [...nameFields(recipe), ...runFields(recipe, timezone), ...inputFields(recipe), ...steps];
  const usable = all.filter(
    (field, index) =>
      boxText(field).length <= LIMITS.inputText &&
      field.path.length < 200 &&
      all.findIndex(({ path }) => path === field.path) === index,
  );
  const [fields] = fitting(usable.slice(0, LIMITS.viewBlocks - 2), LIMITS.viewText, (field) => boxText(field).length);
  return { fields, leftOut: all.length - fields.length };
}

/** When a recipient is replaced in every message, word of a failure goes to the new one too, unless that box says otherwise. */
function redirectFailures(fields: Field[], values: Values): void {
  const recipients = fields.filter(({ path }) => path.endsWith(".to"));
  const isFailure = ({ path }: Field) => path.endsWith(".onFail.to");
  for (const failure of recipients.filter((field) => isFailure(field) && values.get(field.path) === field.value)) {
    const twins = recipients.filter((field) => !isFailure(field) && field.value === failure.value);
    const [to, another] = new Set(twins.map(({ path }) => values.get(path)));
    if (to && !another) values.set(failure.path, to);
  }
}

const valuesOf = (fields: Field[]): Values => new Map(fields.map(({ path, value }) => [path, value]));

function editsOf(recipe: Recipe, fields: Field[], values: Values): Edit[] {
  const before = asRecipeValues(valuesOf(fields), recipe.start);
  const inputNamed = (name: string) =>
    recipe.inputs?.find((input) => input.name === name) ?? { name, description: name };
  return [...asRecipeValues(values, recipe.start)]
    .filter(([path, value]) => !same(value, before.get(path)))
    .map(([path, value]): Edit => {
      if (value === undefined) return { op: "remove", path };
      return { op: "set", path, value: path === "inputs" && Array.isArray(value) ? value.map(inputNamed) : value };
    });
}

/** The form was opened on `opened`, and others may have changed the draft since. */
export function readHandForm(
  opened: Recipe,
  head: Revision,
  answers: Answers,
  context: CheckContext,
  timezone?: string,
): Reading {
  const shown = handFields(opened, timezone).fields;
  const typed = readForm(shown, answers);
  if (Object.keys(typed.errors).length > 0) return { errors: typed.errors };
  redirectFailures(shown, typed.values);

  // Only the boxes that were changed count, so a colleague's change to any other stands.
  const { fields } = handFields(head.recipe, timezone);
  const values = valuesOf(fields);
  // A zone counts only with a schedule, and its box then holds a mere suggestion.
  const lostSchedule = opened.start.kind === "schedule" && head.recipe.start.kind !== "schedule";
  const boxAt = (path: string) =>
    lostSchedule && path === "start.timezone" ? undefined : fields.find((field) => field.path === path);
  const [clashes, gone]: [Field[], Field[]] = [[], []];
  for (const box of shown.filter(({ path, value }) => !same(value, typed.values.get(path)))) {
    const [ours, theirs] = [typed.values.get(box.path), boxAt(box.path)];
    if (!theirs) {
      gone.push({ ...box, value: ours });
      continue;
    }
    const merge = (winner: unknown, other: unknown) =>
      mergeField(box.path.split(".").at(-1) ?? "", box.value, winner, other);
    const [merged, otherwise] = [merge(ours, theirs.value), merge(theirs.value, ours)];
    values.set(box.path, merged);
    if (!same(merged, otherwise)) clashes.push({ ...theirs, value: otherwise });
  }
  if (clashes.length + gone.length > 0) {
    const filled = (field: Field) =>
      [values, typed.values]
        .map((from) => ({ ...field, value: from.get(field.path) }))
        .find((one) => boxText(one).length <= LIMITS.inputText) ?? field;
    return { again: { fields: fields.map(filled), clashes, gone } };
  }

  const known = checkRecipe(head.recipe, context).validationErrors;
  const freshErrors = (tried: Values) => {
    const edited = applyEdits(head.recipe, editsOf(head.recipe, fields, tried));
    const findings = edited.ok ? checkRecipe(edited.value, context).validationErrors : [edited.finding];
    return newFindings(findings, known);
  };
  const onForm = fields.filter(({ path }) => path in answers);
  const request = { kind: "edit", edits: editsOf(head.recipe, fields, values), revision: head.number } as const;
  return faultsOf(onForm, values, freshErrors) ?? { request };
}
