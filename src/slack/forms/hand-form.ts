import { isDeepStrictEqual } from "node:util";
import type { CheckContext } from "../../recipe/checks/context.ts";
import { checkRecipe } from "../../recipe/checks/index.ts";
import { applyEdits, type Edit } from "../../recipe/edits.ts";
import type { Recipe } from "../../recipe/schema.ts";
import { allSteps, mainText } from "../../recipe/steps.ts";
import type { Request } from "../../store/records.ts";
import { LIMITS } from "../limits.ts";
import { fitting } from "../views/blocks.ts";
import { type Answers, atFields, type Field, type FieldErrors, readForm, textOf } from "./fields.ts";
import { nameFields, runFields, settleValues } from "./recipe-fields.ts";

function stepFields(recipe: Recipe): Field[] {
  return allSteps(recipe).flatMap(({ step }): Field[] => {
    const main = mainText(step);
    if (!main) return [];
    const at = (field: string) => ({ path: `steps.${step.id}.${field}`, required: true });
    const text: Field = { ...at(main.field), label: `${step.title}: ${main.field}`, kind: "text", value: main.text };
    return step.kind === "notify"
      ? [{ ...at("to"), label: `${step.title}: to`, kind: "line", value: step.to }, text]
      : [text];
  });
}

/** The boxes that fit in a Slack form, and how many texts are too long or too many for it. */
export function handFields(recipe: Recipe, timezone?: string): { fields: Field[]; leftOut: number } {
  const all = [...nameFields(recipe), ...runFields(recipe, timezone), ...stepFields(recipe)];
  const usable = all.filter(
    (field, index) =>
      textOf(field).length <= LIMITS.inputText &&
      field.path.length < 200 &&
      all.findIndex(({ path }) => path === field.path) === index,
  );
  const [fields] = fitting(usable.slice(0, LIMITS.viewBlocks - 1), LIMITS.viewText, (field) => textOf(field).length);
  return { fields, leftOut: all.length - fields.length };
}

/** Only what was changed becomes an edit, so a colleague's change to anything else survives. */
export function readHandForm(
  recipe: Recipe,
  answers: Answers,
  context: CheckContext,
): { request: Request } | { errors: FieldErrors } {
  const { fields } = handFields(recipe);
  const { values, errors } = readForm(fields, answers);
  if (Object.keys(errors).length > 0) return { errors };

  settleValues(values, recipe.start);
  const before = new Map([...fields.map(({ path, value }) => [path, value] as const), ["start", recipe.start]]);
  const edits = [...values]
    .filter(([path, value]) => !isDeepStrictEqual(value, before.get(path)))
    .map(([path, value]): Edit => (value === undefined ? { op: "remove", path } : { op: "set", path, value }));

  const edited = applyEdits(recipe, edits);
  const known = checkRecipe(recipe, context).validationErrors;
  const findings = edited.ok ? checkRecipe(edited.value, context).validationErrors : [edited.finding];
  const fresh = findings.filter((finding) => !known.some((old) => isDeepStrictEqual(old, finding)));
  return fresh.length > 0 ? { errors: atFields(fresh, fields, () => fields[0]) } : { request: { kind: "edit", edits } };
}
