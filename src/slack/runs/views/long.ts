import type { KnownBlock } from "@slack/types";
import type { Message } from "../../blocks/blocks.ts";
import { context, message } from "../../blocks/blocks.ts";
import { inPages } from "../../markdown/pages.ts";
/** One message, and the replies under it that hold what does not fit. `foot` ends the first. */
export function inMessages(
  text: string,
  blocks: KnownBlock[],
  ...foot: (KnownBlock | undefined)[]
): [Message, ...Message[]] {
  const [first, ...more] = inPages(blocks);
  const part = (at: number) => `Part ${at + 2} of ${more.length + 1}`;
  return [
    message(text, first, context(more.length > 0 && "This goes on in the thread."), ...foot),
    ...more.map((page, at) => message(part(at), page, context(part(at)))),
  ];
}
