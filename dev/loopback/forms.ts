import * as z from "zod";
import type { Block, Element } from "./block-schema.ts";
import { elementsOf, initialValues, optionsOf, pickable, takesSeveral } from "./elements.ts";
import { read } from "./text.ts";
import type { View } from "./workspace.ts";

/** Text, a number, an option's text or value, `@Ada`, `#general`, or a list where several can be chosen. `""` and `[]` clear a field. */
export type Entry = string | number | string[];
type InputBlock = Extract<Block, { type: "input" }>;

export const inputKey = (block: Block, element: Element) => `${block.block_id} ${element.action_id}`;
const holdsValue = (element: Element) => element.type !== "button" && element.type !== "overflow";
const inputBlocks = (view: View) => view.blocks.filter((block) => block.type === "input");

export function inputKeys(view: View): string[] {
  return view.blocks.flatMap((block) => elementsOf(block).map((element) => inputKey(block, element)));
}

/** Finds an input by its label or its block id. */
export function inputNamed(view: View, name: string): InputBlock {
  const inputs = inputBlocks(view);
  const found = inputs.find((block) => read(block.label) === name) ?? inputs.find((block) => block.block_id === name);
  if (!found) throw new Error(`There is no field "${name}". There is: ${inputs.map((b) => read(b.label)).join(", ")}.`);
  return found;
}

export function valuesOf(element: Element, entry: Entry): string[] {
  const given = [entry].flat().map(String).filter(Boolean);
  if (element.type === "number_input") return given;
  if (element.type === "plain_text_input") return element.multiline ? given : given.map((t) => t.replace(/\n/g, " "));
  if (given.length > 1 && !takesSeveral(element)) throw new Error(`A ${element.type} holds only one value.`);
  if (element.type === "timepicker") return given.map((time) => z.iso.time({ precision: -1 }).parse(time));
  if (element.type === "datepicker") return given.map((date) => z.iso.date().parse(date));
  const options = pickable(element) ?? optionsOf(element).map(({ value, text }) => ({ value, label: read(text) }));
  return given.map((name) => {
    const option = options.find(({ value }) => value === name) ?? options.find(({ label }) => label === name);
    if (option) return option.value;
    // A picker can begin with someone who is not in the cast.
    if (initialValues(element).includes(name)) return name;
    throw new Error(`There is no option "${name}". There is: ${options.map(({ label }) => label)}.`);
  });
}

export function fill(view: View, entries: Record<string, Entry>): void {
  for (const [name, entry] of Object.entries(entries)) {
    const block = inputNamed(view, name);
    view.entered.set(inputKey(block, block.element), valuesOf(block.element, entry));
  }
}

const current = (view: View, block: Block, element: Element): string[] =>
  view.entered.get(inputKey(block, element)) ?? initialValues(element);

/** The key under which a picker sends what it holds. */
const PICKED: Partial<Record<Element["type"], string>> = {
  users_select: "selected_user",
  multi_users_select: "selected_users",
  conversations_select: "selected_conversation",
  multi_conversations_select: "selected_conversations",
  timepicker: "selected_time",
  datepicker: "selected_date",
};

/** An element's value, as an action or a view's state carries it. */
export function wireValue(element: Element, values: string[]) {
  const { type } = element;
  if (type === "button") return { type, text: element.text, value: element.value };
  if (type === "plain_text_input" || type === "number_input") return { type, value: values[0] ?? null };
  const key = PICKED[type];
  if (key) return { type, [key]: takesSeveral(element) ? values : (values[0] ?? null) };
  const chosen = optionsOf(element).filter((option) => values.includes(option.value));
  return takesSeveral(element) ? { type, selected_options: chosen } : { type, selected_option: chosen[0] ?? null };
}

export function stateOf(view: View) {
  const blocks = view.blocks.flatMap((block) => {
    const values = elementsOf(block)
      .filter(holdsValue)
      .map((element) => [element.action_id, wireValue(element, current(view, block, element))]);
    return values.length > 0 ? [[block.block_id, Object.fromEntries(values)]] : [];
  });
  return { values: Object.fromEntries(blocks) };
}

/** What Slack's own client objects to before it submits, by block id. */
export function clientErrors(view: View): Record<string, string> {
  const faults = inputBlocks(view).map((block) => [
    block.block_id,
    faultOf(block, current(view, block, block.element)),
  ]);
  return Object.fromEntries(faults.filter(([, fault]) => fault));
}

function faultOf({ element, optional }: InputBlock, [value]: string[]): string | undefined {
  if (!value?.trim()) return optional ? undefined : "Please complete this required field.";
  if (element.type === "plain_text_input") {
    const { min_length = 0, max_length = 3000 } = element;
    if (value.length < min_length) return `Enter at least ${min_length} characters.`;
    if (value.length > max_length) return `Enter at most ${max_length} characters.`;
  }
  if (element.type === "number_input") {
    if (!Number.isFinite(+value)) return "Enter a number.";
    if (!element.is_decimal_allowed && !Number.isInteger(+value)) return "Enter a whole number.";
    if (+value < Number(element.min_value)) return `Enter ${element.min_value} or more.`;
    if (+value > Number(element.max_value)) return `Enter ${element.max_value} or less.`;
  }
  return undefined;
}
