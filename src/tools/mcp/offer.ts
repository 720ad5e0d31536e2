import { createHash } from "node:crypto";
import { isObject, isTexts, type JsonObject, own } from "../../recipe/json.ts";
import type { Hide } from "./secrets.ts";

// A server's tool as Anthropic's API takes it. The server still checks the input, so a looser schema is safe.

const MAX_NAME = 64;
const MAX_DEPTH = 40;
const PROPERTY = /^[\w.-]{1,64}$/;
const COMBINERS = ["allOf", "anyOf", "oneOf"];
const BY_NAME = ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas"];
const NESTED = [
  ...COMBINERS,
  "items",
  "prefixItems",
  "additionalProperties",
  "propertyNames",
  "not",
  "if",
  "then",
  "else",
];

function withHash(text: string, identity: string): string {
  const hash = createHash("sha256").update(identity).digest("hex").slice(0, 8);
  return `${text.replace(/[^\w-]/g, "_").slice(0, MAX_NAME - hash.length - 1)}_${hash}`;
}

/** `linear_write__create_issue`. A name that would lose something on the way gets a hash, so no two are the same. */
export function toolName(teamTool: string, call: string): string {
  const name = `${teamTool.replaceAll(".", "_")}__${call}`;
  const isWhole = /^[a-z\d-]+(?:\.[a-z\d-]+)*$/i.test(teamTool) && /^[\w-]+$/.test(call) && name.length <= MAX_NAME;
  return isWhole ? name : withHash(name, JSON.stringify([teamTool, call]));
}

/** A copy with no secret in any text or key, and nothing past a depth that only a faulty server reaches. */
function cleaned(value: unknown, hide: Hide, depth = 0): unknown {
  if (typeof value === "string") return hide(value);
  if (typeof value !== "object" || value === null) return value;
  const entries = depth < MAX_DEPTH ? Object.entries(value) : [];
  const inner = entries.map(([key, part]) => [hide(key), cleaned(part, hide, depth + 1)]);
  return Array.isArray(value) ? inner.map(([, part]) => part) : Object.fromEntries(inner);
}

/** The API takes only JSON Schema 2020-12, and servers also write older drafts. */
function modern(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(modern);
  if (!isObject(schema)) return schema;
  const entries = Object.entries(schema).flatMap(([key, value]): [string, unknown][] => {
    const isOldFlag = typeof value === "boolean" && /^(?:required|exclusiveM..imum)$/.test(key);
    if (isOldFlag || key === "$schema" || key === "$id" || (value === null && !["const", "default"].includes(key)))
      return [];
    if (key === "items" && Array.isArray(value)) return value.length > 0 ? [["prefixItems", modern(value)]] : [];
    if (BY_NAME.includes(key) && isObject(value))
      return [[key, Object.fromEntries(Object.entries(value).map(([name, part]) => [name, modern(part)]))]];
    return [[key, NESTED.includes(key) ? modern(value) : value]];
  });
  return Object.fromEntries(entries);
}

const listAt = (schema: unknown, key: string): unknown[] => [own(schema, key) ?? []].flat();

/** The API refuses a choice at the top level, so its branches' properties are put together. */
function fieldsOf(schema: unknown, root: unknown, seen = new Set<unknown>()): [[string, unknown][], string[]] {
  if (!isObject(schema) || seen.has(schema)) return [[], []];
  seen.add(schema);
  const inner = (part: unknown) => fieldsOf(part, root, seen);
  const referred = typeof schema.$ref === "string" ? schema.$ref.split("/").slice(1).reduce(own, root) : undefined;
  const always = [referred, ...listAt(schema, "allOf")].map(inner);
  const perhaps = [...listAt(schema, "anyOf"), ...listAt(schema, "oneOf")].map(inner);
  const properties = isObject(schema.properties) ? Object.entries(schema.properties) : [];
  return [
    [...properties, ...[...always, ...perhaps].flatMap(([theirs]) => theirs)],
    [...(isTexts(schema.required) ? schema.required : []), ...always.flatMap(([, required]) => required)],
  ];
}

/** The schema for the model, and the way back from its input to the server's own property names. */
export function inputOf(given: unknown, hide: Hide): { schema: JsonObject; restore(input: JsonObject): JsonObject } {
  const root = modern(cleaned(given, hide));
  const [fields, required] = fieldsOf(root, root);
  const offered = (name: string) => (PROPERTY.test(name) ? name : withHash(name, name));
  const names = new Map(fields.map(([name]) => [offered(name), name]));
  const properties = [...names].map(([key, name]) => {
    const choices = fields.flatMap(([other, part]) => (other === name ? [part] : []));
    return [key, choices.length > 1 ? { anyOf: choices } : choices[0]];
  });
  const kept = ["$defs", "definitions", "description", "additionalProperties"].filter((key) => own(root, key));
  return {
    schema: {
      type: "object",
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required: [...new Set(required.map(offered))] }),
      ...Object.fromEntries(kept.map((key) => [key, own(root, key)])),
    },
    restore: (input) => Object.fromEntries(Object.entries(input).map(([key, value]) => [names.get(key) ?? key, value])),
  };
}
