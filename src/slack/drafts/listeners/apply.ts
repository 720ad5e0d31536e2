import { findThread } from "../../../store/threads.ts";
import { findTurnByKey } from "../../../store/turns.ts";
import { threadUrl } from "../../../tools/slack/api.ts";
import { findPost } from "../../../tools/slack/history.ts";
import { line, type Message, message, notice, rich } from "../../blocks/blocks.ts";
import { link, literal } from "../../blocks/text.ts";
import type { IntentOf } from "../../intents.ts";
import type { Click } from "../../requests/clicks.ts";
import { replaceClicked } from "../../send/tell.ts";
import { askOf, messageKey, readSaid } from "./said.ts";
import { type DraftListening, GONE, startDraft, whyUnusable } from "./start.ts";
import { startWriting, writingsOf } from "./writing.ts";

/** Slack waits three seconds for the click to be acknowledged. */
const READ_MS = 2000;

const ALREADY = notice("Recipebot has already taken that message as a request.");

/** Makes a request of a message that was only offered as one. It was not stored, so it is read again as it is now. */
export async function applyMessage(
  drafting: DraftListening,
  click: Click,
  { channel, ts, thread: threadId, as }: IntentOf<"apply">,
): Promise<Message | undefined> {
  const { slack, db, threads, commands } = drafting;
  const post = await findPost({ ...slack, client: slack.quickClient }, channel, ts, AbortSignal.timeout(READ_MS));
  const said = readSaid(slack.bot, channel, post);
  if (said?.message.user !== click.by.id) return notice("That message is not there any more, so nothing was done.");
  if (await findTurnByKey(db, said.key)) return ALREADY;

  async function inPlaceOfOffer(text: string, url?: string): Promise<Message | undefined> {
    await click.ack();
    const done = message(text, rich(line(literal(`${text} `), url && link(url, "Open it"))));
    return (await replaceClicked(slack, click.body.response_url, done, click.from.thread)) ? undefined : done;
  }

  const asking = { key: said.key, by: click.by, from: { channel, thread: said.root } };
  const writings = as ? writingsOf(said) : [];
  if (as && !threadId) {
    await startWriting(drafting, asking, writings);
    return inPlaceOfOffer("Keeping it as a playbook.");
  }
  const ask = await askOf(slack, said, threadId ? "change" : "new", "as material");
  if (!threadId) return (await startDraft(drafting, asking, ask)) ?? inPlaceOfOffer("Starting a new draft.");

  const whyNot = as ? undefined : whyUnusable(commands, ask.text);
  const thread = await findThread(db, threadId);
  if (whyNot || !thread) return whyNot ?? GONE;
  const first = await findTurnByKey(db, messageKey(channel, ts));
  const replaces = first?.threadId === threadId ? first.number : undefined;
  const typed = thread.channel === channel && thread.root === said.root;
  const result = await threads.request(threadId, { ...asking, request: writings[0] ?? { ...ask, replaces, typed } });
  if (result !== "added") return result === "duplicate" ? ALREADY : GONE;
  return inPlaceOfOffer(
    "Recipebot is on it, and will answer in the draft's thread.",
    typed ? undefined : threadUrl(slack.bot, thread),
  );
}
