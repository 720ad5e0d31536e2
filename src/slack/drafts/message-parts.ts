import type { MessagePart } from "../../store/records.ts";
import { type Fields, fieldsOf, listOf, stringOf } from "../../tools/slack/markup.ts";
import { isForward, readMessage } from "../../tools/slack/message.ts";
import type { SlackAccess } from "../../tools/slack/reading.ts";

/** What it takes to download a file. Slack's full description also holds a preview of its text. */
const filesOf = ({ files }: Fields): Fields[] =>
  listOf(files).map(({ id, name, title, mode, mimetype, size, url_private }) => {
    return { id, name, title, mode, mimetype, size, url_private };
  });

export function authorOf(message: unknown): string {
  const { user, username, bot_profile } = fieldsOf(message);
  return user ? `<@${stringOf(user)}>` : `the app ${stringOf(username ?? fieldsOf(bot_profile).name)}`.trim();
}

/**
 * A message's own content, and each forward in it apart, since other people may be allowed to read that. It asks Slack
 * nothing, so an event can be acknowledged in time: files are left for the worker.
 */
export async function partsOf(slack: SlackAccess, message: unknown, from: string): Promise<MessagePart[]> {
  const fields = fieldsOf(message);
  const attachments = listOf(fields.attachments);
  const own = { ...fields, files: [], attachments: attachments.filter((one) => !isForward(one)) };
  const parts: MessagePart[] = [{ from, ...(await readMessage(slack, own)), files: filesOf(fields) }];
  for (const forward of attachments.filter(isForward)) {
    const files = filesOf(forward);
    const read = await readMessage(slack, { attachments: [{ ...forward, files: files.length > 0 ? [] : undefined }] });
    // Of a forward with no words of its own, the reader gives just a heading.
    const text = read.text.includes("\n") ? read.text : "";
    parts.push({ from: "a forwarded message", ...read, text, files, forwardedFrom: stringOf(forward.channel_id) });
  }
  return parts.filter(({ text, unread, files }) => text || unread.length > 0 || files.length > 0);
}

/** What a message holds beside the words that its writer typed. */
export function partsBesideWords(slack: SlackAccess, message: unknown): Promise<MessagePart[]> {
  const { blocks, attachments, files } = fieldsOf(message);
  const pasted = listOf(blocks).filter(({ type }) => type !== "rich_text");
  return partsOf(slack, { blocks: pasted, attachments, files }, "what was attached to the request");
}
