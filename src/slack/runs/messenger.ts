import { Fault } from "../../fault.ts";
import { textOf } from "../../recipe/expand.ts";
import { clip, oneLine } from "../../recipe/words.ts";
import { questionName } from "../../runs/approvals.ts";
import type { ClaimedRun, Messenger } from "../../runs/messenger.ts";
import { recordConversation } from "../../store/conversations.ts";
import { findReport } from "../../store/journal.ts";
import { findPost } from "../../store/posts.ts";
import type { Store } from "../../store/store.ts";
import { refusalOf, threadUrl, unlessRefused } from "../../tools/slack/api.ts";
import { named } from "../blocks/text.ts";
import type { Destination } from "../send/post.ts";
import { findPosted, marked, postAll, postKey, postOnce, update } from "../send/post.ts";
import type { ProgressUpdates } from "../send/progress.ts";
import { dmOf } from "../send/tell.ts";
import type { Telling } from "./notices.ts";
import { deliverNotice } from "./notices.ts";
import { threadToShareIn } from "./sharing.ts";
import { approvalMessages, reminder } from "./views/approval.ts";
import { inMessages } from "./views/long.ts";
import { byline, messagePages, playbookByline, resultPieces } from "./views/message.ts";
import { stateMessages } from "./views/report.ts";

interface Messaging extends Telling {
  store: Store;
  updates: ProgressUpdates;
}

/** Addresses, code, quotations, and headings over text of their own: a question mark in these is not for the person. */
const ASKS_NOTHING = /https?:\S+|```[\s\S]*?```|^>.*|^(?:#+ .*|\*\*[^*\n]+\*\*)$(?=\s+[^\s*\d-])/gm;

const refusedFor =
  (recipient: string) =>
  (error: unknown): never => {
    const refusal = refusalOf(error);
    if (!refusal) throw error;
    throw new Fault(
      "NOT_SENT",
      `Slack did not take the message for ${named(recipient)} (${refusal}). Check that Recipebot may post there.`,
    );
  };

export function createMessenger(messaging: Messaging): Messenger {
  const { slack, store, updates } = messaging;
  const { db } = store;
  const dm = async (person: string): Promise<Destination> => ({ channel: await dmOf(slack, person) });

  async function showState({ claim, run }: ClaimedRun, step?: string): Promise<void> {
    const [key, to] = [`state:${run.id}`, await dm(run.owner)];
    const report = run.endedAt ? await findReport(db, run.id) : undefined;
    const mayShare = Boolean(run.endedAt && (await threadToShareIn(slack, db, run)));
    const [first, ...more] = await stateMessages(run, report, { step, mayShare });
    const known = (await findPost(db, postKey(key, to.channel)))?.ts;
    const ts = known ?? (await postOnce(slack, claim, key, to, first));
    // An earlier attempt, whose outcome was unknown, may have posted an earlier state.
    if (known || run.state !== "running") await update(slack, to.channel, ts, first);
    for (const [at, part] of more.entries())
      await postOnce(slack, claim, `${key}:${run.retries}:${at}`, { ...to, thread: ts }, part);
  }

  return {
    async send({ claim, run }, key, to, pieces, signal) {
      const blocks = (await messagePages(pieces, { pings: true })).flat();
      const messages = inMessages(clip(oneLine(textOf(pieces)), 300), blocks, byline(run));
      const post = async () => postAll(slack, claim, key, "person" in to ? await dm(to.person) : to, messages, signal);
      await post().catch(refusedFor("person" in to ? to.person : to.channel));
    },

    async answer({ claim, run }, key, place, text, signal) {
      const to = place ?? (await dm(run.owner).catch(refusedFor(run.owner)));
      const asked = /[?？]/.test(text.replace(ASKS_NOTHING, ""));
      const blocks = (await messagePages(resultPieces(text), { pings: true })).flat();
      const messages = inMessages(clip(oneLine(text), 300), blocks, playbookByline(run, to, asked));
      const ts = await postAll(slack, claim, key, to, messages, signal).catch(refusedFor(to.channel));
      await claim.write(async (tx) => {
        for (const thread of to.thread ? [to.thread] : [ts, ""])
          await recordConversation(tx, { channel: to.channel, thread, person: run.owner }, run.id, asked);
      });
    },

    async askApprover({ claim, run }, key, asked) {
      async function ask() {
        const to = await dm(asked.approver);
        return { channel: to.channel, ts: await postAll(slack, claim, key, to, await approvalMessages(run, asked)) };
      }
      return ask().catch(refusedFor(asked.approver));
    },

    async remindApprover({ claim, run }, key, asked) {
      const { channel = "", ts } = asked.message ?? {};
      const url = threadUrl(slack.bot, { channel, root: ts });
      await postOnce(slack, claim, key, { channel }, reminder(run, asked, url)).catch(unlessRefused);
    },

    async showDecision({ run }, decision) {
      async function show() {
        const { channel } = decision.message ?? (await dm(decision.approver));
        // The question may have gone up just before a crash or a Cancel, and never been recorded.
        const name = questionName(run, decision);
        const ts = decision.message?.ts ?? (await findPosted(slack, db, name, channel));
        const [question] = await approvalMessages(run, decision);
        // It keeps its mark, or whoever is still looking for it would ask again.
        if (ts) await update(slack, channel, ts, { ...question, blocks: marked(question, postKey(name, channel)) });
      }
      await show().catch(unlessRefused);
    },

    async showState(claimed) {
      await updates.clear(claimed.run.id);
      await showState(claimed);
    },

    showProgress: (claimed, step) =>
      updates.show(claimed.run.id, async () => (await claimed.claim.isHeld()) && showState(claimed, step)),

    tell: (claim, key, notice) => deliverNotice(messaging, claim, key, notice),
  };
}
