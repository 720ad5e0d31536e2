// Each kind of field as Slack's elements.

import type { InputBlock, PlainTextOption } from "@slack/types";
import { LIMITS } from "../limits.ts";
import { plain } from "./blocks.ts";
import { asList, boxText, type Choice, canPick, type Field, isPicker, keepsIfEmpty, otherPath } from "./fields.ts";

type Element = InputBlock["element"];

/** The value itself where it fits, since another replica may have a longer list of zones or tools. */
export const optionKey = ({ value }: Choice, index: number): string =>
  typeof value === "string" && value.length < LIMITS.optionText ? `=${value}` : `n${index}`;

function menuOf({ choices = [], value, many }: Field, action_id: string): Element {
  const all = choices.map((choice, index) => ({
    ...choice,
    option: { text: plain(choice.label, LIMITS.optionText), value: optionKey(choice, index) },
  }));
  const groups: { name: string; options: PlainTextOption[] }[] = [];
  for (const { group: name = "More", option } of all) {
    const last = groups.at(-1);
    if (last?.name === name && last.options.length < LIMITS.options) last.options.push(option);
    else groups.push({ name, options: [option] });
  }
  const offered =
    groups.length > 1
      ? { option_groups: groups.map(({ name, options }) => ({ label: plain(name, LIMITS.optionText), options })) }
      : { options: groups[0]?.options };
  const chosen = all.filter((choice) => asList(value).includes(choice.value)).map(({ option }) => option);
  return many
    ? { type: "multi_static_select", action_id, ...offered, initial_options: chosen[0] && chosen }
    : { type: "static_select", action_id, ...offered, initial_option: chosen[0] };
}

function pickerOf(field: Field, action_id: string): Element {
  const ids = [...new Set(asList(field.value).filter((one) => canPick(field, one)))];
  const some = ids.length > 0 ? ids : undefined;
  if (field.kind === "person") {
    return field.many
      ? { type: "multi_users_select", action_id, initial_users: some }
      : { type: "users_select", action_id, initial_user: ids[0] };
  }
  const include: ("public" | "private" | "im")[] = ["public", "private"];
  if (field.kind === "recipient") include.push("im");
  const placeholder = plain(field.kind === "channel" ? "Choose a channel" : "Choose a channel or a person", 150);
  const shared = { action_id, placeholder, filter: { include, exclude_bot_users: true } };
  return field.many
    ? { type: "multi_conversations_select", ...shared, initial_conversations: some }
    : { type: "conversations_select", ...shared, initial_conversation: ids[0] };
}

function elementOf(field: Field, action_id: string): Element {
  const { kind } = field;
  if (kind === "choice") return menuOf(field, action_id);
  if (isPicker(field)) return pickerOf(field, action_id);
  const initial = boxText(field) || undefined;
  if (kind === "time") return { type: "timepicker", action_id, initial_time: initial };
  if (kind === "date") return { type: "datepicker", action_id, initial_date: initial };
  return {
    type: "plain_text_input",
    action_id,
    multiline: kind !== "line" && kind !== "number",
    initial_value: initial,
  };
}

/** A field's block, and under a picker a menu of its `choices`. `redraws` if other fields come and go with it. */
export function inputsOf(field: Field, actionId: string, redraws = false): InputBlock[] {
  const hasOther = isPicker(field) && Boolean(field.choices?.length);
  const hint = [field.hint, keepsIfEmpty(field) && `Left empty: ${boxText(field)}`].filter(Boolean).join(". ");
  const input: InputBlock = {
    type: "input",
    block_id: field.path,
    label: plain(field.label, LIMITS.inputLabel),
    hint: hint ? plain(hint, LIMITS.inputHint) : undefined,
    optional: hasOther || !field.required,
    dispatch_action: redraws || undefined,
    element: elementOf(field, actionId),
  };
  if (!hasOther || keepsIfEmpty(field)) return [input];
  const other: InputBlock = {
    type: "input",
    block_id: otherPath(field),
    label: plain(`${field.label} (${field.many ? "as well" : "or else"})`, LIMITS.inputLabel),
    hint: field.many
      ? undefined
      : plain("Only one of these two boxes counts: the one that you change.", LIMITS.inputHint),
    optional: true,
    element: menuOf(field, actionId),
  };
  return [input, other];
}
