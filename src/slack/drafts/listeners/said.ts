// What a person's message asks for.

import * as z from "zod";
import { MAX_DESCRIPTION } from "../../../drafter/contract.ts";
import { isDmChannel } from "../../../recipe/recipients.ts";
import type { Source } from "../../../store/records.ts";
import type { Identity } from "../../../tools/slack/api.ts";
import { parentOf } from "../../../tools/slack/history.ts";
import { typedText } from "../../../tools/slack/markup.ts";
import type { Slack } from "../../slack.ts";
import { partsBesideWords } from "../message-parts.ts";
import type { Ask } from "./start.ts";

/** A message with a writer: not a webhook's, a deletion or a join. */
const saidSchema = z.looseObject({
  subtype: z.enum(["thread_broadcast", "file_share"]).optional(),
  bot_id: z.string().nullish(),
  user: z.string(),
  text: z.string().default(""),
  ts: z.string(),
  thread_ts: z.string().optional(),
  parent_user_id: z.string().optional(),
  edited: z.object({ ts: z.string() }).optional(),
});

export interface Said {
  message: z.infer<typeof saidSchema>;
  channel: string;
  /** The thread that it is a reply in. */
  root?: string;
  inDm: boolean;
  mentioned: boolean;
  /** Without the mention. */
  words: string;
  /** The same for each delivery of one wording. */
  key: string;
}

/** The request of someone who points at something and says nothing. */
export const DRAFT_FROM_THIS = "Draft a recipe from this.";
const USE_THIS = "Take this into account.";

/** The key of a message as it was first written. */
export const messageKey = (channel: string, ts: string): string => `message:${channel}:${ts}`;

export function readSaid(bot: Identity, channel: string, payload: unknown): Said | undefined {
  const message = saidSchema.safeParse(payload).data;
  if (!message || message.user === bot.userId) return undefined;
  const mention = new RegExp(`<@${bot.userId}(\\|[^>]*)?>[:,]?`, "g");
  return {
    message,
    channel,
    root: parentOf(message),
    inDm: isDmChannel(channel),
    mentioned: message.text.search(mention) >= 0,
    words: typedText(message.text.replace(mention, "")),
    key: messageKey(channel, message.ts) + (message.edited ? `:${message.edited.ts}` : ""),
  };
}

/** A request for a new draft also points at the thread that it is made in. `tooLong` says how to take words that are too many for one. */
export async function askOf(slack: Slack, said: Said, wants: "new" | "change", tooLong?: "as material"): Promise<Ask> {
  const { message, channel, root } = said;
  const words = tooLong && said.words.length > MAX_DESCRIPTION ? "" : said.words;
  const sources: Source[] = await partsBesideWords(slack, message);
  if (words !== said.words)
    sources.unshift({ from: "the text that was sent", text: said.words, unread: [], files: [] });
  if (wants === "new" && root) sources.push({ channel, root, before: message.ts });
  if (sources.length === 0) return { kind: "ask", text: words };
  return { kind: "ask", text: words || (wants === "new" ? DRAFT_FROM_THIS : USE_THIS), sources };
}
