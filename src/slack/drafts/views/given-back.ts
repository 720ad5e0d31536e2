import { redactSecrets } from "../../../recipe/secrets.ts";
import { context, type Message, message, quote, rich } from "../../blocks/blocks.ts";
import { LIMITS } from "../../limits.ts";
import { chunksOf } from "../../markdown/pieces.ts";

/** Leaves room in a message for the reason. */
const PART = LIMITS.messageText - 500;

/** The reason why a text was not taken, and all of that text, in as many messages as it needs. */
export function givenBack(why: Message, text: string): Message[] {
  const parts = [...chunksOf(redactSecrets(text).text, PART)];
  return parts.map((part, index) =>
    message(
      why.text,
      index === 0 && why.blocks,
      context("What you typed", parts.length > 1 && `part ${index + 1} of ${parts.length}`),
      rich(quote(part, PART)),
    ),
  );
}
