import type { ViewResponseAction } from "@slack/bolt";
import { checkContext } from "../../../catalog/check-context.ts";
import { changedParts } from "../../../recipe/text-diff.ts";
import { clip, listed } from "../../../recipe/words.ts";
import type { Person, Revision } from "../../../store/records.ts";
import { findRevision } from "../../../store/threads.ts";
import { list, message, notice } from "../../blocks/blocks.ts";
import { boxText } from "../../blocks/fields.ts";
import type { Again, Answers, Purpose, Reading } from "../../blocks/form.ts";
import type { Submitted } from "../../requests/forms.ts";
import { atBoxes, instead, over } from "../../requests/forms.ts";
import type { Slack } from "../../slack.ts";
import { readAskForm } from "../forms/ask-form.ts";
import { readHandForm } from "../forms/hand-form.ts";
import { readPatternForm } from "../forms/pattern-form.ts";
import { handForm, headOf, requestAt } from "./open-form.ts";
import { cannotSee, type DraftListening, GONE, NOT_IN_IT } from "./start.ts";

type DraftPurpose = Exclude<Purpose, { form: "start" | "use" | "playbook" }>;

async function read(
  drafting: DraftListening,
  purpose: DraftPurpose,
  answers: Answers,
  by: Person,
  head?: Revision,
): Promise<Reading | undefined> {
  if (purpose.form === "ask") {
    const earlier =
      purpose.thread && purpose.turn ? await requestAt(drafting.db, purpose.thread, purpose.turn) : undefined;
    return readAskForm(answers, earlier);
  }
  await drafting.catalog.sync();
  if (purpose.form === "pattern") {
    const pattern = drafting.patterns.find(({ id }) => id === purpose.id);
    return pattern && readPatternForm(pattern, answers, checkContext(drafting), by.timezone);
  }
  const opened = await findRevision(drafting.db, purpose.thread, purpose.revision);
  return opened && head && readHandForm(opened.recipe, head, answers, checkContext(drafting), by.timezone);
}

async function clashAnswer({ people }: Slack, { clashes, fields }: Again): Promise<ViewResponseAction> {
  if (clashes.length === 0) {
    return over(
      notice(
        "While this form was open, someone changed the draft, and it no longer has a box that you changed. Close this to see what you typed there, and the rest of your changes.",
      ),
    );
  }
  const errors = clashes.map((box) => {
    const ours = boxText(fields.find(({ path }) => path === box.path) ?? box);
    const changed = box.choices ? [[boxText(box)]] : changedParts(boxText(box), ours, 100);
    const parts = changed.map(([part]) => `“${part}”`);
    const theirs = boxText(box) ? `changed this to ${clip(listed(parts), 200)}` : "emptied this";
    const text = `While this form was open, someone ${theirs}. Press Apply again to replace that with yours.`;
    return { path: box.path, text };
  });
  return atBoxes(Object.fromEntries((await people.withNames(errors)).map(({ path, text }) => [path, text])));
}

export async function submitDraftForm(
  drafting: DraftListening,
  { key, by, viewId, answers }: Submitted,
  purpose: DraftPurpose,
): Promise<ViewResponseAction | undefined> {
  const { thread, from } = purpose;
  if (thread && (await cannotSee(drafting.slack, drafting.db, by.id, thread, "revision" in purpose ? purpose : {})))
    return over(NOT_IN_IT);
  const head = purpose.form === "hand" ? await headOf(drafting.db, purpose.thread) : undefined;
  const reading = await read(drafting, purpose, answers, by, head);
  if (!reading) return instead(GONE);
  if ("errors" in reading) return atBoxes(reading.errors);
  if ("faults" in reading) return over(message("", list("Close this, and put these right", reading.faults, 3000)));
  if ("again" in reading) {
    // A whole form can be too large for an acknowledgement.
    if (head && thread)
      await drafting.slack.quickClient.views.update({
        view_id: viewId,
        view: await handForm(drafting, head, thread, by, from, reading.again),
      });
    return clashAnswer(drafting.slack, reading.again);
  }
  const submission = { key, by, from, ...reading };
  if (thread) return (await drafting.threads.request(thread, submission)) === "no-thread" ? instead(GONE) : undefined;
  await drafting.threads.start(submission);
  return from.channel ? undefined : instead(notice("Your draft is on its way, in the Messages tab."));
}
