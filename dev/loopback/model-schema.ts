// What structured outputs allow in a JSON schema.
import * as z from "zod";

const MOST = { optionalProperties: 24, unions: 16, bytes: 4096 };

const primitive = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const type = z.enum(["object", "array", "string", "integer", "number", "boolean", "null"]);
const formats = z.enum(["date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"]);

/** Strict, so `oneOf`, `not`, and bounds on numbers, lengths and lists are refused. */
const node = z.strictObject({
  $schema: z.string().optional(),
  $ref: z.string().startsWith("#/$defs/").optional(),
  title: z.string().optional(),
  description: z.string().optional(),
  default: z.unknown().optional(),
  type: z.union([type, z.array(type)]).optional(),
  enum: z.array(primitive).optional(),
  const: primitive.optional(),
  format: formats.optional(),
  pattern: z.string().optional(),
  minItems: z.literal([0, 1]).optional(),
  required: z.array(z.string()).optional(),
  additionalProperties: z.literal(false).optional(),
  get items() {
    return node.optional();
  },
  get anyOf() {
    return z.array(node).optional();
  },
  get properties() {
    return z.record(z.string(), node).optional();
  },
  get $defs() {
    return z.record(z.string(), node).optional();
  },
});

type Node = z.infer<typeof node>;

/** A schema and all that it holds, with references followed. One that is broken or recursive is listed as undefined. */
function nodesIn(one: Node | undefined, root: Node, followed: string[] = []): (Node | undefined)[] {
  if (!one || followed.includes(one.$ref ?? "")) return [undefined];
  if (one.$ref) return nodesIn(root.$defs?.[one.$ref.slice("#/$defs/".length)], root, [...followed, one.$ref]);
  const inner = [...Object.values(one.properties ?? {}), ...(one.anyOf ?? []), ...(one.items ? [one.items] : [])];
  return [one, ...inner.flatMap((child) => nodesIn(child, root, followed))];
}

/** Why the API would refuse this schema. */
export function schemaError(schema: unknown): string | undefined {
  const { data: root, error } = node.safeParse(schema);
  if (!root) return `the schema is not supported: ${z.prettifyError(error)}`;
  const found = nodesIn(root, root);
  const nodes = found.filter((one) => one !== undefined);
  if (nodes.length < found.length) return "a $ref is recursive, or names no definition";
  if (nodes.some((one) => [one.type].flat().includes("object") && one.additionalProperties !== false)) {
    return "for 'object' type, 'additionalProperties' must be explicitly set to false";
  }
  if (nodes.some((one) => one.anyOf && (one.type || one.properties))) return "anyOf cannot stand beside a type";
  const counts = {
    optionalProperties: nodes.flatMap(({ properties = {}, required }) =>
      Object.keys(properties).filter((key) => !required?.includes(key)),
    ).length,
    unions: nodes.filter((one) => one.anyOf || Array.isArray(one.type)).length,
    bytes: Buffer.byteLength(JSON.stringify(schema)),
  };
  const over = (["optionalProperties", "unions", "bytes"] as const).find((what) => counts[what] > MOST[what]);
  return over && `the schema is too complex: ${counts[over]} ${over}, where the limit is ${MOST[over]}`;
}

/** Why a model that is held to this schema could not have written this text. */
export function misfit(text: string, schema: Record<string, unknown>): string | undefined {
  try {
    const { error } = z.fromJSONSchema(schema).safeParse(JSON.parse(text));
    return error && z.prettifyError(error);
  } catch (error) {
    return String(error);
  }
}
