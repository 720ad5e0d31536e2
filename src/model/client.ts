import type Anthropic from "@anthropic-ai/sdk";
import { Fault } from "../fault.ts";
import type { Network } from "../network.ts";
import { type Attempt, type Call, mostInputTokensOf } from "./call.ts";
import { apiFailure, type Failure, failure } from "./faults.ts";
import { NO_USAGE, type Usage } from "./prices.ts";

export interface Connection {
  apiKey?: string;
  workspaceId?: string;
  baseUrl?: string;
  network?: Network;
  /** How long the API may say nothing. A healthy stream can be silent for 30 seconds. */
  silenceMs?: number;
}

export interface Listener {
  signal?: AbortSignal;
  /** The response has begun, so other calls can now read its prompt from the cache. */
  onBegin?(): void;
  onWriting(): void;
}

export type Client = Awaited<ReturnType<typeof connect>>;

const SILENCE_MS = 60_000;
/** Well above and well below any real rate: one bounds the bill of a broken call, the other its length. */
const MOST_TOKENS_A_SECOND = 200;
const LEAST_TOKENS_A_SECOND = 40;

/** A healthy call has begun to answer well within this. */
const SECONDS_TO_BEGIN = 10;

const ACCOUNT_FAULTS = ["MODEL_BILLING", "MODEL_SPEND_LIMIT", "API_WORKSPACE_MISSING", "API_WORKSPACE_INVALID"];

/** After these, the answer is not to be used, and none of its tools called. */
const BAD_STOPS: Partial<Record<Anthropic.StopReason, Failure>> = {
  refusal: failure("MODEL_REFUSED"),
  max_tokens: failure("MODEL_REPLY_TOO_LONG"),
  model_context_window_exceeded: failure("MODEL_INPUT_TOO_LONG"),
  schema_enforcement_failed: failure("MODEL_REPLY_MALFORMED"),
};

const faultOf = ({ code, message }: Failure): Fault => new Fault(code, message);

const usageOf = (usage: Anthropic.Usage): Usage => ({
  input: usage.input_tokens ?? 0,
  output: usage.output_tokens ?? 0,
  cacheWrite: usage.cache_creation_input_tokens ?? 0,
  cacheRead: usage.cache_read_input_tokens ?? 0,
});

/** The SDK is loaded at the first call, since most starts of the program never call the model. */
export async function connect({ apiKey, workspaceId, baseUrl, network, silenceMs = SILENCE_MS }: Connection) {
  // Given no key, the SDK would look for other credentials in the environment and in profile files.
  if (!apiKey) throw faultOf(failure("API_KEY_MISSING"));
  const workspace = workspaceId?.trim();
  // A character that no header can carry would fail as if the network had.
  if (workspace && /[^ -~]/.test(workspace)) throw faultOf(failure("API_WORKSPACE_INVALID"));
  const sdk = await import("@anthropic-ai/sdk");
  const api = new sdk.Anthropic({
    apiKey,
    baseURL: baseUrl ?? null,
    fetch: network?.fetch,
    // A blank header is refused, even with a key that needs none.
    defaultHeaders: workspace ? { "anthropic-workspace-id": workspace } : {},
    // Each retry needs its own reservation, and the SDK would also retry spend limits, which never clear.
    maxRetries: 0,
    timeout: silenceMs,
    streamIdleTimeout: silenceMs,
    // Debug logs and traces can hold the system prompt.
    logLevel: "off",
    openTelemetry: false,
  });

  function failureOf(error: unknown): Failure {
    if (error instanceof sdk.APIConnectionTimeoutError || error instanceof sdk.APIUserAbortError) {
      return failure("MODEL_TIMED_OUT");
    }
    if (error instanceof sdk.APIConnectionError) return failure("MODEL_UNREACHABLE");
    if (!(error instanceof sdk.APIError)) return failure("MODEL_STREAM_CUT");
    const seconds = Number.parseFloat(error.headers?.get("retry-after") ?? "");
    return { ...apiFailure(error, workspace), ...(seconds >= 0 && { retryAfterMs: seconds * 1000 }) };
  }

  return { api, failureOf };
}

/** One streamed call. It does not throw, because a failure may still have been billed. */
export async function send(
  { api, failureOf }: Client,
  call: Call,
  { signal, onBegin, onWriting }: Listener,
): Promise<Attempt> {
  if (signal?.aborted) return { ok: false, ...failure("MODEL_CALL_ABORTED"), usage: NO_USAGE };
  const stream = api.messages.stream(requestOf(call), { signal });
  const startedAt = performance.now();
  let reported: Anthropic.Usage | undefined;
  let answering = false;
  let writtenBytes = 0;
  stream.once("text", onWriting).on("streamEvent", (event, message) => {
    reported = message.usage;
    answering = message.content.length > 0;
    if (event.type === "message_start") onBegin?.();
    if (event.type !== "content_block_delta") return;
    if (event.delta.type === "text_delta") writtenBytes += Buffer.byteLength(event.delta.text);
    if (event.delta.type === "input_json_delta") writtenBytes += Buffer.byteLength(event.delta.partial_json);
  });
  // Pings keep a stream from ever counting as silent.
  const deadline = setTimeout(() => stream.abort(), SILENCE_MS + (call.maxTokens / LEAST_TOKENS_A_SECOND) * 1000);

  try {
    const message = await stream.finalMessage();
    const [usage, stopReason] = [usageOf(message.usage), message.stop_reason];
    const bad = stopReason && BAD_STOPS[stopReason];
    // The copy drops the hidden properties that the SDK adds.
    return bad
      ? { ok: false, ...bad, usage }
      : { ok: true, content: structuredClone(message.content), stopReason, usage };
  } catch (error) {
    const failed = { ok: false as const, ...(signal?.aborted ? failure("MODEL_CALL_ABORTED") : failureOf(error)) };
    const seconds = (performance.now() - startedAt) / 1000;
    // A call that never began to answer costs what the API reported, unless we hung up before it had the time to.
    const hungUp = signal?.aborted && seconds < SECONDS_TO_BEGIN;
    if (!answering && !hungUp) return { ...failed, usage: reported ? usageOf(reported) : NO_USAGE };
    // Output is only reported at the end, and thinking is billed unseen.
    const output = Math.min(call.maxTokens, writtenBytes + Math.ceil(seconds * MOST_TOKENS_A_SECOND));
    const input = reported ? usageOf(reported) : { ...NO_USAGE, cacheWrite: mostInputTokensOf(call) };
    return { ...failed, usage: { ...input, output } };
  } finally {
    clearTimeout(deadline);
  }
}

function requestOf({ model, system, messages, tools = [], outputSchema, effort, maxTokens, cachesForAnHour }: Call) {
  const cache_control: Anthropic.CacheControlEphemeral = { type: "ephemeral", ...(cachesForAnHour && { ttl: "1h" }) };
  const format = outputSchema && { type: "json_schema" as const, schema: outputSchema };
  const request: Anthropic.MessageStreamParams = {
    model,
    max_tokens: maxTokens,
    output_config: effort || format ? { effort, format } : undefined,
    tools: tools.length > 0 ? tools : undefined,
    system: system ? [{ type: "text", text: system, cache_control }] : undefined,
    messages,
    // Writing to the cache costs a quarter more, which only a later turn earns back.
    cache_control: tools.length > 0 || messages.length > 1 ? cache_control : undefined,
  };
  // The API refuses the whole request over half an emoji, which cutting a text can leave.
  const wellFormed: typeof request = JSON.parse(
    JSON.stringify(request, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)),
  );
  return wellFormed;
}

/** Tries the key, its workspace, the model and the credit, at no cost. Throws the faults that a call would report. */
export async function checkModel({ model, ...connection }: Connection & { model: string }): Promise<void> {
  const { api, failureOf } = await connect({ silenceMs: 15_000, ...connection });
  await api.models.retrieve(model).catch((error) => {
    throw faultOf(failureOf(error));
  });
  // Counting tokens is free, yet is reported to fail without credit. A gateway may not offer it, which is no fault.
  await api.messages.countTokens({ model, messages: [{ role: "user", content: "Hello" }] }).catch((error) => {
    const why = failureOf(error);
    if (ACCOUNT_FAULTS.includes(why.code)) throw faultOf(why);
  });
}
