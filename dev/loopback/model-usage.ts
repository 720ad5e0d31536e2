import type { MessagesRequest } from "./model-rules.ts";

/** No tokenizer for the current models exists offline, so a token is this many UTF-8 bytes. Thinking is not counted. */
export const BYTES_PER_TOKEN = 3.5;

const SHORTEST_CACHED_PREFIX = 1024;
const CACHE_LIFE_MS = 5 * 60_000;

export const estimateTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

export interface BilledUsage {
  input_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
  output_tokens: number;
}

export const noUsage = (): BilledUsage => ({
  input_tokens: 0,
  cache_creation_input_tokens: 0,
  cache_read_input_tokens: 0,
  output_tokens: 0,
});

/** Bills a request's input. `cache` maps each prefix seen to when it expires; a read renews it. */
export function billInput(request: MessagesRequest, cache: Map<string, number>): BilledUsage {
  const blocks = [...request.system, ...request.messages.flatMap((message) => message.content)];
  const join = (some: typeof blocks) => some.map((block) => block.text).join("");
  const marked = blocks.findLastIndex((block) => block.cache_control) + 1;
  const prefix = join(blocks.slice(0, marked));
  const cached = estimateTokens(prefix);
  if (cached < SHORTEST_CACHED_PREFIX) return { ...noUsage(), input_tokens: estimateTokens(join(blocks)) };

  const key = `${request.model}\n${prefix}`;
  const warm = (cache.get(key) ?? 0) > Date.now();
  cache.set(key, Date.now() + CACHE_LIFE_MS);
  return {
    ...noUsage(),
    input_tokens: estimateTokens(join(blocks.slice(marked))),
    [warm ? "cache_read_input_tokens" : "cache_creation_input_tokens"]: cached,
  };
}

/** As much of a reply as `max_tokens` lets through. */
export const fitToTokens = (text: string, tokens: number): string =>
  Buffer.from(text).toString("utf8", 0, Math.floor(tokens * BYTES_PER_TOKEN));
