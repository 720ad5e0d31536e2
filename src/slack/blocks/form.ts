// A form is a list of fields, from which both its blocks and the reading of its answers follow.

import type { ViewStateValue } from "@slack/bolt";
import type { InputBlock, KnownBlock, ModalView, PlainTextOption } from "@slack/types";
import * as z from "zod";
import type { Finding } from "../../recipe/checks/context.ts";
import { findingText, newFindings } from "../../recipe/checks/findings.ts";
import { same } from "../../recipe/json.ts";
import { clip } from "../../recipe/words.ts";
import type { Request } from "../../store/records.ts";
import { LIMITS } from "../limits.ts";
import { plain } from "./blocks.ts";
import { modal } from "./modal.ts";

export interface Field {
  /** Where its value goes, as an edit or a finding would address it. */
  path: string;
  label: string;
  hint?: string;
  kind: "line" | "text" | "lines" | "number" | "json" | "choice";
  value?: unknown;
  required?: boolean;
  choices?: unknown[];
}

export type Answers = Record<string, Record<string, ViewStateValue>>;

/** Messages by the path of the field that shows them. */
export type FieldErrors = Record<string, string>;

/** What the boxes hold, by path. */
export type Values = Map<string, unknown>;

/** A form to be shown again on a newer revision, with what was typed merged into `fields`. */
export interface Again {
  fields: Field[];
  /** The boxes that someone else changed in another way, as they would be if that change won. */
  clashes: Field[];
  /** The changed boxes that the form no longer has, with what was typed. */
  gone: Field[];
}

/** What comes of submitting a form. `faults` are errors that belong to no box. */
export type Reading = { request: Request } | { errors: FieldErrors } | { faults: string[] } | { again: Again };

export const FORM = "form";

const from = z.object({
  channel: z.string().optional(),
  thread: z.string().optional(),
  responseUrl: z.string().optional(),
});

/** What a form remembers while it is open. */
const purposeSchema = z.discriminatedUnion("form", [
  z.object({
    form: z.literal("ask"),
    thread: z.string().optional(),
    revision: z.int().optional(),
    turn: z.int().optional(),
    from,
  }),
  z.object({ form: z.literal("pattern"), id: z.string(), thread: z.string().optional(), from }),
  z.object({ form: z.literal("hand"), thread: z.string(), revision: z.int(), from }),
  z.object({
    form: z.literal("use"),
    name: z.string().optional(),
    place: z.object({ channel: z.string(), thread: z.string() }).optional(),
    from,
  }),
  z.object({
    form: z.literal("start"),
    wanted: z.union([
      z.object({ how: z.enum(["on", "run"]), name: z.string() }),
      z.object({ how: z.literal("test"), thread: z.string(), revision: z.int(), sample: z.boolean().optional() }),
    ]),
    /** The hash of the recipe that the form showed, with those that it calls. */
    seen: z.string(),
    from,
  }),
]);

export type Purpose = z.infer<typeof purposeSchema>;

export const readPurpose = (metadata: string): Purpose => purposeSchema.parse(JSON.parse(metadata));

export const readFrom = (metadata: string): z.infer<typeof from> =>
  metadata ? z.object({ from }).parse(JSON.parse(metadata)).from : {};

/** The field's value as the text in its box. */
export function boxText({ kind, value }: Field): string {
  if (value === undefined) return "";
  if (kind === "json") return JSON.stringify(value, null, 2);
  return Array.isArray(value) ? value.join("\n") : String(value);
}

function elementOf(field: Field, action_id: string): InputBlock["element"] {
  if (field.kind !== "choice") {
    const multiline = field.kind !== "line" && field.kind !== "number";
    return { type: "plain_text_input", action_id, multiline, initial_value: boxText(field) || undefined };
  }
  const choices = field.choices ?? [];
  const options = choices.map((choice, index): PlainTextOption => {
    const label = typeof choice === "boolean" ? (choice ? "Yes" : "No") : String(choice);
    return { text: plain(label, LIMITS.optionText), value: String(index) };
  });
  return { type: "static_select", action_id, options, initial_option: options[choices.indexOf(field.value)] };
}

export function formView(
  title: string,
  submit: string,
  purpose: Purpose,
  fields: Field[],
  notes: KnownBlock[] = [],
): ModalView {
  // Slack keeps what a box holds for as long as its ids stay, and a form on another revision must show that one.
  const actionId = purpose.form === "hand" ? `value-${purpose.revision}` : "value";
  const inputs = fields.map(
    (field): KnownBlock => ({
      type: "input",
      block_id: field.path,
      label: plain(field.label, LIMITS.inputLabel),
      hint: field.hint ? plain(field.hint, LIMITS.inputHint) : undefined,
      optional: !field.required,
      element: elementOf(field, actionId),
    }),
  );
  return {
    ...modal(title, [...notes, ...inputs]),
    callback_id: FORM,
    private_metadata: JSON.stringify(purpose),
    submit: plain(submit, LIMITS.modalTitle),
    close: plain("Cancel", LIMITS.modalTitle),
  };
}

/** Takes `$20` and `2,50`, and refuses `1,000`, which could be either of two numbers. */
function readNumber(text: string): number {
  const digits = text.replace(/^\$\s*|\s*\$$/g, "").replace(/^(\d+),(\d{1,2})$/, "$1.$2");
  if (!/^-?(\d+\.?\d*|\.\d+)$/.test(digits)) throw new RangeError(text);
  return Number(digits);
}

function readValue(field: Field, text: string): unknown {
  if (field.kind === "number") return readNumber(text);
  if (field.kind === "json") return JSON.parse(text);
  return field.kind === "lines" ? text.split("\n").flatMap((item) => item.trim() || []) : text;
}

/** The values by path; an empty box gives `undefined`, and one left as it was, or not shown, gives exactly the value it began with. */
export function readForm(fields: Field[], answers: Answers): { values: Values; errors: FieldErrors } {
  const values: Values = new Map();
  const errors: FieldErrors = {};
  const tidy = (text: string) => text.replace(/\r\n?/g, "\n").trim();
  for (const field of fields) {
    const [answer] = Object.values(answers[field.path] ?? {});
    const text = tidy(answer?.value ?? "");
    try {
      if (field.kind === "choice") values.set(field.path, field.choices?.[Number(answer?.selected_option?.value)]);
      else if (!answer || text === tidy(boxText(field))) values.set(field.path, field.value);
      else values.set(field.path, text ? readValue(field, text) : undefined);
    } catch (error) {
      errors[field.path] =
        error instanceof SyntaxError ? `This is not JSON: ${error.message}` : "Write a plain number, like 20 or 2.5.";
    }
  }
  return { values, errors };
}

/** Puts each finding at the box that it is about, or else at the changed box without which it would not arise. */
export function faultsOf(fields: Field[], values: Values, check: (values: Values) => Finding[]): Reading | undefined {
  const findings = check(values);
  if (findings.length === 0) return undefined;
  const undone = fields
    .filter(({ path, value }) => !same(value, values.get(path)))
    .map((field) => ({ field, left: check(new Map(values).set(field.path, field.value)) }))
    .filter(({ left }) => newFindings(left, findings).length === 0);

  const errors: FieldErrors = {};
  for (const finding of findings) {
    const field =
      fields.find(({ path }) => `${finding.path}.`.startsWith(`${path}.`)) ??
      undone.find(({ left }) => !left.some((one) => same(one, finding)))?.field;
    if (field) errors[field.path] ??= clip(findingText(finding).replaceAll("`", ""), LIMITS.inputHint);
  }
  return Object.keys(errors).length > 0 ? { errors } : { faults: findings.map(findingText) };
}
