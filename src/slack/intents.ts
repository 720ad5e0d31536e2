import * as z from "zod";
import { MONTH } from "../store/usage.ts";

const thread = z.string();
const name = z.string();
const page = z.int().nonnegative().optional();

/** A page of the list, or of the results for some words. */
const origin = z.object({ words: z.string().optional(), page });
/** A playbook or one of its files, and the way back: `left` is the playbook's page from which a file was opened. */
const reading = z.object({ name, file: z.string().optional(), from: origin.optional(), left: page });

export type Origin = z.infer<typeof origin>;
export type Reading = z.infer<typeof reading>;

const catalogIntent = z.discriminatedUnion("do", [
  z.object({ do: z.enum(["list", "problems", "archived"]), page }),
  z.object({ do: z.literal("search"), words: z.string(), page }),
  reading.extend({ do: z.enum(["show", "files"]), page }),
  reading.extend({ do: z.literal("contents"), at: z.int().nonnegative(), page }),
  z.object({ do: z.literal("history"), name, page }),
  z.object({ do: z.enum(["version", "version-changes"]), name, version: z.int(), page }),
]);

const draftIntent = z.discriminatedUnion("do", [
  z.object({ do: z.literal("save"), thread, revision: z.int(), confirmed: z.boolean().optional() }),
  z.object({
    do: z.enum(["undo", "restore", "redo", "take-theirs", "download", "discard"]),
    thread,
    revision: z.int(),
  }),
  z.object({ do: z.enum(["retry", "accept", "decline"]), thread, turn: z.int() }),
  // `turn` is a request that came to nothing, to be worded again.
  z.object({ do: z.enum(["refine", "hand"]), thread, revision: z.int(), turn: z.int().optional() }),
  z.object({ do: z.enum(["playbook", "json", "revisions", "revision-changes"]), thread, revision: z.int(), page }),
  z.object({ do: z.literal("patterns"), thread: thread.optional() }),
  z.object({ do: z.literal("pattern"), id: z.string(), thread: thread.optional() }),
  z.object({ do: z.literal("describe") }),
  // A message that was not taken as a request, to be made one: in this draft, or else in a new one. `as` keeps its text.
  z.object({
    do: z.literal("apply"),
    channel: z.string(),
    ts: z.string(),
    thread: thread.optional(),
    as: z.literal("playbook").optional(),
  }),
  z.object({ do: z.enum(["edit", "download-saved"]), name }),
  z.object({
    do: z.literal("change"),
    action: z.enum(["archive", "unarchive", "restore"]),
    name,
    version: z.int(),
    seen: z.int(),
  }),
]);

const run = z.string();

const runIntent = z.discriminatedUnion("do", [
  z.object({ do: z.literal("test"), thread, revision: z.int(), sample: z.boolean().optional() }),
  z.object({ do: z.enum(["turn-on", "turn-off", "run-now"]), name }),
  z.object({ do: z.literal("runs"), name: name.optional(), page }),
  z.object({ do: z.literal("use-said"), channel: z.string(), ts: z.string() }),
  z.object({ do: z.literal("on-now"), page }),
  z.object({ do: z.literal("results"), run, page }),
  z.object({ do: z.enum(["cancel", "share"]), run }),
  z.object({ do: z.literal("retry-run"), run, retries: z.int() }),
  z.object({ do: z.enum(["approve", "reject"]), run, step: z.string() }),
]);

const usageIntent = z.discriminatedUnion("do", [
  z.object({ do: z.literal("spend"), month: z.string().regex(MONTH).optional(), page }),
  z.object({ do: z.literal("last-use"), page }),
]);

const intentSchema = z.discriminatedUnion("do", [usageIntent, catalogIntent, draftIntent, runIntent]);

/** What a button or menu item asks for. It names things and carries no content, so the store stays the only truth. */
export type Intent = z.infer<typeof intentSchema>;
export type CatalogIntent = z.infer<typeof catalogIntent>;
export type UsageIntent = z.infer<typeof usageIntent>;
export type RunIntent = z.infer<typeof runIntent>;
export type DraftIntent = z.infer<typeof draftIntent>;

export const isUsageIntent = (intent: Intent): intent is UsageIntent => usageIntent.safeParse(intent).success;
export const isRunIntent = (intent: Intent): intent is RunIntent => runIntent.safeParse(intent).success;
export const isCatalogIntent = (intent: Intent): intent is CatalogIntent => catalogIntent.safeParse(intent).success;

/** The intents that can have one of these verbs. */
export type IntentOf<Verb extends Intent["do"], Each = Intent> = Each extends { do: infer Own }
  ? [Own & Verb] extends [never]
    ? never
    : Each
  : never;

export const readIntent = (value: string): Intent => intentSchema.parse(JSON.parse(value));

/** The one control whose value is what a person typed. */
export const SEARCH_BOX = "search-box";

export interface Commands {
  recipe: string;
  draft: string;
}
