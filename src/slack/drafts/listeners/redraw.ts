// Some boxes come and go with a choice, such as the cron behind Custom.

import type { BlockAction } from "@slack/bolt";
import type { Person } from "../../../store/records.ts";
import { findRevision } from "../../../store/threads.ts";
import { readForm } from "../../blocks/answers.ts";
import type { Field } from "../../blocks/fields.ts";
import { inputBlocks, type Purpose, readPurpose } from "../../blocks/form.ts";
import { handFields } from "../forms/hand-fields.ts";
import { patternFields } from "../forms/pattern-form.ts";
import type { DraftListening } from "./start.ts";

async function fieldsFor(
  { db, team, patterns }: DraftListening,
  purpose: Purpose,
  { timezone }: Person,
): Promise<Field[] | undefined> {
  if (purpose.form === "pattern") {
    const pattern = patterns.find(({ id }) => id === purpose.id);
    return pattern && patternFields(pattern, { team, timezone });
  }
  const opened = purpose.form === "hand" ? await findRevision(db, purpose.thread, purpose.revision) : undefined;
  return opened && handFields(opened.recipe, { team, timezone }).fields;
}

/** A block that stays is sent back as it is, so Slack keeps what it holds. */
export async function redrawForm(drafting: DraftListening, { view }: BlockAction, by: Person): Promise<void> {
  if (!view) return;
  const purpose = readPurpose(view.private_metadata);
  const fields = await fieldsFor(drafting, purpose, by);
  if (!fields) return;
  const inputs = inputBlocks(purpose, fields, readForm(fields, view.state.values).values);
  const { id, title, submit, close, callback_id, private_metadata } = view;
  const blocks = [
    ...view.blocks.filter(({ type }) => type !== "input"),
    ...inputs.map((fresh) => view.blocks.find(({ block_id }) => block_id === fresh.block_id) ?? fresh),
  ];
  await drafting.slack.quickClient.views.update({
    view_id: id,
    view: {
      type: "modal",
      title,
      submit: submit ?? undefined,
      close: close ?? undefined,
      callback_id,
      private_metadata,
      blocks,
    },
  });
}
