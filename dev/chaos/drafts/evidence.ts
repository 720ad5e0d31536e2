// What drafting leaves behind: in Slack, at the model, and in the store.

import type { SpendCaps } from "../../../src/drafts/spending.ts";
import type { Revision, Turn } from "../../../src/store/records.ts";
import type { Db, Tables } from "../../../src/store/tables.ts";
import { listRevisions } from "../../../src/store/threads.ts";
import { turnsBefore } from "../../../src/store/turns.ts";
import { bot, type Message, textOf } from "../../loopback/slack.ts";
import type { Plan } from "../plan.ts";
import type { createCrowd } from "./crowd.ts";
import type { createFleet } from "./fleet.ts";
import { nameIn } from "./wishes.ts";

type Crowd = Pick<ReturnType<typeof createCrowd>, "people" | "channels" | "asked">;
type Fleet = Pick<ReturnType<typeof createFleet>, "models" | "calls" | "kills" | "crashes">;

export interface Story {
  name: string;
  saved: boolean;
  turns: Turn[];
  /** Newest first. */
  revisions: Revision[];
  /** The text of every card for this recipe, and of the bot's replies under them. */
  cards: string[];
  replies: string[];
}

export interface Evidence extends Crowd, Fleet {
  plan: Plan;
  caps: SpendCaps;
  slackCalls: number;
  slackFaults: number;
  threads: Story[];
  versions: Tables["versions"][];
  ledger: Tables["spend"][];
}

const isBotPost = ({ user, visibleTo }: Message) => user === bot.id && !visibleTo;

/** Cards are found by what they say, so that one the store knows nothing of is found too. */
export async function readThreads(db: Db, { people: [reader], channels }: Crowd): Promise<Story[]> {
  const posts = (channel: string, root?: Message) => reader?.sees(channel, root).filter(isBotPost) ?? [];
  const roots = channels.flatMap(({ id }) => posts(id)).map((root) => ({ root, text: textOf(root) }));
  const stories: Story[] = [];
  for (const { id, state, status, head, turns } of await db.selectFrom("threads").selectAll().execute()) {
    const name = nameIn(state) ?? id;
    const cards = roots.filter(({ text }) => nameIn(text) === name);
    stories.push({
      name,
      saved: status === "saved",
      turns: await turnsBefore(db, { threadId: id, number: turns + 1 }, turns),
      revisions: await listRevisions(db, id, head, head),
      cards: cards.map(({ text }) => text),
      replies: cards.flatMap(({ root }) => posts(root.channel, root)).map(textOf),
    });
  }
  return stories;
}

/** All that one person has been told in private. */
export const whispers = (person: Crowd["people"][number], { channels }: Crowd): string[] =>
  channels
    .flatMap(({ id }) => person.sees(id).flatMap((root) => [root, ...person.sees(id, root)]))
    .filter((message) => message.visibleTo)
    .map(textOf);
