// Messages that ask for a playbook, or that continue one.

import { DAY_MS, HOUR_MS } from "../../durations.ts";
import { findConversation } from "../../store/conversations.ts";
import type { Person } from "../../store/records.ts";
import type { Run } from "../../store/run-records.ts";
import { findRun } from "../../store/runs.ts";
import { findSetup } from "../../store/setups.ts";
import type { Db } from "../../store/tables.ts";
import { findPost } from "../../tools/slack/history.ts";
import { listOf } from "../../tools/slack/markup.ts";
import { readMessage } from "../../tools/slack/message.ts";
import type { Message } from "../blocks/blocks.ts";
import { button, notice } from "../blocks/blocks.ts";
import type { Said } from "../drafts/listeners/said.ts";
import { readSaid } from "../drafts/listeners/said.ts";
import type { IntentOf } from "../intents.ts";
import type { Click } from "../requests/clicks.ts";
import { tell } from "../send/tell.ts";
import type { RunListening } from "./listening.ts";
import { isPlaybook, nameAndWords, startUse } from "./use.ts";

const ASKING = /^(?:(?:hi|hey|hello|please|(?:can|could|would) you)[\s,!]+)*(?:run|use)\s+(?:the\s+)?(.+)/is;
/** Words that say no more than where, or are polite. Any others may describe an automation. */
const ONLY_WHERE =
  /^(?:(?:playbook|recipe|on|for|with|in|this|that|the|thread|message|one|here|now|please|thanks|thank you)\b|:[\w+-]+:|[\s.,!?])*$/i;

const placeOf = ({ channel, root, inDm, message }: Said) => ({
  channel,
  thread: root ?? (inDm ? undefined : message.ts),
});

async function askedFor({ catalog }: RunListening, said: Said) {
  const [, rest] = ((said.mentioned || said.inDm) && ASKING.exec(said.words)) || [];
  if (!rest) return undefined;
  await catalog.sync();
  return nameAndWords(catalog, rest) ?? nameAndWords(catalog, rest.replace(/^(?:playbook|recipe)\s+/i, ""));
}

/** In a channel people talk to each other too, so there only an answer to its question, or a mention, goes on. */
async function continuedRun(db: Db, said: Said): Promise<Run | undefined> {
  const { channel, root, inDm, mentioned, message } = said;
  const last = (root || inDm) && (await findConversation(db, { channel, thread: root ?? "", person: message.user }));
  if (!last) return undefined;
  const age = Date.now() - Date.parse(last.at);
  const goesOn = !root ? last.asked && age < HOUR_MS : inDm || ((last.asked || mentioned) && age < DAY_MS);
  return goesOn ? findRun(db, last.runId) : undefined;
}

/** What the message holds beside its words, where no thread is read. */
async function quotedIn({ slack }: RunListening, said: Said): Promise<string | undefined> {
  if (!said.inDm) return undefined;
  const { text } = await readMessage(slack, {
    ...said.message,
    text: "",
    blocks: listOf(said.message.blocks).filter(({ type }) => type !== "rich_text"),
  });
  return text || undefined;
}

async function goOn(listening: RunListening, said: Said, by: Person, last: Run): Promise<Message | undefined> {
  const setup = await findSetup(listening.db, last.setup);
  if (!setup) return notice(`That is too long ago to go on from. Write “run ${last.name}” to start again.`);
  const after = { run: last.id, first: last.use?.after?.first ?? last.id };
  return startUse(listening, { key: said.key, by }, setup, {
    words: said.words,
    quoted: await quotedIn(listening, said),
    place: placeOf(said),
    after,
  });
}

async function begin(
  listening: RunListening,
  said: Said,
  by: Person,
  { name, words }: { name: string; words: string },
): Promise<Message | undefined> {
  const broken = listening.catalog.whyBroken(name);
  if (broken) return notice(broken);
  const at = { channel: said.channel, ts: said.message.ts };
  const hasMore = !ONLY_WHERE.test(words);
  const draft = hasMore && button("Draft a recipe", { do: "apply", ...at });
  if (!isPlaybook(listening.catalog, name))
    return notice(
      `\`${name}\` is a recipe with steps of its own. Run now shows what it would do.`,
      button("Run now", { do: "run-now", name }, { primary: true }),
      draft,
    );
  if (hasMore)
    return notice(
      `Should Recipebot follow \`${name}\` here and now, or draft a recipe that does this by itself? Nothing has been done yet.`,
      button(`Run ${name}`, { do: "use-said", ...at }, { primary: true }),
      draft,
    );
  return startUse(listening, { key: said.key, by }, name, {
    words: "",
    quoted: await quotedIn(listening, said),
    place: placeOf(said),
  });
}

/** Resolves to whether the message was for a playbook. Of a mention's two events only one `mayOffer`. */
export async function hearUse(listening: RunListening, said: Said, mayOffer: boolean): Promise<boolean> {
  const { slack, db } = listening;
  const { message, channel, root, inDm } = said;
  if (message.bot_id || message.edited) return false;
  const asked = await askedFor(listening, said);
  const last = asked ? undefined : await continuedRun(db, said);
  const by = (asked || last) && (await slack.people.member(message.user));
  if (!by) return false;
  // Either event may be the only one to come, and the run's key makes it one run. An offer has no key.
  const answer = asked ? await begin(listening, said, by, asked) : last && (await goOn(listening, said, by, last));
  if (answer && (mayOffer || "isStarted" in answer))
    await tell(slack, by.id, inDm && !root ? {} : { channel, thread: root }, answer);
  return true;
}

/** The message was not stored, so it is read again as it is now. */
export async function useSaid(
  listening: RunListening,
  { by }: Click,
  { channel, ts }: IntentOf<"use-said">,
): Promise<Message | undefined> {
  const { slack } = listening;
  const said = readSaid(slack.bot, channel, await findPost({ ...slack, client: slack.quickClient }, channel, ts));
  const asked = said?.message.user === by.id && (await askedFor(listening, said));
  if (!said || !asked) return notice("That message is not there any more, or asks for something else now.");
  const use = { words: asked.words, quoted: await quotedIn(listening, said), place: placeOf(said) };
  return (
    (await startUse(listening, { key: said.key, by }, asked.name, use)) ??
    notice("Recipebot has already run it for that message.")
  );
}
