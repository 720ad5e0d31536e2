import type { App } from "@slack/bolt";
import * as z from "zod";
import { Unavailable } from "../../../fault.ts";
import { hasRootInDoubt } from "../../../store/posts.ts";
import { findThreadAt, isMember } from "../../../store/threads.ts";
import { typedText } from "../../../tools/slack/markup.ts";
import type { Message } from "../../blocks/blocks.ts";
import { asMember, MEMBERS_ONLY } from "../../requests/members.ts";
import { tell } from "../../send/tell.ts";
import { type DraftListening, startDraft, whyUnusable } from "./start.ts";

/** A message that a person wrote: not a bot's, an edit, a deletion or a join. */
const saidSchema = z.object({
  type: z.string(),
  subtype: z.enum(["thread_broadcast", "file_share"]).optional(),
  bot_id: z.null().optional(),
  user: z.string(),
  text: z.string(),
  channel: z.string(),
  ts: z.string(),
  thread_ts: z.string().optional(),
  parent_user_id: z.string().optional(),
});

/** Only stores. If it throws, Slack is not acknowledged and sends the event again. */
async function storeMessage(drafting: DraftListening, event: unknown): Promise<void> {
  const said = saidSchema.safeParse(event).data;
  if (!said) return;
  const { db, slack } = drafting;
  const { bot } = slack;
  const { channel, user, thread_ts: root } = said;
  const mention = new RegExp(`<@${bot.userId}(\\|[^>]*)?>[:,]?`, "g");
  const mentioned = said.text.search(mention) >= 0;
  const inDm = channel.startsWith("D");

  // A reply can arrive before the post of its root has been recorded. Recording it ends the doubt and gives the
  // thread its root at once, so in this order one of the two reads sees it.
  const inDoubt = said.parent_user_id === bot.userId && (await hasRootInDoubt(db, channel));
  const thread = root ? await findThreadAt(db, channel, root) : undefined;
  if (!thread && inDoubt) throw new Unavailable("This reply may belong to a thread whose root is not recorded yet");
  const text = typedText(said.text.replace(mention, ""));
  const forUs =
    mentioned || (text && (thread ? thread.status === "open" && (await isMember(db, thread.id, user)) : inDm));
  if (!forUs) return;

  const by = await slack.people.member(user);
  const asking = by && { key: `message:${channel}:${said.ts}`, by, from: { channel, thread: root } };
  let answer: Message | undefined = MEMBERS_ONLY;
  if (asking && !thread) answer = await startDraft(drafting, asking, text);
  if (asking && thread) {
    answer = whyUnusable(drafting.commands, text);
    if (!answer) await drafting.threads.request(thread.id, { ...asking, request: { kind: "ask", text, typed: true } });
  }
  // A mention in a channel comes as two events, and is answered for one of them.
  const isTwin = mentioned && said.type === (inDm ? "app_mention" : "message");
  if (answer && !isTwin) await tell(slack, user, inDm && !root ? {} : { channel, thread: root }, answer);
}

export function listenForMessages(app: App, drafting: DraftListening): void {
  app.event("message", ({ event }) => storeMessage(drafting, event));
  app.event("app_mention", ({ event }) => storeMessage(drafting, event));

  app.shortcut({ type: "message_action", callback_id: "draft_from_message" }, async ({ shortcut, ack }) => {
    const { user, channel, message, trigger_id, response_url } = shortcut;
    // A message with replies has a `thread_ts` too, but stands in the channel.
    const thread = message.thread_ts === message.ts ? undefined : message.thread_ts;
    const from = { channel: channel.id, thread, responseUrl: response_url };
    const text = typedText(message.text ?? "");
    const answer = await asMember(drafting.slack, user.id, (by) =>
      startDraft(drafting, { key: `shortcut:${trigger_id}`, by, from }, text),
    );
    await ack();
    if (answer) await tell(drafting.slack, user.id, from, answer);
  });
}
