import type { Progress } from "../../../drafter/contract.ts";
import { progressText } from "../../../drafter/progress.ts";
import { type ClaimedTurn, changeThread } from "../../../drafts/claimed-turn.ts";
import type { Delivery } from "../../../drafts/delivery.ts";
import { refreshOthers } from "../../../drafts/refresh.ts";
import type { Threads } from "../../../drafts/threads.ts";
import { Fault, Unavailable } from "../../../fault.ts";
import type { Outcome } from "../../../store/records.ts";
import type { Db } from "../../../store/tables.ts";
import { findRevision } from "../../../store/threads.ts";
import { refusalOf, unlessRefused } from "../../../tools/slack/api.ts";
import { button, type Message, notice } from "../../blocks/blocks.ts";
import { named } from "../../blocks/text.ts";
import { postOnce, update } from "../../send/post.ts";
import type { ProgressUpdates } from "../../send/progress.ts";
import { tell } from "../../send/tell.ts";
import { beforeDraft, card } from "../views/card.ts";
import { notReadText, partlyRead } from "../views/not-read.ts";
import { resultText } from "../views/outcomes.ts";
import { credentialNotice } from "../views/replies.ts";
import type { Announcing } from "./announce.ts";
import { announce } from "./announce.ts";
import { showEndings } from "./approvals.ts";
import { cardFacts } from "./card-facts.ts";
import { gatherMaterial } from "./material.ts";
import { isQuiet, NOT_READ, placementOf } from "./placement.ts";
import { ensureRoot, leaveIfShared, moveToDm, recheckChannel, tellAside, whoseDm, whyLost } from "./root.ts";
import { readUpload } from "./upload.ts";

const CANNOT_EDIT = /^(cant_update_message|edit_window_closed|block_mismatch)$/;

const DRAFTING = notice("Recipebot is on it. Others will see nothing unless it makes a draft.");

export function createDraftDelivery(known: Announcing, db: Db, threads: Threads, updates: ProgressUpdates): Delivery {
  const { slack, team } = known;

  async function rootView({ thread, turn }: ClaimedTurn, state: Progress | Outcome): Promise<Message> {
    const head = await findRevision(db, thread.id, thread.head);
    if (!head) return beforeDraft(thread, turn, state);
    return card(
      thread,
      head,
      await cardFacts(known, db, thread, head),
      "stage" in state ? `⏳ For ${named(turn.by.id)}: ${progressText(state)}…` : undefined,
    );
  }

  async function refreshRoot(claimed: ClaimedTurn, outcome: Outcome): Promise<void> {
    const { channel, root, id } = claimed.thread;
    if (!channel || !root || !placementOf(claimed, outcome).onCard) return;
    const view = await rootView(claimed, outcome);
    await update(slack, channel, root, view).catch((error: unknown) => {
      if (!CANNOT_EDIT.test(refusalOf(error) ?? "")) throw error;
      return postOnce(slack, claimed, `card:${id}:${claimed.turn.number}`, { channel, thread: root }, view);
    });
  }

  async function deliverHere(claimed: ClaimedTurn, outcome: Outcome): Promise<void> {
    const lateProgress = updates.clear(claimed.thread.id);
    const nowhere = outcome.kind === "failed" && outcome.code === "NOWHERE_TO_POST";
    if (!nowhere && !isQuiet(claimed.thread)) await ensureRoot(slack, claimed, () => rootView(claimed, outcome));
    // Whether a request waits is known only once its approvers have been tried.
    if (outcome.kind === "awaiting") await announce(known, claimed, outcome);
    // Edits have the tightest rate limit, and the answer in the thread need not wait for it.
    const limited = await refreshRoot(claimed, outcome).catch((error: unknown) => {
      if (error instanceof Unavailable && error.retryAfterMs > 0 && outcome.kind === "revised") return error;
      throw error;
    });
    if (outcome.kind !== "awaiting") await announce(known, claimed, outcome);
    if (limited) throw limited;
    if (lateProgress) await lateProgress.then(() => refreshRoot(claimed, outcome));
  }

  /** Moves the thread to a DM if it cannot stay where it is. */
  async function deliverSomewhere(claimed: ClaimedTurn, outcome: Outcome): Promise<void> {
    const { number, request } = claimed.turn;
    // The first turn has only just chosen the channel, unless the model has taken its time since.
    const isFresh = number === 1 && request.kind !== "ask";
    const addsNothingHere = request.kind !== "ask" && placementOf(claimed, outcome).reply === "private";
    if (!isFresh && !addsNothingHere) await leaveIfShared(slack, claimed);
    try {
      await deliverHere(claimed, outcome);
    } catch (error) {
      const why = claimed.thread.root && whyLost(refusalOf(error));
      if (!why) throw error;
      await moveToDm(claimed, await whoseDm(slack, claimed), why);
      await deliverHere(claimed, outcome);
    }
  }

  return {
    async begin(claimed) {
      const { request } = claimed.turn;
      // Until there is a draft, progress on the root repeats the request.
      if (request.kind === "ask" && claimed.thread.head === 0) await leaveIfShared(slack, claimed);
      if (request.kind === "save" && !request.confirmed) await recheckChannel(slack, claimed);
      const { unread, redacted, isPointless } = await gatherMaterial(slack, claimed);
      if (isPointless && !claimed.thread.root) await changeThread(claimed, { quiet: true });
      if (!isPointless && !isQuiet(claimed.thread))
        await ensureRoot(slack, claimed, () => rootView(claimed, { stage: "thinking" }));
      if (redacted.length > 0) await tellAside(slack, claimed.turn, credentialNotice(redacted));
      if (isPointless) throw new Fault(NOT_READ, notReadText(unread));
      if (unread.length > 0) await tellAside(slack, claimed.turn, partlyRead(unread));
      else if (request.kind === "ask" && isQuiet(claimed.thread)) await tellAside(slack, claimed.turn, DRAFTING);
      return request.kind === "write" && request.file ? readUpload(slack, claimed.turn, request.file) : undefined;
    },

    progress(claimed, progress) {
      const { id, channel, root } = claimed.thread;
      const alreadySaid = claimed.turn.number === 1 && progress.stage === "thinking";
      if (!channel || !root || alreadySaid || !placementOf(claimed, progress).onCard) return;
      // A worker that was frozen for a while may find that another has finished the turn.
      updates.show(
        id,
        async () => (await claimed.isHeld()) && update(slack, channel, root, await rootView(claimed, progress)),
      );
    },

    async deliver(claimed, outcome) {
      const { threadId, number, by } = claimed.turn;
      if (outcome.kind === "saved" || outcome.kind === "changed") {
        await refreshOthers(db, threads, outcome, { key: `${threadId}:${number}`, by: by.id, threadId });
      }
      // Nobody asked for a refresh, so a card that is gone is not posted again for it.
      await (outcome.kind === "refreshed"
        ? refreshRoot(claimed, outcome).catch(unlessRefused)
        : deliverSomewhere(claimed, outcome));
      await showEndings(slack, team, claimed);
    },

    async apologise({ thread, turn }, outcome) {
      if (outcome.kind === "refreshed") return;
      const happened =
        outcome.kind === "revised" ? `The draft is stored, as revision ${outcome.revision}.` : resultText(outcome);
      const refine = button("Refine", { do: "refine", thread: thread.id, revision: thread.head });
      const sorry = notice(
        `Recipebot could not show its answer properly. ${happened} If this keeps happening, ask whoever runs it to look at its log.`,
        thread.root && refine,
      );
      await tell(slack, turn.by.id, turn.from, sorry);
      if (turn.number > 1 || !thread.channel || !thread.root) return;
      // Trying this again would repeat the apology above.
      await update(slack, thread.channel, thread.root, sorry).catch((err) =>
        slack.log.warn({ thread: thread.id, err }, "card not updated"),
      );
    },
  };
}
