import { type ParseError, parse } from "jsonc-parser";
import * as z from "zod";
import type { Finding } from "../recipe/checks/context.ts";
import { editSchema } from "../recipe/edits.ts";
import { isObject } from "../recipe/json.ts";
import { describeJsonError } from "../recipe/json-error.ts";
import { tidyEdit, withoutNulls } from "./tidy.ts";

const SOURCES = ["pattern", "synthesized", "refused"] as const;

const notes = z
  .preprocess((value) => [value ?? []].flat(), z.array(z.string().trim()))
  .transform((all) => all.filter(Boolean));

const replySchema = z.object({
  source: z.enum(SOURCES).optional(),
  patternId: z.string().optional(),
  parameters: z.unknown().optional(),
  recipe: z.unknown().optional(),
  edits: z.array(z.preprocess(tidyEdit, editSchema)).optional(),
  chatter: z.boolean().optional(),
  explanation: z.string().trim().optional(),
  reasoning: z.string().trim().optional(),
  assumptions: notes.default([]),
  questions: notes.default([]),
  /** The labels of the open assumptions and questions that this reply closes. */
  settled: notes.default([]),
});

export type Reply = z.infer<typeof replySchema>;

const STRING = /"(?:[^"\\]|\\.)*"?/.source;
/** Each broken object is scanned to the end of the text, so trying any number would take quadratic time. */
const MOST_BROKEN_OBJECTS = 50;
/** How much of a reply is quoted on each side of a break. */
const EXCERPT = 80;

/** Where the object that opens at `start` closes, or the end of the text. */
function endOfObject(text: string, start: number): number {
  let depth = 0;
  for (const token of text.slice(start).matchAll(new RegExp(`${STRING}|[{}]`, "gs"))) {
    if (token[0] === "{") depth++;
    if (token[0] === "}" && --depth === 0) return start + token.index + 1;
  }
  return text.length;
}

/** JSON, forgiving a trailing comma and a real line break inside a string. */
function parseObject(source: string): unknown {
  const mended = source.replace(new RegExp(`${STRING}|,(?=\\s*[}\\]])`, "gs"), (token) =>
    token === "," ? "" : token.replace(/[\n\r\t]/g, (character) => JSON.stringify(character).slice(1, -1)),
  );
  try {
    return JSON.parse(mended);
  } catch {
    return undefined;
  }
}

const isReply = (value: Record<string, unknown>) =>
  SOURCES.some((source) => source === value.source) ||
  "edits" in value ||
  "patternId" in value ||
  isObject(value.recipe);

/**
 * The last reply object in the text, or else where the last broken one opens. One that is broken hides any before it,
 * which the model had thought better of.
 */
export function lastReply(text: string): { found?: Record<string, unknown>; brokenAt?: number } {
  const opening = /\{\s*"([^"\n]{0,40})/g;
  let found: Record<string, unknown> | undefined;
  let brokenAt: number | undefined;
  let broken = 0;
  for (let match = opening.exec(text); match && broken < MOST_BROKEN_OBJECTS; match = opening.exec(text)) {
    const end = endOfObject(text, match.index);
    const value = parseObject(text.slice(match.index, end));
    if (isObject(value)) {
      opening.lastIndex = end;
      if (isReply(value)) found = value;
      else if (!found && broken === 0 && "steps" in value && "name" in value) found = { recipe: value };
    } else {
      broken++;
      if (Object.hasOwn(replySchema.shape, match[1] ?? "")) [found, brokenAt] = [undefined, match.index];
    }
  }
  return { found, brokenAt };
}

/** The first error in the object that opens at `start`, passing over what `parseObject` forgives. */
function firstError(text: string, start: number): ParseError | undefined {
  // Blanked rather than cut out or escaped, so that offsets stay those of the text.
  const source = text
    .slice(start, endOfObject(text, start))
    .replace(new RegExp(STRING, "gs"), (token) => token.replace(/[\n\r\t]/g, " "));
  const errors: ParseError[] = [];
  try {
    parse(" ".repeat(start) + source, errors, { allowTrailingComma: true, disallowComments: true });
  } catch {
    // The parser recurses, so endless nesting overflows the stack. Errors before that point are already listed.
  }
  return errors[0];
}

const parseFailure = (
  path: string,
  message: string,
  fix = "Reply with one complete JSON object in one of the given forms.",
): Finding => ({ code: "DRAFTER_OUTPUT_PARSE_FAILED", path, message, fix });

/** People may be shown the message, so the details are in the fix, which only the model reads. */
function noReply(text: string, brokenAt = text.search(/\{\s*["'“„]?\w+["'”“]?\s*:/)): Finding {
  const error = brokenAt >= 0 && firstError(text, brokenAt);
  if (!error) return parseFailure("", "The reply held no complete JSON object.");
  const at = error.offset;
  const excerpt = `${text.slice(Math.max(brokenAt, at - EXCERPT), at)}<HERE>${text.slice(at, at + EXCERPT)}`;
  return parseFailure(
    "",
    "The reply was not valid JSON.",
    `It broke at ${describeJsonError(text, error)}, marked in: ${excerpt} … Write each " inside a string as \\", even one that closes „ or “, and close every bracket.`,
  );
}

/** Reads a reply as models write them: fenced, pretty-printed, or with prose and braces around it. */
export function readReply(text: string): { reply: Reply } | { findings: Finding[] } {
  const { found, brokenAt } = lastReply(text);
  if (!found) return { findings: [noReply(text, brokenAt)] };
  const { data: reply, error } = replySchema.safeParse(withoutNulls(found));
  if (reply) return { reply };
  return {
    findings: error.issues.map(({ path, message }) =>
      parseFailure(path.join("."), `\`${path.join(".")}\` in the reply is not valid. ${message}.`),
    ),
  };
}
