import type { KnownBlock } from "@slack/types";
import { escapeText } from "../../recipe/entities.ts";
import { clip } from "../../recipe/words.ts";
import { refusalOf } from "../../tools/slack/api.ts";
import { line, type Message, plain, present, rich } from "../blocks/blocks.ts";
import { plainText } from "../blocks/plain-text.ts";
import { hasTable, withoutTables } from "../blocks/table-rows.ts";
import { literal, readable } from "../blocks/text.ts";
import { LIMITS } from "../limits.ts";
import { chunksOf } from "../markdown/pieces.ts";

const BLOCKS_REJECTED = /^(invalid_blocks|invalid_blocks_format|msg_blocks_too_long|msg_too_long|invalid_arguments)$/;

export type Payload = ReturnType<typeof payloadOf>;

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

export const textAlone = (message: Message, mostText: number): Payload => ({
  ...payloadOf(message),
  blocks: [],
  text: fallback(plainText(message.blocks), mostText),
});

const buttonsOf = ({ blocks }: Message) => blocks.filter(({ type }) => type === "actions");

/** The same text in ever plainer forms. Each keeps the first block's id, by which a post is found again. */
function* plainerForms(message: Message, mostText: number): Generator<Payload> {
  const { block_id } = message.blocks[0] ?? {};
  const form = (blocks: KnownBlock[]) =>
    payloadOf({ ...message, blocks: blocks.map((block, index) => (index === 0 ? { ...block, block_id } : block)) });
  if (hasTable(message)) yield form(withoutTables(message).blocks);
  const pieces = [...chunksOf(plainText(message.blocks), LIMITS.section)];
  yield form(present(rich(line(pieces.flatMap((piece) => literal(piece)))), buttonsOf(message)));
  const sections = pieces.map((piece): KnownBlock => ({ type: "section", text: plain(piece, LIMITS.section) }));
  yield form([...sections, ...buttonsOf(message)]);
  yield textAlone(message, mostText);
}

/** Sends a message, and for as long as Slack rejects its blocks, a plainer form of it. */
export async function withFallback<T>(
  message: Message,
  send: (payload: Payload) => Promise<T>,
  mostText: number = LIMITS.postText,
): Promise<T> {
  const forms = plainerForms(message, mostText);
  const attempt = (payload: Payload): Promise<T> =>
    send(payload).catch((error: unknown) => {
      const refusal = refusalOf(error) ?? "";
      // Where only rich text may follow rich text, buttons are better kept in a new message than dropped.
      const rejected = BLOCKS_REJECTED.test(refusal) || (refusal === "block_mismatch" && !buttonsOf(message).length);
      const plainer = rejected && forms.next().value;
      if (!plainer) throw error;
      return attempt(plainer);
    });
  return attempt(payloadOf(message));
}
