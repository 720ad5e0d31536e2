import { block } from "../../recipe/markdown.ts";
import { clip, oneLine } from "../../recipe/words.ts";
import {
  blocksText,
  type Fields,
  fieldsOf,
  lines,
  linkText,
  listOf,
  mrkdwnText,
  prefixed,
  stringOf,
} from "./markup.ts";
import type { SlackAccess } from "./reading.ts";
import { isText, readSnippet } from "./snippet.ts";

export interface MessageText {
  text: string;
  /** Each finishes "Not read:", such as "the file plan.pdf: it is not text". */
  unread: string[];
}

interface Options {
  signal?: AbortSignal;
  /** How many more files may be downloaded. Messages that are read together share one. */
  downloads?: { left: number };
}

export const MOST_DOWNLOADS = 5;
const PREVIEW_CHARACTERS = 300;

export const isForward = ({ is_share, is_msg_unfurl }: Fields): boolean => Boolean(is_share || is_msg_unfurl);

/** The words of a legacy attachment. Its `fallback` repeats them, for screens that cannot draw it. */
function attachmentText(attachment: Fields, unread: string[]): string {
  const { pretext, author_name, title, title_link, text, fields, blocks, actions, footer, fallback } = attachment;
  if (attachment.image_url) unread.push("an image");
  const shown = lines([
    mrkdwnText(pretext),
    mrkdwnText(author_name),
    linkText(stringOf(title_link), mrkdwnText(title)),
    mrkdwnText(text),
    ...listOf(fields).map(({ title, value }) => [title, value].map(mrkdwnText).filter(Boolean).join(": ")),
    blocksText(blocks, unread),
    ...listOf(actions).map(({ url, text }) => (url ? linkText(stringOf(url), mrkdwnText(text)) : "")),
    mrkdwnText(footer),
  ]);
  return shown || (fallback === "[no preview available]" ? "" : mrkdwnText(fallback));
}

/** All that a message says, from an event, a shortcut or the history. People stay as `<@U…>`. */
export async function readMessage(slack: SlackAccess, message: unknown, options: Options = {}): Promise<MessageText> {
  const { signal, downloads = { left: MOST_DOWNLOADS } } = options;
  const unread: string[] = [];

  async function fileText(file: Fields): Promise<string> {
    if (file.mode === "tombstone") return "";
    const name = clip(oneLine(stringOf(file.name ?? file.title ?? file.id)), 100);
    const { text, gap } = await contentOf(file);
    if (gap) unread.push(`${text ? "the rest of " : ""}the file ${name}: ${gap}`);
    return text ? `File ${name}:\n${block(text.trimEnd())}` : "";
  }

  async function contentOf(file: Fields): ReturnType<typeof readSnippet> {
    if (!file.url_private) return { gap: "Slack gave no address for it" };
    if (!isText(file)) return { gap: "it is not text" };
    return downloads.left-- > 0
      ? readSnippet(slack, file, signal)
      : { gap: "there are too many files to read at once" };
  }

  async function forwardText(forward: Fields): Promise<string> {
    const { author_id, author_name, channel_id, text, files, attachments, message_blocks } = forward;
    const blocks = forward.blocks ?? listOf(message_blocks).flatMap((one) => listOf(fieldsOf(one.message).blocks));
    const id = /^[UW]/.test(stringOf(author_id)) ? `<@${author_id}>` : "";
    const author = [oneLine(stringOf(author_name)), id].filter(Boolean).join(" ");
    const source = `${author && ` from ${author}`}${channel_id ? ` in <#${stringOf(channel_id)}>` : ""}`;
    const content = await whole({ text, blocks, files, attachments });
    if (!content && !files) unread.push("a forwarded message: Slack did not pass on what it says");
    return lines([`Forwarded${source}:`, prefixed("> ", content)]);
  }

  function attached(attachment: Fields): Promise<string> | string {
    if (isForward(attachment)) return forwardText(attachment);
    if (!attachment.original_url || attachment.is_app_unfurl) return attachmentText(attachment, unread);
    const preview = oneLine([attachment.title, attachment.text].map(mrkdwnText).filter(Boolean).join(": "));
    return preview && `Link preview: ${clip(preview, PREVIEW_CHARACTERS)}`;
  }

  async function whole({ text, blocks, attachments, files }: Fields): Promise<string> {
    // Beside blocks, `text` only repeats them for notifications.
    const parts = [blocksText(blocks, unread) || mrkdwnText(text)];
    for (const attachment of listOf(attachments)) parts.push(await attached(attachment));
    for (const file of listOf(files)) parts.push(await fileText(file));
    return lines([...new Set(parts)]);
  }

  return { text: await whole(fieldsOf(message)), unread };
}
