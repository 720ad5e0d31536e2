import type { KnownBlock } from "@slack/types";
import { clip } from "../../recipe/words.ts";
import { refusalOf } from "../api.ts";
import { LIMITS } from "../limits.ts";
import { type Message, plain } from "../views/blocks.ts";
import { escapeText, readable } from "../views/text.ts";

const BLOCKS_REJECTED = /^(invalid_blocks|invalid_blocks_format|msg_blocks_too_long|msg_too_long|invalid_arguments)$/;

/** Escaped first, since Slack counts after escaping, and then never cut inside an entity. */
const fallback = (text: string, max: number): string =>
  clip(escapeText(readable(text)).replace(/@(?=here|channel|everyone)/gi, "@\u200b"), max)
    .replace(/&\w*…$/, "…")
    .toWellFormed();

/** A message as Slack's API takes it. */
export const payloadOf = ({ text, blocks }: Message) => ({
  text: fallback(text, 500),
  blocks,
  unfurl_links: false,
  unfurl_media: false,
});

function textIn(node: unknown): string {
  if (Array.isArray(node)) return node.map(textIn).join("");
  if (typeof node !== "object" || node === null || !("type" in node) || node.type === "actions") return "";
  if ("fallback" in node) return String(node.fallback);
  if ("channel_id" in node) return `#${node.channel_id}`;
  if ("text" in node) return typeof node.text === "string" ? node.text : `${textIn(node.text)}\n`;
  return "elements" in node ? `${textIn(node.elements).trimEnd()}\n` : "";
}

/** Sends a message; if Slack rejects its blocks, then as plain text with its buttons, and last as text alone. */
export async function withFallback<T>(
  message: Message,
  send: (payload: ReturnType<typeof payloadOf>) => Promise<T>,
): Promise<T> {
  const whole = payloadOf(message);
  const orElse = (simpler: () => Promise<T>) => (error: unknown) =>
    BLOCKS_REJECTED.test(refusalOf(error) ?? "") ? simpler() : Promise.reject(error);
  const text = () => textIn(message.blocks).toWellFormed();
  const simple = (): KnownBlock[] => [
    { type: "section", block_id: message.blocks[0]?.block_id, text: plain(text(), LIMITS.section) },
    ...message.blocks.filter((block) => block.type === "actions"),
  ];
  return send(whole)
    .catch(orElse(() => send({ ...whole, blocks: simple() })))
    .catch(orElse(() => send({ ...whole, blocks: [], text: fallback(text(), LIMITS.fallbackText) })));
}
