// Which messages are a playbook to keep, and which may as well be material for a draft.

import { hasFrontmatter } from "../../../catalog/frontmatter.ts";
import { MAX_DESCRIPTION } from "../../../drafter/contract.ts";
import type { Asking } from "../../../drafts/threads.ts";
import { clip, oneLine } from "../../../recipe/words.ts";
import { isWritten } from "../../../recipe/written.ts";
import type { Thread, Writing } from "../../../store/records.ts";
import { findRevision } from "../../../store/threads.ts";
import { listOf, stringOf } from "../../../tools/slack/markup.ts";
import { MOST_DOWNLOADS } from "../../../tools/slack/message.ts";
import { isText } from "../../../tools/slack/snippet.ts";
import type { Message } from "../../blocks/blocks.ts";
import { howToWrite, writingOffer } from "../views/written.ts";
import { draftJustBefore } from "./doubts.ts";
import type { Said } from "./said.ts";
import type { DraftListening } from "./start.ts";

const MARKDOWN = /\.(?:md|mdx|markdown)$/i;
/** Longer than most people's description of a recipe. */
const LONG_TEXT = 1500;

// Each must match the whole message: "turn this playbook into a weekly recipe" is a request for a draft.
const SAYS_KEEP =
  /^(?:please )?(?:(?:save|add|store|keep|import|upload|make|turn|here is|here's|this is)(?: (?:this|it|that)(?: file| runbook)?)?(?: (?:as|into))? )?(?:(?:a|the|our|my) )?(?:new )?(?:playbook|skill)(?:,? please)?[.!:]?$/i;
const SAYS_REPLACE =
  /^(?:(?:here is|here's) )?(?:(?:a|the) )?(?:(?:new|updated|fixed)(?: version| file| text)?|replace(?: it| the text)?(?: with this)?)[.!:]?$/i;

/** The playbooks that a message could be taken for: each of its own text files, or else its words. */
export function writingsOf({ message, words }: Said): Writing[] {
  const files = listOf(message.files).filter((file) => isText(file) || MARKDOWN.test(stringOf(file.name)));
  if (files.length === 0) return words ? [{ kind: "write", text: words }] : [];
  return files.map(({ name, title, size, url_private }) => ({
    kind: "write",
    file: {
      name: clip(oneLine(stringOf(name ?? title)), 100) || "The file",
      size: Number(size),
      url_private: stringOf(url_private),
    },
  }));
}

/** Whether the message is surely a playbook's text, or may be one. */
function howSure(said: Said, [first, second]: Writing[], isReplacing: boolean): "sure" | "unsure" | undefined {
  const { words, message } = said;
  if (!first) return undefined;
  if (!first.file) {
    if (hasFrontmatter(words)) return "sure";
    const isDocument = words.length > LONG_TEXT || /^#{1,3} \S.*\n/.test(words);
    return (isReplacing ? words.length > MAX_DESCRIPTION || /^# \S.*\n/.test(words) : isDocument)
      ? "unsure"
      : undefined;
  }
  const isAlone = !second && listOf(message.files).length === 1;
  const saysSo = SAYS_KEEP.test(words) || (isReplacing && SAYS_REPLACE.test(words));
  if (isAlone && (saysSo || (!words && (isReplacing || MARKDOWN.test(first.file.name))))) return "sure";
  if (isReplacing) return second ? undefined : "unsure";
  return !words || saysSo || /\b(?:playbooks?|catalog|word for word|verbatim)\b/i.test(words) ? "unsure" : undefined;
}

/** Each new playbook gets a thread, which shows nothing unless the text can be read. The first has the message's key. */
export async function startWriting({ threads }: DraftListening, asking: Asking, writings: Writing[]): Promise<void> {
  for (const [at, request] of writings.slice(0, MOST_DOWNLOADS).entries()) {
    await threads.start({ ...asking, key: at > 0 ? `${asking.key}:file-${at}` : asking.key, request }, { quiet: true });
  }
}

async function playbookIn({ db }: DraftListening, thread?: Thread) {
  const recipe = thread && (await findRevision(db, thread.id, thread.head))?.recipe;
  return thread && isWritten(recipe) ? { thread: thread.id, title: recipe.title } : undefined;
}

/** The playbook that was just made of a file of the same name, unless all such files have that name. */
async function sentBefore(drafting: DraftListening, said: Said, { file }: Writing) {
  if (!file || /^(?:skill|recipe)\.md$/i.test(file.name)) return undefined;
  const thread = await draftJustBefore(drafting.db, said.channel);
  return thread?.about === file.name ? playbookIn(drafting, thread) : undefined;
}

/** Stores a message that is a playbook's text, or gives the `offer` to. Resolves to nothing for any other message. */
export async function takeAsWriting(
  drafting: DraftListening,
  said: Said,
  asking: Asking,
  within?: Thread,
): Promise<{ offer?: Message } | undefined> {
  const { message, channel, root, inDm, mentioned, words } = said;
  const writings = writingsOf(said);
  const [first] = writings;
  // The model would make a recipe of a PDF, a forward or a thread, and not keep its words.
  if (!within && !first?.file && SAYS_KEEP.test(words)) return { offer: howToWrite(drafting.commands) };
  const sure = howSure(said, writings, within !== undefined);
  // In a channel, a file or a thread is material unless its sender says otherwise.
  if (!first || !sure || (!within && !inDm && !SAYS_KEEP.test(words))) return undefined;
  const playbook = await (within ? playbookIn(drafting, within) : sentBefore(drafting, said, first));
  if (within && !playbook) return undefined;

  const mayBeNoRequest = within ? within.status === "saved" && !mentioned : playbook || (inDm && root);
  if (sure === "unsure" || mayBeNoRequest || message.edited || message.bot_id) {
    const choice = { writings, playbook, isInThread: within !== undefined };
    return { offer: writingOffer(choice, { channel, ts: message.ts }) };
  }
  if (within) await drafting.threads.request(within.id, { ...asking, request: first });
  else await startWriting(drafting, inDm ? { ...asking, from: {} } : asking, writings);
  return {};
}
