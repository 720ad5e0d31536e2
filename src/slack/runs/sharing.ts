import { MINUTE_MS } from "../../durations.ts";
import { isDmChannel } from "../../recipe/recipients.ts";
import { findReport } from "../../store/journal.ts";
import type { Run } from "../../store/run-records.ts";
import type { Db } from "../../store/tables.ts";
import { findThread } from "../../store/threads.ts";
import { unlessRefused } from "../../tools/slack/api.ts";
import { readChannel } from "../../tools/slack/directory.ts";
import { mayHaveGuests } from "../../tools/slack/guests.ts";
import type { Toolbox } from "../../tools/toolbox.ts";
import { readableBy } from "../audience.ts";
import type { Destination } from "../send/post.ts";
import type { Slack } from "../slack.ts";

/** The draft's thread, if everyone there may see what this test run read, and its owner is still among them. */
export async function threadToShareIn({ client }: Slack, db: Db, run: Run): Promise<Destination | undefined> {
  const thread = run.draft && (await findThread(db, run.draft.threadId));
  const report = await findReport(db, run.id);
  if (!thread?.channel || !report || isDmChannel(thread.channel)) return undefined;
  const { channel, root } = thread;
  if (report.sources.some((source) => source.kind !== "internal" && source.name !== channel)) return undefined;
  const now = await readChannel(client, channel).catch(unlessRefused);
  return now && !now.isShared && (await readableBy(client, run.owner)(thread)) ? { channel, thread: root } : undefined;
}

/** Guests cannot read the workspace's other channels. A large channel takes long to look through, so the button is shown without this. */
export async function wouldShowGuests(
  { slack }: Toolbox,
  db: Db,
  run: Run,
  { channel }: Destination,
): Promise<boolean> {
  const { sources = [] } = (await findReport(db, run.id)) ?? {};
  if (!sources.some(({ kind }) => kind === "internal")) return false;
  return !slack || mayHaveGuests(slack, channel, AbortSignal.timeout(MINUTE_MS));
}
