import * as z from "zod";
import type { CheckContext } from "../../recipe/checks/context.ts";
import { checkRecipe } from "../../recipe/checks/index.ts";
import { instantiatePattern, type Pattern } from "../../recipe/patterns.ts";
import { recipeSchema } from "../../recipe/schema.ts";
import type { Request } from "../../store/records.ts";
import { type Answers, atFields, type Field, type FieldErrors, readForm, textOf } from "./fields.ts";
import { nameFields, runFields, settleValues } from "./recipe-fields.ts";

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

export function readPatternForm(
  pattern: Pattern,
  answers: Answers,
  context: CheckContext,
): { request: Request } | { errors: FieldErrors } {
  const fields = patternFields(pattern);
  const { values, errors } = readForm(fields, answers);
  if (Object.keys(errors).length > 0) return { errors };

  const typed = fields.map((field) => ({ ...field, value: values.get(field.path) }));
  settleValues(values, headSchema.parse(pattern.example).start);
  const { "budget.costUsd": costUsd, "budget.minutes": minutes, ...rest } = Object.fromEntries(values);
  const budget = costUsd === undefined && minutes === undefined ? undefined : { costUsd, minutes };
  // Through JSON, to drop what was left empty.
  const parameters: unknown = JSON.parse(JSON.stringify({ ...pattern.example, ...rest, budget }));

  const made = instantiatePattern(pattern, parameters);
  const findings = made.ok ? checkRecipe(made.value, context).validationErrors : made.findings;
  if (findings.length === 0) return { request: { kind: "pattern", patternId: pattern.id, parameters } };
  // A fault in a step quotes the text that caused it, which leads back to its box.
  const quoted = (message: string) =>
    typed.findLast((field) =>
      textOf(field)
        .split("\n")
        .some((text) => text.length > 2 && message.includes(text)),
    );
  return { errors: atFields(findings, fields, ({ message }) => quoted(message) ?? fields[0]) };
}
