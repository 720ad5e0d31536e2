import { createHash } from "node:crypto";
import { type Block, blocksIn, cacheLifeOf, type Prompt, textIn, unmarked } from "./model-request.ts";

/** No tokenizer for the current models exists offline, so a token is this many UTF-8 bytes. Thinking is not counted. */
export const BYTES_PER_TOKEN = 3.5;

const SHORTEST_CACHED_PREFIX = 1024;
const CACHE_LIFE_MS = { "5m": 5 * 60_000, "1h": 60 * 60_000 };
const LOOK_BACK_BLOCKS = 20;
/** The instructions that the API adds for using tools. */
const TOOLS_PREAMBLE = " ".repeat(350 * BYTES_PER_TOKEN);

export const estimateTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

export interface BilledUsage {
  input_tokens: number;
  cache_creation_input_tokens: number;
  cache_creation: { ephemeral_5m_input_tokens: number; ephemeral_1h_input_tokens: number };
  cache_read_input_tokens: number;
  output_tokens: number;
}

export const noUsage = (): BilledUsage => ({
  input_tokens: 0,
  cache_creation_input_tokens: 0,
  cache_creation: { ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: 0 },
  cache_read_input_tokens: 0,
  output_tokens: 0,
});

function billedText(block: Block): string {
  if (block.type === "tool_use") return JSON.stringify(block.input);
  return textIn(block.type === "tool_result" ? block.content : [block]);
}

/** The prompt up to each of its blocks, in the order in which the API reads them. */
function prefixesOf(prompt: Prompt) {
  const { model, tools, system, output_config } = prompt;
  const format = output_config?.format;
  const parts = [
    ...tools.map((tool, at) => ({ part: tool, text: (at === 0 ? TOOLS_PREAMBLE : "") + unmarked(tool) })),
    ...(format ? [{ part: format, text: unmarked(format) }] : []),
    ...[...system, ...blocksIn(prompt)].map((block) => ({ part: block, text: billedText(block) })),
  ];
  const hash = createHash("sha256").update(model);
  let bytes = 0;
  return parts.map(({ part, text }, at) => {
    bytes += Buffer.byteLength(text);
    return {
      key: hash.update(unmarked(part)).copy().digest("base64"),
      tokens: Math.ceil(bytes / BYTES_PER_TOKEN),
      marked: cacheLifeOf(part) ?? (at === parts.length - 1 ? cacheLifeOf(prompt) : undefined),
    };
  });
}

/**
 * Bills a request's input as it arrives. `cache` maps each stored prefix to when it expires. The request's own are
 * stored by `begin`, since an entry exists only once its response has begun.
 */
export function billInput(prompt: Prompt, cache = new Map<string, number>()) {
  const prefixes = prefixesOf(prompt);
  const marks = prefixes.filter(({ marked, tokens }) => marked && tokens >= SHORTEST_CACHED_PREFIX);
  const hit = prefixes.findLast(
    ({ key }, at) =>
      (cache.get(key) ?? 0) > Date.now() && prefixes.slice(at, at + LOOK_BACK_BLOCKS).some(({ marked }) => marked),
  );
  const [read = 0, cached = 0, tokens = 0] = [hit, marks.at(-1), prefixes.at(-1)].map((prefix) => prefix?.tokens);
  return {
    tokens,
    begin(): BilledUsage {
      for (const { key, marked = "5m" } of hit ? [hit, ...marks] : marks)
        cache.set(key, Date.now() + CACHE_LIFE_MS[marked]);
      const forAnHour = Math.max(0, (marks.findLast(({ marked }) => marked === "1h")?.tokens ?? 0) - read);
      return {
        input_tokens: tokens - cached,
        cache_creation_input_tokens: cached - read,
        cache_creation: { ephemeral_5m_input_tokens: cached - read - forAnHour, ephemeral_1h_input_tokens: forAnHour },
        cache_read_input_tokens: read,
        output_tokens: 0,
      };
    },
  };
}

/** As much of a reply as `max_tokens` lets through. */
export const fitToTokens = (text: string, tokens: number): string =>
  Buffer.from(text).toString("utf8", 0, Math.floor(tokens * BYTES_PER_TOKEN));
