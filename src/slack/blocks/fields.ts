// A form is a list of fields, from which both its blocks and the reading of its answers follow.

import { CHANNEL_ID, PERSON } from "../../recipe/recipients.ts";
import { named } from "./text.ts";

export interface Choice {
  value: unknown;
  label: string;
  /** A heading in a long menu. */
  group?: string;
}

export interface Field {
  /** Where its value goes, as an edit or a finding would address it. */
  path: string;
  label: string;
  hint?: string;
  kind: "line" | "text" | "lines" | "number" | "json" | "time" | "date" | "choice" | "person" | "channel" | "recipient";
  /** For a choice or a picker: its value is a list. */
  many?: boolean;
  value?: unknown;
  required?: boolean;
  /** For a picker: what may stand in its place, which Slack's pickers cannot hold, such as a `#name` or a reference. */
  choices?: Choice[];
  /** It is shown only while that field is, and has one of these values. */
  only?: { path: string; values: unknown[] };
}

/** What the boxes hold, by path. */
export type Values = Map<string, unknown>;

export const valuesOf = (fields: Field[]): Values => new Map(fields.map(({ path, value }) => [path, value]));

export const asList = (value: unknown): unknown[] => (value === undefined ? [] : [value].flat());

export const isPicker = ({ kind }: Field): boolean => kind === "person" || kind === "channel" || kind === "recipient";

export const canPick = ({ kind }: Pick<Field, "kind">, value: unknown): value is string =>
  typeof value === "string" &&
  ((kind !== "channel" && PERSON.test(value)) || (kind !== "person" && CHANNEL_ID.test(value)));

/** A picker that must hold something, and has nothing to offer but its present value, needs no menu under it. */
export const keepsIfEmpty = (field: Field): boolean =>
  isPicker(field) && Boolean(field.required) && field.choices?.length === 1 && field.choices[0]?.value === field.value;

/** The id of the menu under a picker. */
export const otherPath = ({ path }: Field): string => `${path}/other`;

export function isShown({ only }: Field, fields: Field[], values: Values): boolean {
  if (!only) return true;
  const above = fields.find(({ path }) => path === only.path);
  return above !== undefined && only.values.includes(values.get(only.path)) && isShown(above, fields, values);
}

/** The field's value as the text in its box, or as the words for what is chosen. */
export function boxText(field: Field): string {
  const { kind, value, choices } = field;
  if (value === undefined) return "";
  if (kind === "json") return JSON.stringify(value, null, 2);
  if (kind !== "choice" && !isPicker(field)) return asList(value).join("\n");
  return asList(value)
    .map((one) => choices?.find((choice) => choice.value === one)?.label ?? named(String(one)))
    .join(", ");
}
