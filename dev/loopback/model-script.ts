// What a script of the loopback model is told, and what it may answer.
import * as z from "zod";
import { blocksIn, type MessagesRequest, textIn } from "./model-request.ts";
import { HTTP_FAULTS, STREAM_FAULTS } from "./model-rules.ts";
import { type BilledUsage, noUsage } from "./model-usage.ts";

const DRAFTING_PROMPT = "You turn what people write in Slack into recipes";

export const isHttpFault = (name: string): name is keyof typeof HTTP_FAULTS => Object.hasOwn(HTTP_FAULTS, name);

const scripted = z.strictObject({
  /** With a fault, what the stream had written before it. */
  text: z.string().default(""),
  /** They are not held to the tools that were offered, since a real model's are not. */
  toolCalls: z
    .array(z.strictObject({ name: z.string(), input: z.record(z.string(), z.unknown()).default({}) }))
    .default([]),
  fault: z.enum([...Object.keys(HTTP_FAULTS).filter(isHttpFault), ...STREAM_FAULTS]).optional(),
  /** The `retry-after` of an HTTP fault. The default is 0, so that tests do not wait. */
  retryAfterSeconds: z.number().default(0),
});

export type Scripted = z.output<typeof scripted>;

/** Raw text, `{ toolCalls: [{ name, input }] }`, `{ fault: "overloaded" }`, or any other object, which is sent as JSON. */
export type ModelItem = z.input<typeof scripted> | Record<string, unknown> | string;

export function readItem(item: ModelItem): Scripted {
  if (typeof item === "string") return scripted.parse({ text: item });
  return scripted.parse("fault" in item || "toolCalls" in item ? item : { text: JSON.stringify(item) });
}

export interface ModelRequest {
  /** Whatever is not the drafter's is a step of a run. */
  kind: "draft" | "step";
  body: MessagesRequest;
  system: string;
  /** The text of the user's messages, without tool results. */
  user: string;
  /** How many times the model has already answered in this conversation. */
  turn: number;
  tools: string[];
  /** The JSON schema that the reply must fit. */
  schema?: Record<string, unknown>;
  /** Every tool call of the conversation so far, in order, with its result. */
  toolResults: { name: string; input: Record<string, unknown>; text: string; isError: boolean }[];
  /** Empty, and `usage` zero, until it is answered. */
  reply: string;
  usage: BilledUsage;
}

export function describeRequest(body: MessagesRequest): ModelRequest {
  const system = textIn(body.system);
  const blocks = blocksIn(body);
  const fromUser = body.messages.filter(({ role }) => role === "user");
  const results = new Map(blocks.filter((one) => one.type === "tool_result").map((one) => [one.tool_use_id, one]));
  return {
    kind: system.startsWith(DRAFTING_PROMPT) ? "draft" : "step",
    body,
    system,
    user: textIn(blocksIn({ messages: fromUser })),
    turn: body.messages.length - fromUser.length,
    tools: body.tools.map(({ name }) => name),
    schema: body.output_config?.format?.schema,
    toolResults: blocks
      .filter((one) => one.type === "tool_use")
      .map(({ id, name, input }) => {
        const { content = [], is_error: isError = false } = results.get(id) ?? {};
        return { name, input, text: textIn(content), isError };
      }),
    reply: "",
    usage: noUsage(),
  };
}
