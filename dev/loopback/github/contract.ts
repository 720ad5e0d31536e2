// Holds requests and answers to GitHub's description. An operation's schemas are compiled when it is first used.
import { Ajv } from "ajv";
import { isObject, type Json, lookUp, operationOf } from "./description.ts";
import type { Call, Reply } from "./http.ts";

/** GitHub documents these once for the whole API, and not on each operation. */
const ANYWHERE = [301, 304, 307, 401, 403, 404, 429, 500, 502, 503];
const BASIC_ERROR = { $ref: "#/components/schemas/basic-error" };

const ajv = new Ajv({
  strict: false,
  meta: false,
  validateSchema: false,
  inlineRefs: false,
  logger: false,
  code: { optimize: false },
  formats: { "date-time": /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/, uri: /^[a-z+]+:\S+$/ },
});
const added = new Set<string>();

/** OpenAPI's dialect as JSON Schema. What it refers to is added on the way. */
function translated(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(translated);
  if (!isObject(node)) return node;
  if (typeof node.$ref === "string") {
    const name = node.$ref.replace(/.*\//, "");
    if (!added.has(name)) {
      added.add(name);
      ajv.addSchema({ allOf: [translated(lookUp(node.$ref))] }, name);
    }
    return { $ref: name };
  }
  const { nullable, example: _, discriminator: __, ...rest } = node;
  const schema = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, translated(value)]));
  return nullable ? { if: { type: "null" }, else: schema } : schema;
}

const validators = new WeakMap<Json, ReturnType<typeof ajv.compile>>();

function misfits(what: string, schema: Json, value: unknown): string[] {
  const validate = validators.get(schema) ?? ajv.compile({ allOf: [translated(schema)] });
  validators.set(schema, validate);
  return validate(value) ? [] : [ajv.errorsText(validate.errors, { dataVar: what })];
}

type Operation = NonNullable<ReturnType<typeof operationOf>>;

function typed(text: string, { type, $ref }: Json): unknown {
  if (type === "integer" || $ref) return /^\d+$/.test(text) ? Number(text) : text;
  return type === "boolean" && /^(true|false)$/.test(text) ? text === "true" : text;
}

function requestMisfits({ parameters, requestBody }: Operation, { params, query, body }: Call): string[] {
  const schema = requestBody?.content["application/json"]?.schema;
  const fields = schema?.properties;
  const unknown = [
    ...Object.keys(query).filter((name) => !parameters.some((each) => each.in === "query" && each.name === name)),
    ...Object.keys(body).filter((name) => !schema || (isObject(fields) && !(name in fields))),
  ];
  return [
    ...unknown.map((name) => `${name} is no parameter`),
    ...parameters.flatMap(({ name, required, schema, in: place }) => {
      const text = (place === "path" ? params : query)[name];
      if (text === undefined) return required ? [`${name} is missing`] : [];
      // The schema of `created` says a time, and its prose that a comparison may come first, as in a search.
      return misfits(name, schema, typed(name === "created" ? text.replace(/^[<>]=?/, "") : text, schema));
    }),
    ...(schema ? misfits("body", schema, body) : []),
  ];
}

function answerMisfits({ responses, description }: Operation, { status, json, type }: Reply): string[] {
  const response = responses[status];
  if (!response && !ANYWHERE.includes(status)) return [`it never answers ${status}`];
  // Some media types are named only in an operation's prose.
  if (type) return response?.content?.[type] || description.includes(type) ? [] : [`it never answers with ${type}`];
  const schema = response?.content?.["application/json"]?.schema;
  if (json === undefined) return schema ? ["the answer has no body"] : [];
  return misfits("answer", schema ?? BASIC_ERROR, json);
}

const operations = new Map<string, Operation | undefined>();

/** Each way in which this exchange departs from GitHub's description. */
export function violationsOf(call: Call, reply: Reply): string[] {
  if (!operations.has(call.route)) operations.set(call.route, operationOf(call.route));
  const operation = operations.get(call.route);
  const found = operation
    ? [...requestMisfits(operation, call), ...answerMisfits(operation, reply)]
    : ["GitHub has no such operation"];
  return found.map((problem) => `${call.route}: ${problem}`);
}
