import type { CheckContext } from "../../../recipe/checks/context.ts";
import { newFindings } from "../../../recipe/checks/findings.ts";
import { checkRecipe } from "../../../recipe/checks/index.ts";
import { applyEdits, type Edit } from "../../../recipe/edits.ts";
import { same } from "../../../recipe/json.ts";
import { mergeField } from "../../../recipe/merge.ts";
import type { Recipe } from "../../../recipe/schema.ts";
import { allSteps, toolsOf } from "../../../recipe/steps.ts";
import type { Revision } from "../../../store/records.ts";
import { faultsOf, readForm } from "../../blocks/answers.ts";
import { asList, boxText, type Field, isPicker, isShown, type Values, valuesOf } from "../../blocks/fields.ts";
import type { Answers, Reading } from "../../blocks/form.ts";
import { LIMITS } from "../../limits.ts";
import { handFields } from "./hand-fields.ts";
import { picker } from "./pickers.ts";
import { asRecipeValues, withoutEmpty } from "./recipe-fields.ts";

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

/** An approver must be asked about the message that will be sent, so an untouched question that quotes it follows it. */
function requoteMessages(fields: Field[], values: Values): void {
  const questions = fields.filter(({ path, value }) => path.endsWith(".question") && values.get(path) === value);
  for (const { path, value: old } of fields.filter((field) => /^steps\.[^.]+\.message$/.test(field.path))) {
    const text = values.get(path);
    for (const question of questions) {
      const asked = String(values.get(question.path));
      if (text && asked.endsWith(`\n${old}`)) values.set(question.path, asked.slice(0, -String(old).length) + text);
    }
  }
}

/** A tool that the team lacks is warned of for as long as it is listed, so it goes with its last use. */
function dropUnusedTools(recipe: Recipe, values: Values): Edit[] {
  const steps = allSteps(recipe).map(({ step }) => step);
  const before = steps.flatMap(toolsOf);
  const after = steps.flatMap((step) => {
    const path = `steps.${step.id}.tools`;
    return values.has(path) ? asList(values.get(path)) : toolsOf(step);
  });
  const { missingTools = [] } = recipe;
  const left = missingTools.filter((name) => after.includes(name) || !before.includes(name));
  return same(left, missingTools) ? [] : [{ op: "set", path: "missingTools", value: left.length > 0 ? left : null }];
}

function editsOf(recipe: Recipe, fields: Field[], values: Values): Edit[] {
  const before = asRecipeValues(valuesOf(fields), recipe.start);
  const inputNamed = (name: unknown) => {
    const input = recipe.inputs?.find((one) => one.name === name) ?? { name, description: name };
    const path = `inputs.${name}.default`;
    return values.has(path) ? withoutEmpty({ ...input, default: values.get(path) }) : input;
  };
  const changed = [...asRecipeValues(values, recipe.start)].filter(([path, value]) => !same(value, before.get(path)));
  // The whole list carries the defaults of those that stay.
  const setsInputs = changed.some(([path]) => path === "inputs");
  const edits = changed
    .filter(([path]) => !(setsInputs && path.startsWith("inputs.")))
    .map(([path, value]): Edit => {
      if (value === undefined) return { op: "remove", path };
      return { op: "set", path, value: path === "inputs" ? asList(value).map(inputNamed) : value };
    });
  return [...edits, ...dropUnusedTools(recipe, values)];
}

/** The form was opened on `opened`, and others may have changed the draft since. */
export function readHandForm(
  opened: Recipe,
  head: Revision,
  answers: Answers,
  context: CheckContext,
  timezone?: string,
): Reading {
  const setting = { team: context.team, timezone };
  const shown = handFields(opened, setting).fields;
  const typed = readForm(shown, answers);
  if (Object.keys(typed.errors).length > 0) return { errors: typed.errors };
  redirectFailures(shown, typed.values);
  requoteMessages(shown, typed.values);

  // Only the boxes that were changed count, so a colleague's change to any other stands.
  const { fields } = handFields(head.recipe, setting);
  const values = valuesOf(fields);
  const [clashes, gone]: [Field[], Field[]] = [[], []];
  for (const box of shown.filter(({ path, value }) => !same(value, typed.values.get(path)))) {
    const [ours, theirs] = [typed.values.get(box.path), fields.find(({ path }) => path === box.path)];
    // What a box depends on comes before it, and so is merged already.
    if (!theirs || !isShown(theirs, fields, values)) {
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
    const offering = (field: Field) =>
      isPicker(field)
        ? picker(
            field,
            head.recipe,
            field.choices?.map(({ value }) => String(value)),
          )
        : field;
    return { again: { fields: fields.map(filled).map(offering), clashes, gone } };
  }

  if ("start.days" in answers && same(values.get("start.days"), [])) {
    return { errors: { "start.days": "Someone has just taken out the other days. Choose at least one more." } };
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
