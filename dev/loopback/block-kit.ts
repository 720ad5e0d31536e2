import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { type Block, blockSchema, viewSchema } from "./block-schema.ts";
import { elementsOf, initialOptions, optionsOf } from "./elements.ts";

type Surface = "message" | "modal" | "home";

/** Slack does not document this limit. The shortest message reported as refused had 11,341 characters. */
const MESSAGE_CHARACTERS = 11_000;
const TABLE_CHARACTERS = 10_000;
const VIEW_BYTES = 250_000;

const blocksSchema = z.object({ blocks: z.array(blockSchema) });

/** Why Slack would refuse these blocks, each as `/json/pointer: reason`. Empty if it would take them. */
export function blockErrors(blocks: unknown, surface: Surface): string[] {
  const parsed = blocksSchema.safeParse({ blocks });
  return parsed.success ? surfaceErrors(parsed.data.blocks, surface) : describe(parsed.error);
}

/** The same for a whole modal or Home view. */
export function viewErrors(view: unknown): string[] {
  const parsed = viewSchema.safeParse(view);
  if (!parsed.success) return describe(parsed.error);
  const { data } = parsed;
  const errors = surfaceErrors(data.blocks, data.type);
  if (data.type === "modal" && !data.submit && data.blocks.some((block) => block.type === "input")) {
    errors.push("/submit: a modal with an input block needs a submit button");
  }
  if (Buffer.byteLength(JSON.stringify(view)) > VIEW_BYTES) errors.push("/: view_too_large, over 250 kB");
  return errors;
}

function describe(error: z.ZodError): string[] {
  return error.issues.map((issue) => `/${issue.path.join("/")}: ${issue.message}`);
}

function surfaceErrors(blocks: Block[], surface: Surface): string[] {
  const errors = blocks.flatMap((block, index) => faultsOf(block, surface).map((why) => `/blocks/${index}: ${why}`));
  const refuse = (why: string) => errors.push(`/blocks: ${why}`);
  const most = surface === "message" ? 50 : 100;
  if (blocks.length > most) refuse(`${blocks.length} blocks, and a ${surface} holds ${most}`);
  for (const id of repeated(blocks.map((block) => block.block_id))) refuse(`block_id "${id}" is used twice`);
  if (blocks.filter((block) => block.type === "table").length > 1) refuse("only_one_table_allowed");
  if (blocks.flatMap(elementsOf).filter((element) => "focus_on_load" in element && element.focus_on_load).length > 1) {
    refuse("only one element may have focus_on_load");
  }
  const size = characters(blocks);
  if (surface === "message" && size > MESSAGE_CHARACTERS) refuse(`msg_blocks_too_long, ${size} characters`);
  return errors;
}

function faultsOf(block: Block, surface: Surface): string[] {
  const elements = elementsOf(block);
  const faults = repeated(elements.map((element) => element.action_id)).map((id) => `action_id "${id}" is used twice`);
  for (const element of elements) {
    const offered = optionsOf(element);
    if (!initialOptions(element).every((initial) => offered.some((option) => isDeepStrictEqual(option, initial)))) {
      faults.push("an initial option must match one of the options exactly");
    }
    if (repeated(offered.map(({ value }) => value)).length > 0) faults.push("option values must differ");
    if (element.type === "number_input" && surface !== "modal") faults.push("number_input works only in modals");
  }
  if (block.type === "table") {
    if (surface !== "message") faults.push("a table works only in messages");
    if (characters(block) > TABLE_CHARACTERS) faults.push(`a table holds ${TABLE_CHARACTERS} characters`);
    if (new Set(block.rows.map((row) => row.length)).size > 1) faults.push("rows must have the same number of cells");
  }
  return faults;
}

function repeated(ids: (string | undefined)[]): string[] {
  const seen = new Set<string>();
  return ids.filter((id) => id !== undefined).filter((id) => seen.size === seen.add(id).size);
}

function characters(node: unknown): number {
  if (typeof node !== "object" || node === null) return 0;
  let sum = 0;
  for (const [key, value] of Object.entries(node)) {
    sum += typeof value === "string" && (key === "text" || key === "url") ? value.length : characters(value);
  }
  return sum;
}
