import * as z from "zod";
import type { CheckContext } from "../../../recipe/checks/context.ts";
import { checkRecipe } from "../../../recipe/checks/index.ts";
import { same } from "../../../recipe/json.ts";
import { isName, toName } from "../../../recipe/name.ts";
import { instantiatePattern, type Pattern } from "../../../recipe/patterns.ts";
import { type Recipe, recipeSchema } from "../../../recipe/schema.ts";
import { allSteps, toolsOf } from "../../../recipe/steps.ts";
import type { Team } from "../../../recipe/team.ts";
import { clip } from "../../../recipe/words.ts";
import { toolNamesOf } from "../../../runs/pin.ts";
import { faultsOf, readForm } from "../../blocks/answers.ts";
import type { Field, Values } from "../../blocks/fields.ts";
import type { Answers, Reading } from "../../blocks/form.ts";
import { type FormSetting, picker, runRecipients, toolPicker } from "./pickers.ts";
import { asRecipeValues, catalogFields, limitFields, repoFields, titleField, withoutEmpty } from "./recipe-fields.ts";
import { startFields } from "./start-fields.ts";

const LONG_TEXT = 60;

const headSchema = z.object(recipeSchema.shape).pick({ start: true, inputs: true, missingTools: true });
const format = z.enum(["recipient", "channel", "person", "tool"]).optional().catch(undefined);
const shapeSchema = z.object({
  enum: z.array(z.unknown()).optional(),
  format,
  items: z.object({ type: z.unknown(), format }).optional(),
});

/** A pattern is loaded only if its example makes a recipe. */
function exampleOf(pattern: Pattern): Recipe {
  const made = instantiatePattern(pattern, pattern.example);
  return recipeSchema.parse(made.ok && made.value);
}

const choiceOf = (value: unknown) => ({
  value,
  label: value === true ? "Yes" : value === false ? "No" : String(value),
});

function parameterField({ ownParameters, example }: Pattern, name: string, recipe: Recipe, team: Team): Field {
  const { type, title = name, description, ...rest } = ownParameters.properties[name] ?? {};
  const shape = shapeSchema.safeParse(rest).data;
  const value = example[name];
  const field = { path: name, label: title, hint: description, value, required: ownParameters.required.includes(name) };
  if (shape?.enum || type === "boolean")
    return { ...field, kind: "choice", choices: (shape?.enum ?? [true, false]).map(choiceOf) };
  const many = type === "array";
  const kind = many ? shape?.items?.format : shape?.format;
  if (kind === "tool") return toolPicker({ ...field, many }, team, recipe.missingTools);
  if (kind) {
    const offersOthers = kind === "recipient" && value !== undefined;
    return picker({ ...field, kind, many }, recipe, offersOthers ? runRecipients(recipe) : []);
  }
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
export function patternFields(pattern: Pattern, { team, timezone }: FormSetting): Field[] {
  const recipe = exampleOf(pattern);
  const start = recipe.start.kind === "schedule" && timezone ? { ...recipe.start, timezone } : recipe.start;
  const own = Object.keys(pattern.ownParameters.properties).map((name) => parameterField(pattern, name, recipe, team));
  const mayUseGitHub =
    own.some(({ choices }) => choices?.some(({ value }) => value === "github.read")) ||
    toolNamesOf({ recipe, called: [] }).some((name) => /^(?:github|files)\./.test(name));
  return [
    titleField(recipe),
    ...own,
    ...(mayUseGitHub || recipe.repos ? repoFields(recipe) : []),
    ...startFields(start, timezone),
    ...limitFields(recipe),
    ...catalogFields(recipe).map((field) =>
      field.path === "name" ? { ...field, hint: `${field.hint}. Left as it is, it follows the title.` } : field,
    ),
  ];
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
  const given = (more: object) => withoutEmpty({ ...boxes, budget, ...more });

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

/** The example's name and triggers can serve only once, so those that were left alone follow a new title. */
function followTitle({ example }: Pattern, values: Values): void {
  const title = String(values.get("title"));
  const name = toName(title);
  if (title === example.title || !isName(name)) return;
  if (values.get("name") === example.name) values.set("name", name);
  if (same(values.get("triggers"), example.triggers)) values.set("triggers", [clip(title.toLowerCase(), 100)]);
}

export function readPatternForm(pattern: Pattern, answers: Answers, context: CheckContext, timezone?: string): Reading {
  const fields = patternFields(pattern, { team: context.team, timezone });
  const { values, errors } = readForm(fields, answers);
  if (Object.keys(errors).length > 0) return { errors };
  followTitle(pattern, values);

  const errorsOf = (tried: Values) => {
    const made = instantiatePattern(pattern, parametersOf(pattern, tried, context));
    return made.ok ? checkRecipe(made.value, context).validationErrors : made.findings;
  };
  const parameters = parametersOf(pattern, values, context);
  const onForm = fields.filter(({ path }) => path in answers);
  return faultsOf(onForm, values, errorsOf) ?? { request: { kind: "pattern", patternId: pattern.id, parameters } };
}
