// What a person left in a form's boxes, and the faults in it.

import type { ViewStateValue } from "@slack/bolt";
import type { Finding } from "../../recipe/checks/context.ts";
import { newFindings } from "../../recipe/checks/findings.ts";
import { same } from "../../recipe/json.ts";
import { clip } from "../../recipe/words.ts";
import { LIMITS } from "../limits.ts";
import { asList, boxText, type Field, isPicker, keepsIfEmpty, otherPath, type Values } from "./fields.ts";
import { findingAtBox, findingWords } from "./findings.ts";
import type { Answers, FieldErrors, Reading } from "./form.ts";
import { optionKey } from "./inputs.ts";
import { inPlainWords } from "./plain-words.ts";

/** What a box holds, of whatever kind it is: its text, or each thing that is chosen. */
export function heldIn(block: Record<string, ViewStateValue> = {}): string[] {
  const [box] = Object.values(block);
  const one =
    box?.value ??
    box?.selected_option?.value ??
    box?.selected_user ??
    box?.selected_conversation ??
    box?.selected_time ??
    box?.selected_date;
  if (one) return [one];
  return box?.selected_options?.map(({ value }) => value) ?? box?.selected_users ?? box?.selected_conversations ?? [];
}

/** Takes `$20` and `2,50`, and refuses `1,000`, which could be either of two numbers. */
function readNumber(text: string): number {
  const digits = text.replace(/^\$\s*|\s*\$$/g, "").replace(/^(\d+),(\d{1,2})$/, "$1.$2");
  if (!/^-?(\d+\.?\d*|\.\d+)$/.test(digits)) throw new RangeError("Write a plain number, like 20 or 2.5.");
  return Number(digits);
}

function readText(field: Field, typed = ""): unknown {
  const tidy = (text: string) => text.replace(/\r\n?/g, "\n").trim();
  const text = tidy(typed);
  if (text === tidy(boxText(field))) return field.value;
  if (!text) return undefined;
  if (field.kind === "number") return readNumber(text);
  if (field.kind === "json") return JSON.parse(text);
  return field.kind === "lines" ? text.split("\n").flatMap((item) => item.trim() || []) : text;
}

function readChosen(field: Field, answers: Answers): unknown {
  const keys = heldIn(answers[isPicker(field) ? otherPath(field) : field.path]);
  const chosen = (field.choices ?? []).flatMap((choice, at) =>
    keys.includes(optionKey(choice, at)) ? [choice.value] : [],
  );
  const picked = isPicker(field) ? heldIn(answers[field.path]) : [];
  const [all, before] = [[...picked, ...chosen], asList(field.value)];
  if (all.length === 0 && keepsIfEmpty(field)) return field.value;
  if (all.length === 0 && field.required) throw new RangeError("Choose one, here or just below.");
  if (!field.many) return all.find((one) => one !== field.value) ?? all[0];
  // A menu has an order of its own, which is no change.
  const kept = before.filter((one) => all.includes(one));
  const added = all.filter((one) => !before.includes(one));
  if (added.length === 0 && kept.length === before.length) return field.value;
  return all.length > 0 ? [...kept, ...added] : undefined;
}

/** The values by path; an empty box gives `undefined`, and one left as it was, or not shown, gives exactly the value it began with. */
export function readForm(fields: Field[], answers: Answers): { values: Values; errors: FieldErrors } {
  const values: Values = new Map();
  const errors: FieldErrors = {};
  for (const field of fields) {
    const { path } = field;
    try {
      if (!answers[path]) values.set(path, field.value);
      else if (field.kind === "choice" || isPicker(field)) values.set(path, readChosen(field, answers));
      else values.set(path, readText(field, heldIn(answers[path])[0]));
    } catch (error) {
      errors[path] =
        error instanceof RangeError ? error.message : "This is not JSON. Check its brackets, quotes and commas.";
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
  const byLabel = (text: string) =>
    text.replace(/`([\w.]+)`/g, (whole, name) => {
      const label = fields.find(({ path }) => path === name)?.label;
      return label ? `“${label}”` : whole;
    });

  const errors: FieldErrors = {};
  for (const finding of findings) {
    const field =
      fields.find(({ path }) => `${finding.path}.`.startsWith(`${path}.`)) ??
      undone.find(({ left }) => !left.some((one) => same(one, finding)))?.field;
    if (!field) continue;
    const text = byLabel(findingAtBox(finding)).replaceAll("`", "");
    // Only a box that people type in shows references as they are written.
    const isChosen = field.kind === "choice" || isPicker(field);
    errors[field.path] ??= clip(isChosen && text.includes("{{") ? inPlainWords(text) : text, LIMITS.inputHint);
  }
  return Object.keys(errors).length > 0 ? { errors } : { faults: findings.map(findingWords).map(byLabel) };
}
