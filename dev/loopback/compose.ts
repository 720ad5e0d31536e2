import type { Block } from "./block-schema.ts";
import { TEAM_ID } from "./cast.ts";
import { permalinkOf, wireFiles } from "./wire.ts";
import { type Message, newId, type Workspace } from "./workspace.ts";

export type Thread = Message | string;

export const threadTs = (thread?: Thread) => (typeof thread === "object" ? (thread.thread_ts ?? thread.ts) : thread);

/** What a person can put in a message besides its text. */
export interface Extras {
  thread?: Thread;
  alsoToChannel?: boolean;
  /** The rich text that Slack's client sends beside the text. */
  blocks?: Block[];
  forward?: Message;
  /** Rows of cells, as pasted from a spreadsheet. */
  table?: string[][];
  /** A snippet, unless its name ends in `.png`, `.pdf` or `.zip`. */
  file?: { name: string; content: string | Buffer };
  /** The name of another app that posts this for them. */
  through?: string;
}

/** What another app posts. It is not held to the blocks that Recipebot may use. */
export interface AppPost extends Partial<Pick<Message, "text" | "blocks" | "attachments">> {
  name?: string;
  thread?: Thread;
  /** Such a post has the subtype `bot_message`, and no `user`. */
  webhook?: boolean;
}

const idOf = (prefix: string, name: string) =>
  prefix + name.toUpperCase().replace(/\W|_/g, "").padEnd(9, "0").slice(0, 9);
const appNamed = (name: string) => ({ id: idOf("B", name), name });

function forwarded(workspace: Workspace, message: Message) {
  const { channel, ts, user, text, blocks, files } = message;
  const author_name = workspace.people.get(user)?.name ?? message.app?.name;
  return {
    is_share: true,
    is_msg_unfurl: true,
    from_url: permalinkOf(message),
    channel_id: channel,
    ts,
    author_id: user,
    author_name,
    text,
    fallback: `${author_name}: ${text}`,
    footer: "Slack Conversation",
    files: wireFiles(workspace, files),
    message_blocks: blocks && [{ team: TEAM_ID, channel, ts, message: { blocks } }],
  };
}

function pasted(table: string[][]) {
  const rows = table.map((row) => row.map((text) => (text ? { type: "raw_text", text } : null)));
  return { fallback: "[no preview available]", blocks: [{ type: "table", rows }] };
}

function uploaded(workspace: Workspace, { name, content }: NonNullable<Extras["file"]>) {
  const [id, bytes] = [newId("F"), Buffer.from(content)];
  workspace.files.set(id, { name, length: bytes.length, content: bytes, completed: true });
  return { id, name, title: name, size: bytes.length };
}

export function compose(workspace: Workspace, extras: Extras): Partial<Message> {
  const { thread, alsoToChannel, blocks, forward, table, file, through } = extras;
  const attachments = [...(forward ? [forwarded(workspace, forward)] : []), ...(table ? [pasted(table)] : [])];
  return {
    thread_ts: threadTs(thread),
    subtype: alsoToChannel ? "thread_broadcast" : file && "file_share",
    ...(blocks && { blocks }),
    ...(attachments.length > 0 && { attachments }),
    ...(file && { files: [uploaded(workspace, file)] }),
    ...(through && { app: appNamed(through) }),
  };
}

export function composeAsApp(workspace: Workspace, { name = "Alerts", thread, webhook, text = "", ...rest }: AppPost) {
  if (!text && !rest.blocks?.length && !rest.attachments?.length) {
    throw new Error("A post needs text, blocks or attachments.");
  }
  const app = appNamed(name);
  const shown = { ...rest, text, app, thread_ts: threadTs(thread) };
  if (webhook) return { ...shown, user: app.id, subtype: "bot_message" as const };
  const user = idOf("U", name);
  workspace.people.set(user, { id: user, name, tz: "UTC", is_bot: true });
  return { ...shown, user };
}
