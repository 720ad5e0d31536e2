// A scripted reply as the API sends it: whole, or as a stream of events.
import { randomUUID } from "node:crypto";
import { PassThrough, type Readable } from "node:stream";
import { signatureOf } from "./model-request.ts";
import type { STREAM_FAULTS } from "./model-rules.ts";
import type { ModelRequest, Scripted } from "./model-script.ts";
import { type BilledUsage, estimateTokens, fitToTokens } from "./model-usage.ts";

type StreamFault = (typeof STREAM_FAULTS)[number];

/** A block after the thinking: text, or the input of a tool as JSON. */
interface Written {
  text: string;
  tool?: { id: string; name: string };
}

export interface Completion {
  model: string;
  thinking: { thinking: string; signature: string };
  written: Written[];
  usage: BilledUsage;
  ending: "end_turn" | "tool_use" | StreamFault;
}

/** A draft's would mislead a reader that took it for the reply. A step's is empty, as the API's is by default. */
const THINKING = { draft: 'The reply should open with {"source": and nothing else.', step: "" };

/** As much of the reply as `max_tokens` lets through. */
export function completionOf(
  request: ModelRequest,
  reply: Scripted,
  input: BilledUsage,
  fault?: StreamFault,
): Completion {
  const { model, max_tokens } = request.body;
  const calls = reply.toolCalls.map(({ name, input }) => ({
    text: JSON.stringify(input),
    tool: { id: `toolu_${randomUUID().replaceAll("-", "")}`, name },
  }));
  const written: Written[] = [];
  let wanted = 0;
  for (const block of [{ text: reply.text }, ...calls]) {
    const text = fitToTokens(block.text, Math.max(0, max_tokens - wanted));
    if (text) written.push({ ...block, text });
    wanted += estimateTokens(block.text);
  }
  const full = fault === "max_tokens" || wanted > max_tokens;
  const thinking = THINKING[request.kind];
  return {
    model,
    thinking: { thinking, signature: signatureOf(request.body, thinking) },
    written,
    usage: { ...input, output_tokens: full ? max_tokens : wanted },
    ending: full ? "max_tokens" : (fault ?? (calls.length > 0 ? "tool_use" : "end_turn")),
  };
}

const envelope = (model: string) => ({
  id: "msg_loopback",
  type: "message",
  role: "assistant",
  model,
  stop_sequence: null,
});

const emptyBlock = ({ tool }: Written) =>
  tool
    ? { type: "tool_use", ...tool, input: {}, caller: { type: "direct" } }
    : { type: "text", text: "", citations: null };

export const wholeMessage = ({ model, thinking, written, usage, ending }: Completion) => ({
  ...envelope(model),
  content: [
    { type: "thinking", ...thinking },
    ...written.map((block) => ({
      ...emptyBlock(block),
      ...(block.tool ? { input: ending === "max_tokens" ? {} : JSON.parse(block.text) } : { text: block.text }),
    })),
  ],
  stop_reason: ending,
  usage,
});

export function eventStream({
  model,
  thinking: { thinking, signature },
  written,
  usage,
  ending,
}: Completion): Readable {
  const events: string[] = [];
  const send = (type: string, data: object = {}) =>
    events.push(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);

  send("message_start", {
    message: { ...envelope(model), content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
  });
  const opening = events.join("");
  send("content_block_start", { index: 0, content_block: { type: "thinking", thinking: "", signature: "" } });
  send("ping");
  if (thinking) send("content_block_delta", { index: 0, delta: { type: "thinking_delta", thinking } });
  send("content_block_delta", { index: 0, delta: { type: "signature_delta", signature } });
  for (const [before, block] of written.entries()) {
    const index = before + 1;
    send("content_block_stop", { index: before });
    send("content_block_start", { index, content_block: emptyBlock(block) });
    for (const [text] of block.text.matchAll(/.{1,120}/gsu)) {
      const delta = block.tool ? { type: "input_json_delta", partial_json: text } : { type: "text_delta", text };
      send("content_block_delta", { index, delta });
    }
  }
  if (ending === "stream_error") send("error", { error: { type: "overloaded_error", message: "Overloaded" } });
  else if (ending !== "cut" && ending !== "stall") {
    send("content_block_stop", { index: written.length });
    send("message_delta", { delta: { stop_reason: ending, stop_sequence: null }, usage });
    send("message_stop");
  }

  const stream = new PassThrough();
  stream.write(ending === "stall_at_start" ? opening : events.join(""));
  return ending.startsWith("stall") ? stream : stream.end();
}
