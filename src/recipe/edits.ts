import * as z from "zod";
import { Fault } from "../fault.ts";
import { toFinding } from "./checks/codes.ts";
import type { Finding } from "./checks/context.ts";
import { isObject, type JsonObject, own } from "./json.ts";
import { inputSlots, type Slot, stepSlots } from "./paths.ts";
import { choices, quoted } from "./words.ts";

const path = z.string().min(1).max(300);
const beside = { after: z.string().optional(), before: z.string().optional() };

export const editSchema = z.discriminatedUnion("op", [
  z.strictObject({ op: z.literal("set"), path, value: z.unknown() }),
  z.strictObject({ op: z.literal("replace"), path, old: z.string().min(1), new: z.string() }),
  z.strictObject({ op: z.literal("remove"), path }),
  z.strictObject({ op: z.literal("insert"), ...beside, step: z.unknown() }),
  z.strictObject({ op: z.literal("move"), id: z.string(), ...beside }),
]);

export type Edit = z.infer<typeof editSchema>;

class EditFault extends Fault {
  readonly fix: string;

  constructor(message: string, fix: string) {
    super("EDIT_FAILED", message);
    this.fix = fix;
  }
}

/** Where a value is, or would go. */
type Address = { holder: unknown[]; key: number } | { holder: JsonObject; key: string };

const isIndex = (segment: string) => /^\d+$/.test(segment);
const read = ({ holder, key }: Address) => own(holder, key);
const write = ({ holder, key }: Address, value: unknown) =>
  Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });

function findSlot(slots: Slot[], name: string, noun: string): Slot {
  const [slot, twin] = slots.filter((one) => one.name === name);
  if (slot && !twin) return slot;
  if (twin) {
    const fix = `Address it by position, as in ${twin.trail.join(".")}.`;
    throw new EditFault(`more than one ${noun} is called ${quoted(name)}`, fix);
  }
  const names = slots.flatMap((one) => (typeof one.name === "string" ? [one.name] : []));
  throw new EditFault(`there is no ${noun} ${quoted(name)}`, `Use ${choices(names) || `a path that exists`}.`);
}

/** One segment down from `holder`. `field` is the key that led to it. */
function addressIn(recipe: JsonObject, holder: unknown, field: string, segment: string, create: boolean): Address {
  if (isObject(holder)) return { holder, key: segment };
  if (holder === undefined) throw new EditFault(`${quoted(field)} is not set`, "Check the path against the recipe.");
  if (!Array.isArray(holder)) {
    throw new EditFault(`${quoted(field)} has no fields`, `Set ${quoted(field)} as a whole.`);
  }
  if (isIndex(segment) && Number(segment) <= holder.length) return { holder, key: Number(segment) };
  const byName = !isIndex(segment) && (field === "steps" || holder === recipe.inputs);
  if (!byName) {
    const fix = `Use an index from 0 to ${holder.length}, where ${holder.length} adds to the end, or set the whole list.`;
    throw new EditFault(`the list ${quoted(field)} has no position ${quoted(segment)}`, fix);
  }
  const isStep = field === "steps";
  if (!isStep && create && !holder.some((input) => own(input, "name") === segment)) holder.push({ name: segment });
  const slot = findSlot(isStep ? stepSlots(recipe) : inputSlots(recipe), segment, isStep ? "step" : "input");
  return { holder: slot.list, key: slot.index };
}

const segmentsOf = (text: string) => text.replace(/\[(\d+)\]/g, ".$1").split(".");

function locate(recipe: JsonObject, text: string, create = false): Address {
  const segments = segmentsOf(text);
  if (segments.includes("")) throw new EditFault("its path has an empty part", "Write a path like steps.check.prompt.");
  let [field = "", ...rest] = segments;
  let address: Address = { holder: recipe, key: field };
  for (const segment of rest) {
    if (create && (read(address) ?? undefined) === undefined) {
      const isList = isIndex(segment) || field === "steps" || (field === "inputs" && address.holder === recipe);
      write(address, isList ? [] : {});
    }
    address = addressIn(recipe, read(address), field, segment, create);
    field = segment;
  }
  return address;
}

function remove(address: Address): void {
  if (Array.isArray(address.holder)) address.holder.splice(Number(address.key), 1);
  else Reflect.deleteProperty(address.holder, address.key);
}

function set(recipe: JsonObject, text: string, value: unknown): void {
  if (value === undefined) throw new EditFault("it has no value", "Give a value, or use remove.");
  const address = locate(recipe, text, value !== null);
  // No field of a recipe takes null, so it can only mean "none".
  if (value === null) remove(address);
  else if (address.holder === recipe.inputs && isObject(value)) {
    const name = own(read(address), "name");
    write(address, structuredClone(name === undefined || "name" in value ? value : { name, ...value }));
  } else write(address, structuredClone(value));
}

function replace(address: Address, old: string, replacement: string): void {
  const text = read(address);
  if (typeof text !== "string") throw new EditFault("there is no text at its path", "Check the path, or use set.");
  const at = text.indexOf(old);
  if (at < 0)
    throw new EditFault(`the text does not hold ${quoted(old)}`, "Copy `old` exactly from the text, or use set.");
  if (text.includes(old, at + 1)) {
    throw new EditFault(`the text holds ${quoted(old)} more than once`, "Add the words around it to `old` and `new`.");
  }
  write(address, text.slice(0, at) + replacement + text.slice(at + old.length));
}

function insert(recipe: JsonObject, step: unknown, { after, before }: { after?: string; before?: string }): void {
  const anchor = after ?? before;
  if (anchor === undefined || (after !== undefined && before !== undefined)) {
    throw new EditFault(
      "it does not name one place for the step",
      "Give either `after` or `before`, with a step's id.",
    );
  }
  if (!isObject(step)) throw new EditFault("it has no step", "Give the whole step as an object in `step`.");
  if (stepSlots({ steps: [step] }).some(({ name }) => name === anchor)) {
    throw new EditFault(
      `the step cannot go beside ${quoted(anchor)}, which is itself or inside it`,
      "Name another step.",
    );
  }
  const { list, index } = findSlot(stepSlots(recipe), anchor, "step");
  list.splice(after === undefined ? index : index + 1, 0, step);
}

function apply(recipe: JsonObject, edit: Edit): void {
  if (edit.op === "set") set(recipe, edit.path, edit.value);
  else if (edit.op === "replace") replace(locate(recipe, edit.path), edit.old, edit.new);
  else if (edit.op === "insert") insert(recipe, structuredClone(edit.step), edit);
  else if (edit.op === "move") {
    const { list, index } = findSlot(stepSlots(recipe), edit.id, "step");
    insert(recipe, list.splice(index, 1)[0], edit);
  } else {
    const address = locate(recipe, edit.path);
    if (read(address) === undefined)
      throw new EditFault("there is nothing at its path", "Check the path, or drop this edit.");
    remove(address);
  }
}

/** All the edits in order, or none. The recipe may be invalid, since edits are also how one is repaired. */
export function applyEdits(
  recipe: unknown,
  edits: Edit[],
): { ok: true; value: unknown } | { ok: false; finding: Finding } {
  const value = structuredClone(recipe);
  for (const [index, edit] of edits.entries()) {
    try {
      if (!isObject(value)) throw new EditFault("there is no recipe to edit", "Give the whole recipe.");
      apply(value, edit);
    } catch (error) {
      if (!(error instanceof EditFault)) throw error;
      const where = "path" in edit ? edit.path : edit.op === "move" ? `steps.${edit.id}` : "steps";
      const message = `Edit ${index + 1} (${edit.op}) failed, so none was applied: ${error.message}.`;
      return { ok: false, finding: toFinding("EDIT_FAILED", where, message, error.fix) };
    }
  }
  return { ok: true, value };
}
