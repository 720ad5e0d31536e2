import jsone from "json-e";
import * as z from "zod";
import { Fault, messageOf } from "../fault.ts";
import type { Finding } from "./checks/context.ts";
import { explainIssue } from "./checks/shape.ts";
import { isObject, type JsonObject } from "./json.ts";
import { isName } from "./name.ts";
import { recipeSchema } from "./schema.ts";
import { excessOf } from "./size.ts";
import { capitalised } from "./words.ts";

/** A recipe's own fields, which every pattern takes as parameters. */
const commonSchema = recipeSchema.omit({ $schema: true, steps: true });
const common = z.toJSONSchema(commonSchema);
const isCommon = (name: string) => Object.hasOwn(commonSchema.shape, name);

const fields = z.record(z.string(), z.unknown());

const parameterSchema = z.looseObject({
  type: z.enum(["string", "integer", "number", "boolean", "array", "object"]).optional(),
  title: z.string().optional(),
  description: z.string().optional(),
});

const parametersSchema = z.strictObject({
  $schema: z.string().optional(),
  title: z.string().optional(),
  description: z.string().optional(),
  type: z.literal("object"),
  properties: z.record(z.string(), parameterSchema).default({}),
  required: z.array(z.string()).default([]),
  /** Parameters of which exactly one must be given. */
  oneOf: z.array(z.strictObject({ required: z.tuple([z.string()]) })).optional(),
  additionalProperties: z.literal(false).default(false),
});

const fileSchema = z.strictObject({
  title: z.string().trim().min(1).max(150).optional(),
  description: z.string().trim().min(1),
  parameters: parametersSchema,
  example: fields,
  recipe: fields,
});

export interface Pattern {
  id: string;
  /** What people see in place of the id. */
  title: string;
  /** When to choose it. */
  description: string;
  /** JSON Schema for all that it takes, the common parameters included. */
  parameters: z.infer<typeof parametersSchema>;
  /** The same without the common parameters. */
  ownParameters: z.infer<typeof parametersSchema>;
  example: JsonObject;
  /** JSON-e. */
  template: JsonObject;
}

type Instantiated = { ok: true; value: unknown } | { ok: false; findings: Finding[] };

/** Reads the data of a pattern file, and proves it by making a recipe from its example. */
export function parsePattern(id: string, data: unknown): Pattern {
  const fault = (message: string) => new Fault("PATTERN_INVALID", `The pattern \`${id}\` cannot be used. ${message}`);
  const describe = (error: z.ZodError) =>
    error.issues.map((issue) => [issue.path.join("."), issue.message].filter(Boolean).join(": ")).join("; ");

  if (!isName(id)) throw fault("Give its file a kebab-case name, like audit-pipeline.yml.");
  const { data: file, error } = fileSchema.safeParse(data);
  if (!file) throw fault(`Correct its fields: ${describe(error)}.`);

  const own = file.parameters;
  for (const name of Object.keys(own.properties)) {
    if (isCommon(name)) throw fault(`Every pattern already has the parameter \`${name}\`: remove or rename it.`);
    if (!/^[A-Za-z]\w*$/.test(name)) throw fault(`Rename the parameter \`${name}\` with letters, digits and _ only.`);
  }
  const undeclared = [...own.required, ...alternatives(own)].find((name) => !Object.hasOwn(own.properties, name));
  if (undeclared) throw fault(`It requires \`${undeclared}\`: add that under parameters.properties.`);

  const words = id.replaceAll("-", " ");
  const title = file.title ?? capitalised(words);
  const pattern: Pattern = {
    id,
    title,
    description: file.description,
    parameters: parametersSchema.parse({
      ...own,
      properties: { ...common.properties, ...own.properties },
      required: [...(common.required ?? []), ...own.required],
    }),
    ownParameters: own,
    example: {
      name: id,
      title,
      description: file.description,
      triggers: [words],
      start: { kind: "manual" },
      ...file.example,
    },
    template: file.recipe,
  };

  const made = instantiatePattern(pattern, pattern.example);
  if (!made.ok) throw fault(`Its example fails. ${made.findings.map((finding) => finding.message).join(" ")}`);
  const shaped = recipeSchema.safeParse(made.value);
  if (!shaped.success) throw fault(`Its example does not make a recipe: ${describe(shaped.error)}.`);
  return pattern;
}

export const alternatives = (schema: Pattern["parameters"]) => schema.oneOf?.map((choice) => choice.required[0]) ?? [];

const failure = (path: string, message: string, fix: string): Finding => ({
  code: "PATTERN_INSTANTIATION_FAILED",
  path,
  message,
  fix,
});

/** Of one kind: more would only flood a form or a repair prompt. */
const MAX_FINDINGS = 20;

function parameterFindings(pattern: Pattern, given: JsonObject, issues: z.core.$ZodIssue[]): Finding[] {
  const names = Object.keys(pattern.parameters.properties);
  const findings = issues.slice(0, MAX_FINDINGS).map((issue) => {
    const where = issue.path.join(".");
    return given[String(issue.path[0])] === undefined
      ? failure(where, `\`${where}\` is required.`, "Give it a value.")
      : failure(where, ...explainIssue(issue, given));
  });
  for (const name of Object.keys(given)
    .filter((key) => !names.includes(key))
    .slice(0, MAX_FINDINGS)) {
    findings.push(failure(name, `\`${pattern.id}\` has no parameter \`${name}\`.`, `Use only ${names.join(", ")}.`));
  }
  const choices = alternatives(pattern.parameters);
  if (choices[0] && choices.filter((name) => given[name] !== undefined).length !== 1) {
    const list = choices.map((name) => `\`${name}\``).join(" and ");
    findings.push(failure(choices[0], `Exactly one of ${list} is needed.`, "Give one, and leave out the rest."));
  }
  return findings;
}

/** Fills in a pattern. The value still has to be checked as a recipe. Parameters are only ever data to JSON-e. */
export function instantiatePattern(pattern: Pattern, parameters: unknown): Instantiated {
  if (!isObject(parameters)) {
    return { ok: false, findings: [failure("parameters", "The parameters are not an object.", "Give them by name.")] };
  }
  const excess = excessOf(parameters);
  if (excess) {
    return { ok: false, findings: [failure(excess.trail.join(".") || "parameters", excess.message, excess.fix)] };
  }
  // With no prototype, a parameter called `constructor` can be left out like any other.
  const given: JsonObject = Object.assign(Object.create(null), parameters);
  try {
    const { properties, required } = pattern.ownParameters;
    const own = z.fromJSONSchema({ type: "object", properties, required }).safeParse(given);
    const shared = z.object(commonSchema.shape).safeParse(given);
    const findings = parameterFindings(pattern, given, [...(shared.error?.issues ?? []), ...(own.error?.issues ?? [])]);
    if (!shared.success || findings.length > 0) return { ok: false, findings };

    // JSON-e throws on a name that it does not know, so a parameter left out is null.
    const values = new Map(Object.entries(fields.parse(own.data)));
    const context = Object.keys(pattern.parameters.properties).map((name) => [name, values.get(name) ?? null]);
    const rendered = fields.parse(jsone(pattern.template, Object.fromEntries(context)));
    const { steps, ...head } = rendered;
    const declared = commonSchema.shape.inputs.safeParse(head.inputs).data ?? [];
    const inputs = new Map([...declared, ...(shared.data.inputs ?? [])].map((input) => [input.name, input]));
    // The parameters win over the template, and set the order of the fields.
    const value = { ...shared.data, ...head, ...shared.data, ...(inputs.size > 0 && { inputs: [...inputs.values()] }) };
    return { ok: true, value: { ...value, steps } };
  } catch (error) {
    const message = `The template of \`${pattern.id}\` could not be filled in: ${messageOf(error)}.`;
    return { ok: false, findings: [failure("parameters", message, "Correct the pattern's file, or use another.")] };
  }
}
