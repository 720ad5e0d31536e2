// A click in a private message need not say which thread that message is in, so its blocks' ids do.
import type { App } from "@slack/bolt";
import type { Message } from "../blocks/blocks.ts";

export const markThread = (message: Message, thread?: string): Message =>
  thread
    ? { ...message, blocks: message.blocks.map((block, index) => ({ ...block, block_id: `in:${thread}:${index}` })) }
    : message;

/** Gives such a click the `thread_ts` that any other click in a thread has. */
export function listenForThreadMarks(app: App): void {
  app.use(({ body, next }) => {
    if (body.type === "block_actions" && "container" in body && "actions" in body)
      body.container.thread_ts ??= /^in:([\d.]+):/.exec(body.actions[0]?.block_id ?? "")?.[1];
    return next();
  });
}
