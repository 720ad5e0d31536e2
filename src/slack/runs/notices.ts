import { refreshCard, refreshOthers } from "../../drafts/refresh.ts";
import type { Threads } from "../../drafts/threads.ts";
import { textsIn } from "../../recipe/paths.ts";
import { slackIdsIn } from "../../recipe/references.ts";
import { findActivation } from "../../store/activations.ts";
import { findReport } from "../../store/journal.ts";
import { findRecipe, findVersion } from "../../store/recipes.ts";
import type { Notice, Run } from "../../store/run-records.ts";
import { readRun } from "../../store/runs.ts";
import { findSetup } from "../../store/setups.ts";
import type { Db } from "../../store/tables.ts";
import { findThread } from "../../store/threads.ts";
import type { Claim } from "../../work/claim.ts";
import { isPerson } from "../audience.ts";
import type { Message } from "../blocks/blocks.ts";
import { named } from "../blocks/text.ts";
import { postAll, postOnce } from "../send/post.ts";
import { dmOf, tell } from "../send/tell.ts";
import type { Slack } from "../slack.ts";
import { threadToShareIn } from "./sharing.ts";
import { inMessages } from "./views/long.ts";
import {
  confirmation,
  endedNotice,
  missedNotice,
  newOwnerNotice,
  notListeningNotice,
  previousMovedNotice,
  skippedNotice,
  turnedOffNotice,
} from "./views/notices.ts";
import { happeningBlocks, heading, runTitle } from "./views/report.ts";
export interface Telling {
  slack: Slack;
  threads: Threads;
  approvers: string[];
}

type TurnedOff = Extract<Notice, { kind: "turned-off" }>;

/** Who should know that a recipe has lost its owner: the first of those closest to it who is still here. */
async function nextClosest({ slack, approvers }: Telling, db: Db, off: TurnedOff): Promise<string | undefined> {
  const [saved, setup] = [await findVersion(db, off.name, off.version), await findSetup(db, off.setup)];
  const named = textsIn(setup?.recipe).flatMap(({ text }) => slackIdsIn(text));
  for (const id of [saved?.by, ...(saved?.editors ?? []), saved?.approver, ...approvers, ...named]) {
    if (id && isPerson(id) && (await slack.people.member(id))) return dmOf(slack, id);
  }
  const channel = setup?.channels.find(({ isShared }) => !isShared);
  const thread = saved?.threadId ? await findThread(db, saved.threadId) : undefined;
  return channel?.id ?? thread?.channel;
}

async function turnedOff(telling: Telling, claim: Claim, key: string, off: TurnedOff): Promise<void> {
  const { slack, threads } = telling;
  const { db } = claim;
  const newest = await findRecipe(db, off.name);
  await refreshOthers(db, threads, { name: off.name, version: newest?.version ?? off.version }, { key, by: off.to });
  if ("by" in off && off.by === off.to) return;
  const channel = off.why === "owner-left" ? await nextClosest(telling, db, off) : await dmOf(slack, off.to);
  if (channel) await postOnce(slack, claim, key, { channel }, turnedOffNotice(off));
  else slack.log.warn({ recipe: off.name }, "turned off, with nobody to tell");
}

async function share(slack: Slack, claim: Claim, key: string, run: Run): Promise<void> {
  const [to, report] = [await threadToShareIn(slack, claim.db, run), await findReport(claim.db, run.id)];
  if (!to || !report) return;
  const blocks = [...heading(run, `Shared by ${named(run.owner)}`), ...(await happeningBlocks(run, report.happenings))];
  await postAll(slack, claim, key, to, inMessages(runTitle(run), blocks));
}

async function showCost({ threads }: Telling, db: Db, key: string, { name, version, draft, owner }: Run) {
  if (draft) await refreshCard(threads, draft.threadId, { key, by: owner });
  else if (version) await refreshOthers(db, threads, { name, version }, { key, by: owner });
}

export async function deliverNotice(telling: Telling, claim: Claim, key: string, what: Notice): Promise<void> {
  const { slack } = telling;
  const { db } = claim;
  const inDm = async (said: Message) =>
    void (await postOnce(slack, claim, key, { channel: await dmOf(slack, what.to) }, said));
  switch (what.kind) {
    case "ended": {
      const { happenings = [] } = (await findReport(db, what.run)) ?? {};
      return inDm(endedNotice(await readRun(db, what.run), happenings, Boolean(await findActivation(db, what.name))));
    }
    case "missed":
      return inDm(missedNotice(what));
    case "skipped":
      return inDm(skippedNotice(what));
    case "previous-moved":
      return inDm(previousMovedNotice(what));
    case "not-listening":
      return inDm(notListeningNotice(what));
    case "new-owner":
      return inDm(newOwnerNotice(what));
    case "turned-off":
      return turnedOff(telling, claim, key, what);
    case "confirmed":
      return what.from.channel ? tell(slack, what.to, what.from, confirmation(what)) : inDm(confirmation(what));
    case "cost":
      return showCost(telling, db, key, await readRun(db, what.run));
    case "share":
      return share(slack, claim, key, await readRun(db, what.run));
  }
}
