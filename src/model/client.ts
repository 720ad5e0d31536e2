import type Anthropic from "@anthropic-ai/sdk";
import type { Fault } from "../fault.ts";
import type { Network } from "../network.ts";
import { apiFault, modelFault } from "./faults.ts";
import type { Usage } from "./prices.ts";

export interface Connection {
  apiKey?: string;
  workspaceId?: string;
  baseUrl?: string;
  network?: Network;
  model: string;
  /** How long the API may say nothing. A healthy stream can be silent for 30 seconds. */
  silenceMs?: number;
}

export type Effort = "low" | "medium" | "high";

export interface Call {
  system: string;
  user: string;
  effort: Effort;
  maxTokens: number;
  signal?: AbortSignal;
  onWriting(): void;
}

export type Outcome = { usage: Usage } & ({ text: string } | { fault: Fault; retryAfterMs?: number });

const SILENCE_MS = 60_000;
/** Well above and well below any real rate: one bounds the bill of a broken call, the other its length. */
const MOST_TOKENS_A_SECOND = 200;
const LEAST_TOKENS_A_SECOND = 40;

/** A healthy call has begun to answer well within this. */
const SECONDS_TO_BEGIN = 10;

const ACCOUNT_FAULTS = ["MODEL_BILLING", "MODEL_SPEND_LIMIT", "API_WORKSPACE_MISSING", "API_WORKSPACE_INVALID"];

const NO_USAGE: Usage = { input: 0, output: 0, cacheWrite: 0, cacheRead: 0 };

/**
 * The most that a call's input can be billed, with a cold cache. A token is at least a byte, which is all that can be
 * said of a person's text. The system prompt is our own English, which takes over two bytes a token.
 */
export const inputBound = ({ system, user }: Pick<Call, "system" | "user">): Usage => ({
  ...NO_USAGE,
  cacheWrite: Buffer.byteLength(system) - Math.floor(system.length / 2),
  input: Buffer.byteLength(user) + 50,
});

const usageOf = (usage: Anthropic.Usage): Usage => ({
  input: usage.input_tokens ?? 0,
  output: usage.output_tokens ?? 0,
  cacheWrite: usage.cache_creation_input_tokens ?? 0,
  cacheRead: usage.cache_read_input_tokens ?? 0,
});

/** The SDK is loaded at the first call, since most starts of the program never draft. */
async function connect({ apiKey, workspaceId, baseUrl, network, silenceMs = SILENCE_MS }: Connection) {
  // Given no key, the SDK would look for other credentials in the environment and in profile files.
  if (!apiKey) throw modelFault("API_KEY_MISSING");
  const workspace = workspaceId?.trim();
  // A character that no header can carry would fail as if the network had.
  if (workspace && /[^ -~]/.test(workspace)) throw modelFault("API_WORKSPACE_INVALID");
  const sdk = await import("@anthropic-ai/sdk");
  const client = new sdk.Anthropic({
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

  function failure(error: unknown): { fault: Fault; retryAfterMs?: number } {
    if (error instanceof sdk.APIConnectionTimeoutError || error instanceof sdk.APIUserAbortError) {
      return { fault: modelFault("MODEL_TIMED_OUT") };
    }
    if (error instanceof sdk.APIConnectionError) return { fault: modelFault("MODEL_UNREACHABLE") };
    if (!(error instanceof sdk.APIError)) return { fault: modelFault("MODEL_STREAM_CUT") };
    const seconds = Number.parseFloat(error.headers?.get("retry-after") ?? "");
    return {
      fault: apiFault(error, workspace),
      retryAfterMs: seconds >= 0 ? seconds * 1000 : undefined,
    };
  }
  return { client, failure };
}

/** One streamed call. A failure is an outcome, because it may still have been billed. */
export async function callModel(connection: Connection, call: Call): Promise<Outcome> {
  const { client, failure } = await connect(connection);
  const { system, user, effort, maxTokens, signal } = call;
  const stream = client.messages.stream(
    {
      model: connection.model,
      max_tokens: maxTokens,
      output_config: { effort },
      system: [{ type: "text", text: system, cache_control: { type: "ephemeral" } }],
      messages: [{ role: "user", content: user }],
    },
    { signal },
  );

  const startedAt = performance.now();
  let reported: Anthropic.Usage | undefined;
  let began = false;
  let text = "";
  stream.on("streamEvent", (_event, message) => {
    reported = message.usage;
    began = message.content.length > 0;
  });
  stream.once("text", call.onWriting).on("text", (piece) => {
    text += piece;
  });
  // Pings keep a stream from ever counting as silent.
  const deadline = setTimeout(() => stream.abort(), SILENCE_MS + (maxTokens / LEAST_TOKENS_A_SECOND) * 1000);

  try {
    const message = await stream.finalMessage();
    const usage = usageOf(message.usage);
    if (message.stop_reason === "refusal") return { usage, fault: modelFault("MODEL_REFUSED") };
    if (message.stop_reason === "max_tokens" || message.stop_reason === "model_context_window_exceeded") {
      return { usage, fault: modelFault("MODEL_REPLY_TOO_LONG") };
    }
    return { usage, text };
  } catch (error) {
    const seconds = (performance.now() - startedAt) / 1000;
    // A call that never began to answer costs what the API reported, unless we hung up before it had the time to.
    const hungUp = signal?.aborted && seconds < SECONDS_TO_BEGIN;
    if (!began && !hungUp) return { ...failure(error), usage: reported ? usageOf(reported) : NO_USAGE };
    // Output is only reported at the end, and thinking is billed unseen.
    const output = Math.min(maxTokens, Buffer.byteLength(text) + Math.ceil(seconds * MOST_TOKENS_A_SECOND));
    return { ...failure(error), usage: { ...(reported ? usageOf(reported) : inputBound(call)), output } };
  } finally {
    clearTimeout(deadline);
  }
}

/** Tries the key, its workspace, the model and the credit, at no cost. Throws the faults that drafting would report. */
export async function checkModel(connection: Connection): Promise<void> {
  const { client, failure } = await connect({ silenceMs: 15_000, ...connection });
  const { model } = connection;
  await client.models.retrieve(model).catch((error) => {
    throw failure(error).fault;
  });
  // Counting tokens is free, yet is reported to fail without credit. A gateway may not offer it, which is no fault.
  await client.messages.countTokens({ model, messages: [{ role: "user", content: "Hello" }] }).catch((error) => {
    const { fault } = failure(error);
    if (ACCOUNT_FAULTS.includes(fault.code)) throw fault;
  });
}
