// The requests that the Messages API takes.
import { createHash } from "node:crypto";
import * as z from "zod";
import { schemaError } from "./model-schema.ts";

const MOST_CACHE_MARKS = 4;

const cache_control = z.strictObject({ type: z.literal("ephemeral"), ttl: z.enum(["5m", "1h"]).optional() }).optional();
const object = z.record(z.string(), z.unknown());
const id = z.string().regex(/^[\w-]+$/);
const toolName = z.string().regex(/^[\w-]{1,64}$/);

const text = z.strictObject({
  type: z.literal("text"),
  text: z.string().regex(/\S/, "text content blocks must contain non-whitespace text"),
  citations: z.null().optional(),
  cache_control,
});

/** A string stands for one text block. */
const blocksOf = <Block extends z.ZodType>(block: Block) =>
  z.preprocess(
    (value) => (typeof value === "string" ? [{ type: "text", text: value }].filter(() => value) : value),
    z.array(block),
  );

const block = z.discriminatedUnion("type", [
  text,
  z.strictObject({ type: z.literal("thinking"), thinking: z.string(), signature: z.string() }),
  z.strictObject({
    type: z.literal("tool_use"),
    id,
    name: toolName,
    input: object,
    caller: z.strictObject({ type: z.literal("direct") }).optional(),
    cache_control,
  }),
  z.strictObject({
    type: z.literal("tool_result"),
    tool_use_id: id,
    content: blocksOf(text).default([]),
    is_error: z.boolean().optional(),
    cache_control,
  }),
]);

const tool = z.strictObject({
  name: toolName,
  description: z.string().optional(),
  input_schema: object
    .refine(({ type }) => type === "object", "input_schema.type must be 'object'")
    .refine(({ oneOf, allOf, anyOf }) => !(oneOf || allOf || anyOf), "no oneOf, allOf or anyOf at the top level"),
  cache_control,
});

/** Strict, so `temperature`, `top_p`, `top_k` and a forced tool are refused, as the newest Sonnet refuses them. */
export const messagesRequest = z.strictObject({
  model: z.string(),
  max_tokens: z.int().min(1).max(128_000),
  stream: z.boolean().optional(),
  cache_control,
  system: blocksOf(text).default([]),
  tools: z.array(tool).default([]),
  tool_choice: z.strictObject({ type: z.enum(["auto", "none"]) }).optional(),
  messages: z
    .array(z.strictObject({ role: z.enum(["user", "assistant"]), content: blocksOf(block) }))
    .refine((messages) => messages.at(-1)?.role === "user", "prefill is not supported: end with a user message"),
  thinking: z.strictObject({ type: z.literal("adaptive") }).optional(),
  output_config: z
    .strictObject({
      effort: z.enum(["low", "medium", "high", "xhigh", "max"]).optional(),
      format: z.strictObject({ type: z.literal("json_schema"), schema: object }).optional(),
    })
    .optional(),
});

export const countRequest = messagesRequest.omit({ max_tokens: true, stream: true });

export type MessagesRequest = z.infer<typeof messagesRequest>;
export type Prompt = z.infer<typeof countRequest>;
export type Block = z.infer<typeof block>;

export const blocksIn = ({ messages }: Pick<Prompt, "messages">): Block[] => messages.flatMap(({ content }) => content);

export const textIn = (blocks: Block[]): string => blocks.map((one) => (one.type === "text" ? one.text : "")).join("");

/** Nothing for a part with no cache mark. */
export function cacheLifeOf(part: object): "5m" | "1h" | undefined {
  const mark = "cache_control" in part ? cache_control.parse(part.cache_control) : undefined;
  return mark && (mark.ttl ?? "5m");
}

/** As JSON, but for the cache marks, which may move between turns. */
export const unmarked = (value: unknown): string =>
  JSON.stringify(value, (key, inner) => (key === "cache_control" ? undefined : inner));

/** Binds thinking to all that came before it. It needs no memory, so another process's stand-in can check it. */
export const signatureOf = ({ system, tools, messages }: Prompt, thinking: string): string =>
  createHash("sha256")
    .update(unmarked([system, tools, messages, thinking]))
    .digest("base64");

function messageError(prompt: Prompt, { role, content }: Prompt["messages"][number], at: number): string | undefined {
  const before = { ...prompt, messages: prompt.messages.slice(0, at) };
  const foreign = role === "user" ? ["thinking", "tool_use"] : ["tool_result"];
  if (content.length === 0) return "all messages must have non-empty content";
  if (content.some(({ type }) => foreign.includes(type))) return `${foreign.join(" and ")} cannot be the ${role}'s`;
  if (content.some((one) => one.type === "thinking" && one.signature !== signatureOf(before, one.thinking))) {
    return "invalid `signature` in `thinking` block: the block, `system`, `tools` or an earlier message has changed";
  }
  if (content.some(({ type }) => type === "tool_use") && content[0]?.type !== "thinking") {
    return "a turn that uses a tool must start with its `thinking` block";
  }

  const asked = (before.messages.at(-1)?.content ?? []).flatMap((one) => (one.type === "tool_use" ? one.id : []));
  const results = content.filter((one) => one.type === "tool_result");
  const answered = results.map((one) => one.tool_use_id);
  const unknown = answered.find((one, index) => !asked.includes(one) || answered.indexOf(one) < index);
  const unanswered = asked.find((one) => !answered.includes(one));
  if (unknown) return `unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${unknown}`;
  if (unanswered) return `\`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${unanswered}`;
  if (results.length > 0 && results.length < content.length) return "no text may stand beside `tool_result` blocks";
  if (results.some((one) => one.is_error && one.content.length === 0)) return "an error result cannot be empty";
  return undefined;
}

/** Why the API would refuse a request whose parts each have the right shape. */
export function promptError(prompt: Prompt): string | undefined {
  const { system, tools, messages, output_config } = prompt;
  // `JSON.stringify` escapes a surrogate only when it stands alone.
  if (/(?<!\\)(?:\\\\)*\\ud[89a-f]/.test(JSON.stringify(prompt))) return "the body is not valid JSON: lone surrogate";
  if (new Set(tools.map(({ name }) => name)).size < tools.length) return "tools: tool names must be unique";
  const marks = [prompt, ...tools, ...system, ...blocksIn(prompt)].filter((one) => "cache_control" in one);
  if (marks.length > MOST_CACHE_MARKS) return `at most ${MOST_CACHE_MARKS} blocks with cache_control may be provided`;
  const lives = [...tools, ...system, ...blocksIn(prompt), prompt].flatMap((one) => cacheLifeOf(one) ?? []);
  if (/5m.*1h/.test(lives.join())) return "a ttl='1h' cache_control block must not come after a ttl='5m' one";
  const format = output_config?.format && schemaError(output_config.format.schema);
  if (format) return `output_config.format.schema: ${format}`;
  const errors = messages.map((message, at) => messageError(prompt, message, at));
  const at = errors.findIndex(Boolean);
  return at === -1 ? undefined : `messages.${at}: ${errors[at]}`;
}
