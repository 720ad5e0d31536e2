// The form that writes a playbook, or changes one by hand.

import type { ModalView } from "@slack/types";
import { LineFault } from "../../../catalog/lines.ts";
import { nameFrom, readWritten } from "../../../catalog/read-written.ts";
import type { CatalogView } from "../../../recipe/checks/context.ts";
import { findingText } from "../../../recipe/checks/findings.ts";
import { checkDetails } from "../../../recipe/checks/written.ts";
import { same } from "../../../recipe/json.ts";
import { clip } from "../../../recipe/words.ts";
import type { Details, Written } from "../../../recipe/written.ts";
import { readForm } from "../../blocks/answers.ts";
import { context, present } from "../../blocks/blocks.ts";
import type { Field } from "../../blocks/fields.ts";
import { type Answers, type FieldErrors, formView, type Purpose, type Reading } from "../../blocks/form.ts";
import { LIMITS } from "../../limits.ts";

export type PlaybookPurpose = Extract<Purpose, { form: "playbook" }>;

const FROM_FRONTMATTER = "Leave it empty if the text's frontmatter has it";

const fits = (shown?: Partial<Written>): boolean => (shown?.body?.length ?? 0) <= LIMITS.inputText;

function playbookFields(shown?: Partial<Written>): Field[] {
  const required = shown?.body !== undefined;
  const boxed = (text = "") => clip(text, LIMITS.inputText) || undefined;
  const hinted = (hint: string) => (required ? hint : `${hint}. ${FROM_FRONTMATTER}`);
  const text: Field = { path: "body", label: "Text", kind: "text", required: true, value: shown?.body };
  return present<Field>(
    {
      path: "name",
      label: "Name",
      kind: "line",
      required,
      hint: hinted("Like incident-review"),
      value: boxed(shown?.name),
    },
    {
      path: "description",
      label: "Description",
      kind: "text",
      required,
      hint: hinted("What it does, and when to use it"),
      value: boxed(shown?.description),
    },
    {
      path: "triggers",
      label: "Triggers",
      kind: "lines",
      hint: "Phrases that people would use to ask for it, one a line",
      value: boxed(shown?.triggers?.join("\n"))?.split("\n"),
    },
    fits(shown) && { ...text, hint: "Markdown, which is kept word for word" },
  );
}

export function playbookForm(purpose: PlaybookPurpose, shown?: Partial<Written>): ModalView {
  const most = LIMITS.inputText.toLocaleString("en");
  const note = purpose.thread
    ? !fits(shown) && "The text is too long for a Slack form. Change it with Refine, or upload a file in the thread."
    : `The draft goes up in this conversation. For a text of over ${most} characters, send Recipebot the file in a DM.`;
  const [title, submit] = purpose.thread ? ["Edit by hand", "Apply"] : ["Write a playbook", "Create draft"];
  return formView(title, submit, purpose, playbookFields(shown), present(context(note)));
}

/** Only the boxes that were changed. */
function readBoxes(answers: Answers, shown?: Written): Partial<Details> & { body?: string } {
  const fields = playbookFields(shown);
  const { values } = readForm(fields, answers);
  const changed = (path: string) => fields.some((one) => one.path === path && !same(one.value, values.get(path)));
  const text = (path: string) => String(values.get(path) ?? "");
  return {
    ...(changed("name") && { name: nameFrom(text("name")) || text("name") }),
    ...(changed("description") && { description: text("description") }),
    ...(changed("triggers") && { triggers: [...new Set([values.get("triggers") ?? []].flat().map(String))] }),
    ...(changed("body") && { body: text("body") }),
  };
}

/** `ownName` is the catalog entry that the draft builds on, whose name it may have. */
export function readPlaybookForm(
  answers: Answers,
  catalog: CatalogView,
  opened?: { playbook: Written; revision: number; ownName?: string },
): Extract<Reading, { request: unknown } | { errors: unknown }> {
  const { body: text, ...details } = readBoxes(answers, opened?.playbook);
  let playbook: Written;
  try {
    const read = readWritten(text ?? "");
    playbook = { ...(opened?.playbook ?? read), ...details };
  } catch (error) {
    if (!(error instanceof LineFault)) throw error;
    return { errors: { body: `Line ${error.line}: ${error.message}` } };
  }

  const errors: FieldErrors = {};
  for (const finding of checkDetails(playbook)) errors[finding.path] ??= findingText(finding);
  if (playbook.name !== opened?.ownName && catalog.find(playbook.name))
    errors.name ??= `${playbook.name} is already in the catalog. Choose another name, or open that one to edit it.`;
  if (text?.trim() === "" || !playbook.body.trim()) errors.body = "Write what is to be done.";
  if (Object.keys(errors).length > 0) return { errors };
  return { request: { kind: "write", text, details, revision: opened?.revision } };
}
