import * as z from "zod";
import { alternatives, type Pattern } from "../recipe/patterns.ts";
import { recipeSchema } from "../recipe/schema.ts";

type Schema = z.core.JSONSchema.JSONSchema;

const schemas = (some: unknown): Schema[] =>
  [some].flat().filter((schema): schema is Schema => typeof schema === "object" && schema !== null);

/** JSON Schema as a TypeScript type, which models read as well in a fifth of the tokens. */
function typeOf(schema: Schema | undefined): string {
  if (!schema) return "any";
  const choices = schemas(schema.oneOf ?? schema.anyOf);
  if (choices.length > 0) return choices.map(typeOf).join("|");
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join("|");
  switch (schema.type) {
    case "array": {
      const [item] = schemas(schema.items);
      return item?.enum ? `(${typeOf(item)})[]` : `${typeOf(item)}[]`;
    }
    case "integer":
      return schema.maximum && schema.maximum < 1000 ? `int(${schema.minimum ?? ""}..${schema.maximum})` : "int";
    case "object":
      if (!schema.properties) return `{[name]:${typeOf(schemas(schema.additionalProperties)[0])}}`;
      return `{${Object.keys(schema.properties).map((name) => field(schema, name))}}`;
    default:
      return String(schema.type ?? "any");
  }
}

function field(parent: Pick<Schema, "required"> & { properties?: Record<string, unknown> }, name: string): string {
  const type = name === "steps" ? "Step[]" : typeOf(schemas(parent.properties?.[name])[0]);
  return `${name}${parent.required?.includes(name) ? "" : "?"}:${type}`;
}

export function recipeTypes(): string {
  const recipe = z.toJSONSchema(recipeSchema.omit({ $schema: true }));
  const steps = schemas(z.toJSONSchema(recipeSchema.shape.steps.element).oneOf);
  return [`Recipe=${typeOf(recipe)}`, "Step=", ...steps.map((step) => `|${typeOf(step)}`)].join("\n");
}

export function parameterLines({ ownParameters: own }: Pattern): string[] {
  const lines = Object.entries(own.properties).map(([name, { title, description, default: fallback }]) => {
    const usual = fallback === undefined ? "" : ` (default ${JSON.stringify(fallback)})`;
    return `- ${field(own, name)} ${description ?? title ?? ""}${usual}`;
  });
  const choices = alternatives(own);
  return choices.length > 0 ? [...lines, `Give exactly one of ${choices.join(", ")}.`] : lines;
}
