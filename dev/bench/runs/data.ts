// What runs read: a team's talk in Slack, and its work on GitHub.
import type { Repository } from "../../loopback/github/repository.ts";
import type { Channel, FakeSlack } from "../../loopback/slack.ts";
import { capitalised, type Dice, NOUNS, phrase } from "../words.ts";
import { prose, range } from "./recipes.ts";

export const DAY_MS = 86_400_000;
export const LOGINS = ["mona", "hubot", "priya-k", "jlindqvist", "t-okafor", "wei-chen", "sofia-r", "danb"];

const daysAgo = (days: number) => new Date(Date.now() - days * DAY_MS);

interface Talk {
  /** Replies included. */
  messages: number;
  days: number;
  /** The share of the channel's own messages that get replies. */
  threads: number;
}

/** A dozen people's messages, spread evenly up to now, each with the rich text that Slack's client adds. */
export function fillChannel(slack: FakeSlack, channel: Channel, dice: Dice, { messages, days, threads }: Talk): void {
  const people = range(12).map(() => slack.addPerson({ name: capitalised(dice.pick(NOUNS)) }).id);
  let thread = { ts: "", left: 0 };
  for (const index of range(messages)) {
    const isReply = thread.left-- > 0;
    const text = prose(dice, dice.between(1, isReply ? 2 : 3));
    const { ts } = slack.seed(channel, {
      user: dice.pick(people),
      text,
      blocks: [{ type: "rich_text", elements: [{ type: "rich_text_section", elements: [{ type: "text", text }] }] }],
      at: daysAgo((days * (messages - index)) / (messages + 1)),
      ...(isReply && { thread_ts: thread.ts }),
      ...(dice.chance(0.2) && { reactions: [{ name: "eyes", users: [dice.pick(people)] }] }),
    });
    if (!isReply) thread = { ts, left: dice.chance(threads) ? dice.between(1, 5) : 0 };
  }
}

/** Open pull requests, of which about a third have been idle for a week. */
export function addPulls(repo: Repository, dice: Dice, count: number): void {
  for (const _ of range(count)) {
    repo.pull({
      title: capitalised(phrase(dice)),
      body: prose(dice, dice.between(1, 10)),
      by: dice.pick(LOGINS),
      at: daysAgo(dice.chance(1 / 3) ? dice.between(8, 60) : dice.between(0, 6)),
      reviewers: [...new Set(dice.some(1, 2, () => dice.pick(LOGINS)))],
      labels: dice.some(0, 2, () => dice.common(NOUNS)),
    });
  }
}

/** The last of them carries the tag. */
export function addCommits(repo: Repository, dice: Dice, count: number, tag: string): void {
  for (const index of range(count)) {
    const message = `${capitalised(phrase(dice))} (#${dice.between(100, 999)})\n\n${prose(dice, dice.between(0, 3))}`;
    repo.commit(message, { by: dice.pick(LOGINS), ...(index === count - 1 && { tag }) });
  }
}
