// What a request for a draft must be, and who may make it, before it is stored.

import type { TeamCatalog } from "../../../catalog/check-context.ts";
import { MAX_DESCRIPTION } from "../../../drafter/contract.ts";
import type { Asking, Threads } from "../../../drafts/threads.ts";
import type { Pattern } from "../../../recipe/patterns.ts";
import { isDmChannel } from "../../../recipe/recipients.ts";
import type { Request } from "../../../store/records.ts";
import type { Db } from "../../../store/tables.ts";
import { findThread } from "../../../store/threads.ts";
import { readableBy } from "../../audience.ts";
import { type Message, notice } from "../../blocks/blocks.ts";
import type { Screens } from "../../catalog/screens.ts";
import type { Commands } from "../../intents.ts";
import { tell } from "../../send/tell.ts";
import type { Slack } from "../../slack.ts";
import { givenBack } from "../views/given-back.ts";
import { draftHelp } from "../views/help.ts";

/** What the listeners for drafts work with. They only read and store turns, so the drafter is not among it. */
export interface DraftListening extends TeamCatalog {
  slack: Slack;
  db: Db;
  threads: Threads;
  screens: Screens;
  commands: Commands;
  patterns: Pattern[];
  approvers: string[];
}

export type Ask = Extract<Request, { kind: "ask" }>;

export const JUST_ASKED = notice("You asked for that a moment ago, so Recipebot does it only once.");
export const GONE = notice("That draft is not in Recipebot's store any more. Start a new one.");

export const NOT_IN_IT = notice(
  "That draft is in a conversation that you are not in, as far as Recipebot can see. Ask someone who is.",
);

/**
 * Whether a draft is now out of this person's sight. Forms stay open and old buttons stay behind when someone leaves
 * a channel or a draft moves. `channel` is where they have just pressed a button, and `revision` what it showed them.
 */
export async function cannotSee(
  { quickClient }: Slack,
  db: Db,
  person: string,
  threadId: string,
  seen: { channel?: string; revision?: number },
): Promise<boolean> {
  const thread = await findThread(db, threadId);
  if (!thread || (seen.channel && seen.channel === thread.channel)) return false;
  // When Slack does not say, as once Recipebot is out of the channel, they may carry on only with what they saw.
  const hasSeenIt = thread.head === (seen.revision ?? 0);
  const canRead = readableBy(quickClient, person)(thread);
  return !((await canRead.catch((error: unknown) => hasSeenIt || Promise.reject(error))) ?? hasSeenIt);
}

/** Why this text cannot be sent to the model, if it cannot. */
export function whyUnusable(commands: Commands, text: string): Message | undefined {
  if (!text || /^help$/i.test(text)) return draftHelp(commands);
  if (text.length <= MAX_DESCRIPTION) return undefined;
  const [length, most] = [text.length, MAX_DESCRIPTION].map((count) => count.toLocaleString("en"));
  return notice(
    `That is ${length} characters, and a request can have ${most}. Nothing was spent. Start with the outline, and add the details as replies.`,
  );
}

/** Resolves to why the request was not taken, if it was not. */
export async function startDraft(drafting: DraftListening, asking: Asking, ask: Ask): Promise<Message | undefined> {
  const whyNot = whyUnusable(drafting.commands, ask.text);
  // A thread in a channel is someone's conversation, and what is said to Recipebot there is often no request.
  const quiet = asking.from.thread && !isDmChannel(asking.from.channel) ? true : undefined;
  if (!whyNot) await drafting.threads.start({ ...asking, request: ask }, { quiet });
  return whyNot;
}

/** Answers `/draft`. Slack has cleared the command away, so one that is too long is given back. */
export async function draftCommand(
  drafting: DraftListening,
  asking: Asking,
  text: string,
): Promise<Message | undefined> {
  const whyNot = await startDraft(drafting, asking, { kind: "ask", text });
  if (!whyNot || text.length <= MAX_DESCRIPTION) return whyNot;
  const parts = givenBack(whyNot, text);
  for (const part of parts.slice(0, -1)) await tell(drafting.slack, asking.by.id, asking.from, part);
  return parts.at(-1);
}

export async function startEdit(drafting: DraftListening, asking: Asking, typed: string): Promise<Message | undefined> {
  const { catalog, commands } = drafting;
  await catalog.sync();
  const name = catalog.resolve(typed);
  if (!name) return drafting.screens({ do: "show", name: typed }, asking.by.id);
  if (!catalog.isSaved(name)) {
    return notice(
      `\`${name}\` is a playbook folder, so it is edited in its files. \`${commands.draft}\` makes a recipe that you can edit here.`,
    );
  }
  const stored = await drafting.threads.start({ ...asking, request: { kind: "open", name } });
  return stored === "duplicate" ? JUST_ASKED : undefined;
}
