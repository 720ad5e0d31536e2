import type { ViewStateValue } from "@slack/bolt";
import type { InputBlock, KnownBlock, ModalView } from "@slack/types";
import * as z from "zod";
import type { Request } from "../../store/records.ts";
import { LIMITS } from "../limits.ts";
import { plain } from "./blocks.ts";
import { type Field, isShown, type Values, valuesOf } from "./fields.ts";
import { inputsOf } from "./inputs.ts";
import { modal } from "./modal.ts";

export type Answers = Record<string, Record<string, ViewStateValue>>;

/** Messages by the path of the field that shows them. */
export type FieldErrors = Record<string, string>;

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
  z.object({ form: z.literal("playbook"), thread: z.string().optional(), revision: z.int().optional(), from }),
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

/** The blocks of the fields that are shown while the form holds these values. */
export function inputBlocks(purpose: Purpose, fields: Field[], values: Values = valuesOf(fields)): InputBlock[] {
  // Slack keeps what a box holds for as long as its ids stay, and a form on another revision must show that one.
  const actionId = purpose.form === "hand" ? `value-${purpose.revision}` : "value";
  const redraws = ({ path }: Field) => fields.some(({ only }) => only?.path === path);
  return fields
    .filter((field) => isShown(field, fields, values))
    .flatMap((field) => inputsOf(field, actionId, redraws(field)));
}

export const formView = (
  title: string,
  submit: string,
  purpose: Purpose,
  fields: Field[],
  notes: KnownBlock[] = [],
): ModalView => ({
  ...modal(title, [...notes, ...inputBlocks(purpose, fields)]),
  callback_id: FORM,
  private_metadata: JSON.stringify(purpose),
  submit: plain(submit, LIMITS.modalTitle),
  close: plain("Cancel", LIMITS.modalTitle),
});
