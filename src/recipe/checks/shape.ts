import * as z from "zod";
import { isObject, own } from "../json.ts";
import { toName } from "../name.ts";
import { stepSlots, type Trail } from "../paths.ts";
import { EVENTS, type Recipe, recipeSchema } from "../schema.ts";
import { choices, counted, listed, quoted } from "../words.ts";
import { MAX_WORDED, type Report } from "./subject.ts";

type Issue = z.core.$ZodIssue;

const valueAt = (value: unknown, trail: Trail) => trail.reduce(own, value);

const TYPES = new Map(
  Object.entries({
    string: "text",
    number: "a number",
    int: "a whole number",
    boolean: "true or false",
    array: "a list",
    object: "an object",
    record: "an object",
  }),
);
const typeOf = (value: unknown) =>
  value === null ? "null" : (TYPES.get(Array.isArray(value) ? "array" : typeof value) ?? "nothing");

/** The schema of the object at a trail, to name the fields that it takes. */
function schemaAt(root: unknown, trail: Trail): z.core.$ZodType | undefined {
  const settle = (schema: z.core.$ZodType | undefined, value: unknown): z.core.$ZodType | undefined => {
    if (schema instanceof z.ZodOptional) return schema.unwrap();
    if (!(schema instanceof z.ZodDiscriminatedUnion)) return schema;
    return schema.options.find(
      (one) => one instanceof z.ZodObject && z.safeParse(one.shape.kind, own(value, "kind")).success,
    );
  };
  return trail.reduce<z.core.$ZodType | undefined>((schema, key, depth) => {
    const next =
      schema instanceof z.ZodArray
        ? schema.element
        : schema instanceof z.ZodObject
          ? schema.shape[String(key)]
          : undefined;
    return settle(next, valueAt(root, trail.slice(0, depth + 1)));
  }, recipeSchema);
}

function nameAt(trail: Trail): string {
  const last = trail.at(-1);
  if (last === undefined) return "The recipe";
  return typeof last === "number" ? `Entry ${last + 1} of ${quoted(String(trail.at(-2)))}` : quoted(String(last));
}

function explainLimit(issue: z.core.$ZodIssueTooBig | z.core.$ZodIssueTooSmall, value: unknown): [string, string] {
  const limit = Number(issue.code === "too_big" ? issue.maximum : issue.minimum);
  const bound = issue.code === "too_big" ? "at most" : issue.inclusive ? "at least" : "more than";
  if (typeof value === "string") {
    const change = issue.code === "too_big" ? "Shorten it to" : "Give it at least";
    return [`has ${counted(value.length, "character")}`, `${change} ${counted(limit, "character")}.`];
  }
  if (Array.isArray(value))
    return [`has ${counted(value.length, "item")}`, `Give it ${bound} ${counted(limit, "item")}.`];
  return [`is ${value}, which is out of range`, `Make it ${bound} ${limit}.`];
}

/** What is wrong, to follow the field's name, and the fix. */
function explain(issue: Issue, value: unknown): [string, string] {
  const field = issue.path.at(-1);
  switch (issue.code) {
    case "invalid_type": {
      const wanted = TYPES.get(issue.expected) ?? issue.expected;
      if (value === undefined) return ["is missing", `Add it, as ${wanted}.`];
      const fix = value === null ? `Make it ${wanted}, or leave it out if it is optional.` : `Make it ${wanted}.`;
      return [`must be ${wanted}, not ${typeof value === "number" ? value : typeOf(value)}`, fix];
    }
    case "too_big":
    case "too_small":
      return explainLimit(issue, value);
    case "invalid_format": {
      if (typeof value !== "string" || !value.trim()) return ["is blank", "Fill it in."];
      // A suggestion is made from the quoted text, which holds no credential.
      const suggestion = toName(quoted(value));
      const example = issue.path[0] !== "start" && /^[a-z]/.test(suggestion) ? ` ${quoted(suggestion)} would do.` : "";
      return [`cannot be ${quoted(value)}`, `${issue.message}.${example}`];
    }
    case "custom":
      return [`cannot be ${quoted(String(value))}`, `${issue.message}.`];
    case "invalid_key":
      return ["cannot be an input's name", `${issue.issues[0]?.message}.`];
    case "invalid_union": {
      if (field === "over") {
        return [
          "must name one source of items",
          'Give exactly one of { "items": [texts] }, { "glob": pattern }, { "input": name } or { "step": id }.',
        ];
      }
      if (value === "each" && issue.path[0] === "steps") {
        return [
          "cannot be “each” inside another each",
          "Move this step out of the lane, or let one agent step do the inner loop.",
        ];
      }
      if (field !== "kind") return ["is not of a kind that fits here", "Correct it."];
      const kinds =
        issue.path[0] === "start" ? "manual, schedule or event" : "agent, each, gate, approval, notify or recipe";
      return [
        value === undefined ? "is missing" : `cannot be ${typeof value === "string" ? quoted(value) : typeOf(value)}`,
        `Use ${kinds}.`,
      ];
    }
    default:
      return [
        typeof value === "string" ? `cannot be ${quoted(value)}` : "is missing or not text",
        issue.code === "invalid_value" ? `Use ${choices(issue.values.map(String))}.` : `${issue.message}.`,
      ];
  }
}

/** A validator's complaint about a part of `root`, in words: what is wrong, and the fix. */
export function explainIssue(issue: Issue, root: unknown): [message: string, fix: string] {
  const [problem, fix] = explain(issue, valueAt(root, issue.path));
  return [`${nameAt(issue.path)} ${problem}.`, fix];
}

function reportIssue(issue: Issue, root: unknown, report: Report): void {
  const value = valueAt(root, issue.path);
  if (issue.code === "unrecognized_keys") {
    const schema = schemaAt(root, issue.path);
    const known = schema instanceof z.ZodObject ? Object.keys(schema.shape).filter((key) => key !== "$schema") : [];
    const fix = known.length > 0 ? `Remove or rename it. The fields here are ${listed(known)}.` : "Remove it.";
    for (const key of issue.keys)
      report("SCHEMA_INVALID", [...issue.path, key], `${quoted(key)} is not a field here.`, fix);
  } else if (issue.code === "invalid_value" && typeof value === "string" && issue.path.at(-1) === "on") {
    report(
      "EVENT_NOT_FOUND",
      issue.path,
      `There is no event ${quoted(value)}.`,
      `Use ${choices(EVENTS)}, or poll on a schedule.`,
    );
  } else {
    report("SCHEMA_INVALID", issue.path, ...explainIssue(issue, root));
  }
}

const anyOver = z
  .object({ items: z.array(z.string()), glob: z.string(), input: z.string(), step: z.string() })
  .partial()
  .refine((over) => Object.keys(over).length > 0 && !Object.values<unknown>(over).includes(undefined));

/** Whether the value still has the type that TypeScript expects there. */
function keepsShape(issue: Issue, value: unknown): boolean {
  if (issue.code === "invalid_type") return issue.expected === "int" && typeof value === "number";
  if (issue.code === "invalid_key" || issue.code === "invalid_value") return typeof value === "string";
  if (issue.path.at(-1) === "over" && issue.path.at(-2) !== "inputs") return anyOver.safeParse(value).success;
  return issue.code !== "invalid_union";
}

/** Zod passes over `__proto__` in a record, which would let any value through unchecked. */
const skippedKeys = (value: unknown): Issue[] =>
  stepSlots(value).flatMap(({ trail }): Issue[] => {
    const inputs = own(valueAt(value, trail), "inputs");
    if (!isObject(inputs) || !Object.hasOwn(inputs, "__proto__")) return [];
    const message = "Must start with a letter";
    const issues: Issue[] = [{ code: "custom", path: [], message }];
    return [{ code: "invalid_key", origin: "record", path: [...trail, "inputs", "__proto__"], message, issues }];
  });

/** Reports schema faults. True if the value can be read as a recipe all the same: only limits and names are wrong. */
export function checkShape(value: unknown, report: Report): value is Recipe {
  const issues = [...(recipeSchema.safeParse(value).error?.issues ?? []), ...skippedKeys(value)];
  for (const issue of issues.slice(0, MAX_WORDED)) reportIssue(issue, value, report);
  return issues.every((issue) => keepsShape(issue, valueAt(value, issue.path)));
}
