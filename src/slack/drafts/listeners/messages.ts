import type { App } from "@slack/bolt";
import * as z from "zod";
import { MAX_DESCRIPTION } from "../../../drafter/contract.ts";
import { Unavailable } from "../../../fault.ts";
import { hasRootInDoubt } from "../../../store/posts.ts";
import type { Person, Thread } from "../../../store/records.ts";
import { findThreadAt, isMember } from "../../../store/threads.ts";
import { findTurnByKey } from "../../../store/turns.ts";
import { parentOf } from "../../../tools/slack/history.ts";
import { type Message, notice } from "../../blocks/blocks.ts";
import { asMember, MEMBERS_ONLY } from "../../requests/members.ts";
import { tell } from "../../send/tell.ts";
import { authorOf, partsOf } from "../message-parts.ts";
import { offerMessage } from "../views/offers.ts";
import { browse } from "./browsing.ts";
import { offerFor } from "./doubts.ts";
import { askOf, DRAFT_FROM_THIS, readSaid, type Said } from "./said.ts";
import { type DraftListening, startDraft, whyUnusable } from "./start.ts";
import { takeAsWriting } from "./writing.ts";

/** Gives another feature the first look at a message outside a draft's thread. It may answer only if `mayAnswer`. */
type IsTaken = (said: Said, mayAnswer: boolean) => Promise<boolean>;

const eventSchema = z.object({
  type: z.string(),
  channel: z.string(),
  subtype: z.string().optional(),
  message: z.unknown().optional(),
  previous_message: z.object({ text: z.string().default("") }).optional(),
});

/** Thanks, praise and emoji, which are not worth an offer. */
const SMALL_TALK =
  /^(?:(?:thanks|thank you|thx)\b(?: so much| very much| a lot)?(?:,? <@[A-Z\d]+>)?|(?:ok|okay|nice|great|cool|perfect|lgtm|looks good|\+1)\b|:[\w+-]+:|[^\p{L}\p{N}:])+$/iu;

async function isForUs({ db }: DraftListening, said: Said, thread?: Thread): Promise<boolean> {
  if (said.mentioned) return true;
  if (!thread) return said.inDm;
  return thread.status === "saved" || (thread.status === "open" && isMember(db, thread.id, said.message.user));
}

/** Stores the request that a message makes, if it makes one. Resolves to what to tell its writer. */
async function answerTo(
  drafting: DraftListening,
  said: Said,
  by: Person,
  thread?: Thread,
): Promise<Message | undefined> {
  const { slack, db, commands, threads } = drafting;
  const { key, channel, root, words, mentioned } = said;
  // By now the draft that it made may be saved, and a second delivery would look like a reply to that.
  if (await findTurnByKey(db, key)) return undefined;
  const asking = { key, by, from: { channel, thread: root } };
  const written = await takeAsWriting(drafting, said, asking, thread);
  if (written) return written.offer;
  const ask = await askOf(slack, said, thread ? "change" : "new");
  if (!ask.text && !mentioned) return undefined;
  const onlyWords = ask.text === words && !ask.sources?.some((source) => "text" in source);
  const screen = !thread && onlyWords && (await browse(drafting, words, by.id));
  const whyNot = screen || whyUnusable(commands, ask.text);
  if (whyNot) return whyNot;

  const offer = await offerFor(db, said, thread);
  // An "ok" under an approval's question must not seem to have answered it.
  if (offer && offer.why !== "reply" && onlyWords && SMALL_TALK.test(words)) return undefined;
  if (offer) return offerMessage(offer, { channel, ts: said.message.ts });
  if (!thread) return startDraft(drafting, asking, ask);
  await threads.request(thread.id, { ...asking, request: { ...ask, typed: true } });
  return undefined;
}

/** Only stores. If it throws, Slack is not acknowledged and sends the event again. */
async function storeMessage(drafting: DraftListening, isTaken: IsTaken, payload: unknown): Promise<void> {
  const { db, slack } = drafting;
  const event = eventSchema.safeParse(payload).data;
  const isChange = event?.subtype === "message_changed";
  const said = event && readSaid(slack.bot, event.channel, isChange ? event.message : payload);
  if (!said) return;
  const { message, channel, root, inDm, mentioned } = said;
  // Slack also reports a change when it adds a link's preview, and may repeat a mention when its message is edited.
  if (isChange ? !message.edited || message.text === event.previous_message?.text : message.edited) return;

  // A reply can arrive before the post of its root has been recorded. Recording it ends the doubt and gives the
  // thread its root at once, so in this order one of the two reads sees it.
  const inDoubt = message.parent_user_id === slack.bot.userId && (await hasRootInDoubt(db, channel));
  const thread = root ? await findThreadAt(db, channel, root) : undefined;
  if (!thread && inDoubt) throw new Unavailable("This reply may belong to a thread whose root is not recorded yet");
  // A mention in a channel comes as two events, and is answered for one of them. Of an app's post, and of an edit,
  // only `message` is sure to come.
  const answered = inDm || isChange || message.bot_id || !mentioned ? "message" : "app_mention";
  if (!thread && (await isTaken(said, event.type === answered))) return;
  if (!(await isForUs(drafting, said, thread))) return;

  const by = await slack.people.member(message.user);
  // An app gets no answer, and nor does a guest who only talks under a saved card.
  const isBystander = message.bot_id || (thread?.status === "saved" && !mentioned);
  const answer = by ? await answerTo(drafting, said, by, thread) : !isBystander && MEMBERS_ONLY;
  if (answer && event.type === answered)
    await tell(slack, message.user, inDm && !root ? {} : { channel, thread: root }, answer);
}

/** One's own words are a request. Anyone else's are material: "me" in them is someone else, and they give no orders. */
async function shortcutRequest({ slack }: DraftListening, channel: string, message: unknown, by: Person) {
  const said = readSaid(slack.bot, channel, message);
  const isOwn = said?.message.user === by.id && said.words && said.words.length <= MAX_DESCRIPTION;
  if (isOwn) return askOf(slack, { ...said, root: undefined }, "new");
  const sources = await partsOf(slack, message, `a message by ${authorOf(message)}`);
  return sources.length > 0 ? ({ kind: "ask", text: DRAFT_FROM_THIS, sources } as const) : undefined;
}

export function listenForMessages(app: App, drafting: DraftListening, isTaken: IsTaken): void {
  app.event("message", ({ event }) => storeMessage(drafting, isTaken, event));
  app.event("app_mention", ({ event }) => storeMessage(drafting, isTaken, event));

  app.shortcut({ type: "message_action", callback_id: "draft_from_message" }, async ({ shortcut, ack }) => {
    const { user, channel, message, trigger_id, response_url } = shortcut;
    const from = { channel: channel.id, thread: parentOf(message), responseUrl: response_url };
    const answer = await asMember(drafting.slack, user.id, async (by) => {
      const ask = await shortcutRequest(drafting, channel.id, message, by);
      if (!ask) return notice("That message has nothing that Recipebot can read, so nothing was drafted.");
      return startDraft(drafting, { key: `shortcut:${trigger_id}`, by, from }, ask);
    });
    await ack();
    if (answer) await tell(drafting.slack, user.id, from, answer);
  });
}
