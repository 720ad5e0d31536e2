import type { ViewResponseAction } from "@slack/bolt";
import { isWritten } from "../../../recipe/written.ts";
import { findRevision, findThread } from "../../../store/threads.ts";
import { openModal } from "../../requests/clicks.ts";
import type { Commanded } from "../../requests/commands.ts";
import type { Submitted } from "../../requests/forms.ts";
import { atBoxes, instead, over } from "../../requests/forms.ts";
import { type PlaybookPurpose, playbookForm, readPlaybookForm } from "../forms/playbook-form.ts";
import { cannotSee, type DraftListening, GONE, NOT_IN_IT } from "./start.ts";

/** Answers `/recipe new`. */
export const newCommand = ({ slack }: DraftListening, { triggerId, from }: Commanded, name: string) =>
  openModal(slack, { trigger_id: triggerId }, playbookForm({ form: "playbook", from }, { name }));

export async function submitPlaybookForm(
  { slack, db, catalog, threads }: DraftListening,
  { key, by, answers }: Submitted,
  { thread: threadId, revision = 0, from }: PlaybookPurpose,
): Promise<ViewResponseAction | undefined> {
  if (threadId && (await cannotSee(slack, db, by.id, threadId, { revision }))) return over(NOT_IN_IT);
  const thread = threadId ? await findThread(db, threadId) : undefined;
  const { recipe, base } = (thread && (await findRevision(db, thread.id, revision))) ?? {};
  const opened = isWritten(recipe) ? { playbook: recipe, revision, ownName: (thread?.saved ?? base)?.name } : undefined;
  if (threadId && !opened) return instead(GONE);
  await catalog.sync();
  const reading = readPlaybookForm(answers, catalog, opened);
  if ("errors" in reading) return atBoxes(reading.errors);
  const submission = { key, by, from, ...reading };
  if (threadId) return (await threads.request(threadId, submission)) === "no-thread" ? instead(GONE) : undefined;
  await threads.start(submission, { quiet: true });
  return undefined;
}
