import * as z from "zod";
import type { CheckContext } from "../../../recipe/checks/context.ts";
import { checkRecipe } from "../../../recipe/checks/index.ts";
import { instantiatePattern, type Pattern } from "../../../recipe/patterns.ts";
import { recipeSchema } from "../../../recipe/schema.ts";
import { allSteps, toolsOf } from "../../../recipe/steps.ts";
import { type Answers, type Field, faultsOf, type Reading, readForm, type Values } from "../../blocks/form.ts";
import { asRecipeValues, nameFields, runFields } from "./recipe-fields.ts";

const LONG_TEXT = 60;

const shapeSchema = z.object({
  enum: z.array(z.unknown()).optional(),
  items: z.object({ type: z.unknown() }).optional(),
});
const headSchema = z.object(recipeSchema.shape).partial();

function parameterField({ ownParameters, example }: Pattern, name: string): Field {
  const { type, title = name, description, ...rest } = ownParameters.properties[name] ?? {};
  const shape = shapeSchema.safeParse(rest).data;
  const value = example[name];
  const field = { path: name, label: title, hint: description, value, required: ownParameters.required.includes(name) };
  if (shape?.enum || type === "boolean") return { ...field, kind: "choice", choices: shape?.enum ?? [true, false] };
  if (type === "integer" || type === "number") return { ...field, kind: "number" };
  if (type === "string") return { ...field, kind: String(value).length > LONG_TEXT ? "text" : "line" };
  if (shape?.items?.type !== "string") return { ...field, kind: "json" };
  return {
    ...field,
    kind: "lines",
    hint: description ? `${description.replace(/\.$/, "")}. One a line.` : "One a line",
  };
}

/** The pattern's parameters, filled with its example but in the person's own zone. */
export function patternFields(pattern: Pattern, timezone?: string): Field[] {
  const head = headSchema.parse(pattern.example);
  if (head.start?.kind === "schedule" && timezone) head.start.timezone = timezone;
  const own = Object.keys(pattern.ownParameters.properties).map((name) => parameterField(pattern, name));
  return [...nameFields(head), ...own, ...runFields(head, timezone)];
}

/** The parameters that the boxes give. Of what the example sets beside them, only what the steps need is kept. */
function parametersOf(pattern: Pattern, values: Values, context: CheckContext): unknown {
  const { start, inputs, missingTools } = headSchema.parse(pattern.example);
  const {
    "budget.costUsd": costUsd,
    "budget.minutes": minutes,
    ...boxes
  } = Object.fromEntries(asRecipeValues(values, start));
  const budget = costUsd === undefined && minutes === undefined ? undefined : { costUsd, minutes };
  // Through JSON, to drop what was left empty.
  const given = (more: object): unknown => JSON.parse(JSON.stringify({ ...boxes, budget, ...more }));

  const made = instantiatePattern(pattern, given({ inputs }));
  const { recipe, warnings } = checkRecipe(made.ok && made.value, context);
  const unused = warnings.filter(({ code }) => code === "INPUT_UNUSED").map(({ path }) => path);
  const tools = recipe ? allSteps(recipe).flatMap(({ step }) => toolsOf(step)) : [];
  const orNone = <Item>(items: Item[] = []) => (items.length > 0 ? items : undefined);
  return given({
    inputs: orNone(inputs?.filter(({ name }) => !unused.includes(`inputs.${name}`))),
    missingTools: orNone(missingTools?.filter((tool) => tools.includes(tool))),
  });
}

export function readPatternForm(pattern: Pattern, answers: Answers, context: CheckContext, timezone?: string): Reading {
  const fields = patternFields(pattern, timezone);
  const { values, errors } = readForm(fields, answers);
  if (Object.keys(errors).length > 0) return { errors };

  const errorsOf = (tried: Values) => {
    const made = instantiatePattern(pattern, parametersOf(pattern, tried, context));
    return made.ok ? checkRecipe(made.value, context).validationErrors : made.findings;
  };
  const parameters = parametersOf(pattern, values, context);
  return faultsOf(fields, values, errorsOf) ?? { request: { kind: "pattern", patternId: pattern.id, parameters } };
}
