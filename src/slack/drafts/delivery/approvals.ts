// The messages that show a request for approval: sent once, and all closed when it ends.

import type { ClaimedTurn } from "../../../drafts/claimed-turn.ts";
import type { Team } from "../../../recipe/team.ts";
import { namesIn } from "../../../runs/pin.ts";
import {
  type Approval,
  type Copy,
  endApprovals,
  endedUnshown,
  markShown,
  recordCopies,
} from "../../../store/approvals.ts";
import { findVersion } from "../../../store/recipes.ts";
import { findSetup } from "../../../store/setups.ts";
import type { Db } from "../../../store/tables.ts";
import { findRevision } from "../../../store/threads.ts";
import { findTurn } from "../../../store/turns.ts";
import { refusalOf, threadUrl } from "../../../tools/slack/api.ts";
import { line, list, type Message, message, present, rich } from "../../blocks/blocks.ts";
import { ping } from "../../blocks/text.ts";
import { reachBlocks } from "../../runs/views/start-summary.ts";
import { type Destination, postOnce, update } from "../../send/post.ts";
import { dmOf, tell } from "../../send/tell.ts";
import type { Slack } from "../../slack.ts";
import { type Asked, approvalRequest, requestNotice } from "../views/approval.ts";
import { destinationOf, threadOrDm } from "./root.ts";

export async function findAsked(
  db: Db,
  { threadId, turn }: Pick<Approval, "threadId" | "turn">,
): Promise<Asked | undefined> {
  const asked = await findTurn(db, threadId, turn);
  return asked?.outcome?.kind === "awaiting" ? { ...asked, outcome: asked.outcome } : undefined;
}

async function subjectOf({ bot }: Slack, team: Team, { db, thread }: ClaimedTurn, { request, by }: Asked) {
  const setup = request.kind === "change" ? await findSetup(db, request.setup) : undefined;
  const held =
    request.kind === "save"
      ? await findRevision(db, thread.id, request.revision)
      : request.kind === "change" &&
        request.action !== "archive" &&
        (await findVersion(db, request.name, request.version));
  return {
    team,
    reach:
      setup &&
      present(
        reachBlocks({ setup, named: namesIn(setup, team, setup.inputs, by.id) }, team),
        list(
          "Inputs",
          Object.entries(setup.inputs).map(([name, text]) => `${name}: ${text}`),
          1500,
        ),
      ),
    recipe: held ? held.recipe : undefined,
    threadUrl: thread.private ? undefined : threadUrl(bot, thread),
  };
}

/** One approver who has left, or one deleted message, does not stop the rest. */
const skipIfRefused =
  (slack: Slack) =>
  (err: unknown): undefined => {
    if (!refusalOf(err)) throw err;
    slack.log.warn({ err }, "a request for approval could not be shown in one place");
  };

async function postCopy(
  slack: Slack,
  claimed: ClaimedTurn,
  name: string,
  destination: Destination,
  what: Message,
): Promise<Copy> {
  return { channel: destination.channel, ts: await postOnce(slack, claimed, name, destination, what) };
}

/** `replyName` names the post under the draft. */
export async function askApprovers(
  slack: Slack,
  team: Team,
  claimed: ClaimedTurn,
  replyName: string,
  asked: Asked,
): Promise<void> {
  const id = { threadId: asked.threadId, turn: asked.number };
  const name = `approval:${id.threadId}:${id.turn}`;
  const [request, ...parts] = approvalRequest(asked, await subjectOf(slack, team, claimed, asked));
  const copies: Copy[] = [];
  async function record(copy: Copy): Promise<void> {
    copies.push(copy);
    await claimed.write((tx) => recordCopies(tx, id, copies));
  }

  const reached: string[] = [];
  async function ask(approver: string): Promise<void> {
    if (!(await slack.people.member(approver))) return;
    const dm = await postCopy(slack, claimed, name, { channel: await dmOf(slack, approver) }, request);
    await record(dm);
    reached.push(approver);
    for (const [at, part] of parts.entries()) {
      await postOnce(slack, claimed, `${name}:${at}`, { channel: dm.channel, thread: dm.ts }, part);
    }
  }
  for (const approver of asked.outcome.approvers) await ask(approver).catch(skipIfRefused(slack));

  const state = reached.length > 0 ? reached : ({ reason: "unreachable" } as const);
  if (!Array.isArray(state)) await claimed.write((tx) => endApprovals(tx, id, state));
  const destination = destinationOf(claimed.thread);
  if (!destination) return tell(slack, asked.by.id, asked.from, requestNotice(asked, state));
  await record({
    ...(await postCopy(slack, claimed, replyName, destination, requestNotice(asked, state))),
    inThread: true,
  });
}

/** Makes every copy of the thread's ended requests say how they ended. */
export async function showEndings(slack: Slack, team: Team, claimed: ClaimedTurn): Promise<void> {
  for (const approval of await endedUnshown(claimed.db, { threadId: claimed.thread.id })) {
    const { ending, copies } = approval;
    const asked = await findAsked(claimed.db, approval);
    if (!asked || !ending) continue;
    const [closed] = approvalRequest(asked, await subjectOf(slack, team, claimed, asked), ending);
    const note = requestNotice(asked, ending);
    for (const { channel, ts, inThread } of copies) {
      await update(slack, channel, ts, inThread ? note : closed).catch(skipIfRefused(slack));
    }
    // Every other ending is announced by the turn that caused it, where the person who asked will see it.
    if (ending.reason === "outdated") {
      const destination = await threadOrDm(slack, claimed.thread, asked.by.id);
      const told = message(note.text, rich(line(ping(asked.by.id))), note.blocks);
      await postOnce(slack, claimed, `outdated:${asked.threadId}:${asked.number}`, destination, told).catch(
        skipIfRefused(slack),
      );
    }
    await claimed.write((tx) => markShown(tx, approval));
  }
}
