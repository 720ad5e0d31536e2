import { findPost } from "../../store/posts.ts";
import type { Outcome, Turn } from "../../store/records.ts";
import { findRevision } from "../../store/threads.ts";
import type { Job } from "../../threads/job.ts";
import { refusalOf, threadUrl } from "../api.ts";
import type { Desk } from "../desk.ts";
import { approvalRequest } from "../views/approval.ts";
import { postKey, postOnce, update } from "./post.ts";
import { dmOf } from "./tell.ts";

type Awaiting = Extract<Outcome, { kind: "awaiting" }>;

const postName = (asked: Turn): string => `approval:${asked.threadId}:${asked.number}`;

async function subjectOf(desk: Desk, { thread }: Job, { request }: Turn) {
  const revision = request.kind === "save" ? await findRevision(desk.db, thread.id, request.revision) : undefined;
  return {
    team: desk.team,
    recipe: revision?.recipe,
    threadUrl: thread.private ? undefined : threadUrl(desk.us, thread),
  };
}

/** Does something in each approver's DM, and resolves to those it worked for. One who has left does not stop the rest. */
async function inEachDm(desk: Desk, approvers: string[], work: (dm: string) => Promise<void>): Promise<string[]> {
  const reached: string[] = [];
  for (const approver of approvers) {
    try {
      if (!(await desk.people.member(approver))) continue;
      await work(await dmOf(desk, approver));
      reached.push(approver);
    } catch (err) {
      if (!refusalOf(err)) throw err;
      desk.log.warn({ approver, err }, "approver not reached");
    }
  }
  return reached;
}

export async function askApprovers(desk: Desk, job: Job, awaiting: Awaiting): Promise<string[]> {
  const request = approvalRequest(job.turn, awaiting, await subjectOf(desk, job, job.turn));
  return inEachDm(desk, awaiting.approvers, (channel) => postOnce(desk, job, postName(job.turn), { channel }, request));
}

/** Replaces the buttons in every approver's DM with what was decided. */
export async function closeRequest(
  desk: Desk,
  job: Job,
  asked: Turn,
  awaiting: Awaiting,
  verdict: string,
): Promise<void> {
  const closed = approvalRequest(asked, awaiting, await subjectOf(desk, job, asked), verdict);
  await inEachDm(desk, awaiting.approvers, async (channel) => {
    const post = await findPost(desk.db, postKey(postName(asked), channel));
    if (post?.ts) await update(desk, channel, post.ts, closed);
  });
}
