import { setTimeout as sleep } from "node:timers/promises";
import type { Recipe, Start } from "../../../src/recipe/schema.ts";
import { ben, type Channel, channels, textOf } from "../../loopback/slack.ts";
import { type App, start } from "../app.ts";
import { playbooks } from "../catalogs.ts";
import { alternate, timed } from "../measure.ts";
import { atMost, compared, limited, ms, type Row } from "../report.ts";
import { addChannels, notify, prose, range, recipeOf, turnAllOn } from "../runs/recipes.ts";
import { type RunServer, startForRuns } from "../runs/server.ts";
import { plain } from "../setup.ts";
import { createDice } from "../words.ts";

const REPLY = "Thanks, someone will look at this today.";
const LISTENING = 200;
const A_SECOND = 100;
const SECONDS = 2;

const replying = (name: string, start: Start): Recipe => recipeOf(name, [notify("{{event.thread}}", REPLY)], { start });

async function timeToReply({ slack }: App): Promise<number> {
  const person = slack.as(ben);
  const took = await timed(async () => {
    const asking = person.say(channels.general, "The export is stuck again");
    const asked = person.sees(channels.general).at(-1);
    await Promise.all([asking, slack.until(() => textOf(person.sees(channels.general, asked)[0]).includes(REPLY))]);
  });
  // What follows the reply must not count against the other side.
  await sleep(50);
  return took;
}

async function replyRow(): Promise<Row> {
  const ours = await startForRuns();
  const bare = await start(playbooks(10), { args: [plain("replying-bolt")], env: { REPLY } });
  await ours.save(replying("thanks", { kind: "event", on: "slack.message", channel: "#general" }));
  await ours.openForm("on", "thanks");
  await ours.me.submit();
  await ours.settled();
  const [own, theirs] = await alternate(
    31,
    () => timeToReply(ours),
    () => timeToReply(bare),
  );
  const row = limited(
    "From a Slack message to its fixed reply",
    own - theirs,
    (value) => `${ms(value)} more`,
    100,
    `${ms(theirs)} (bare Bolt)`,
  );
  return { ...row, figure: `${ms(own)}: ${row.figure}` };
}

/** The talk is in the channels that the recipes watch, but for other things: reactions, joins and apps' posts. */
function watching(busy: Channel[], quiet: Channel[]): Recipe[] {
  const dice = createDice(3_141_592);
  return range(LISTENING).map((index) => {
    const [channel, elsewhere] = [`#${dice.pick(busy).name}`, `#${dice.pick(quiet).name}`];
    const start = dice.pick<Start>([
      { kind: "event", on: "slack.reaction", channel, emoji: "ticket" },
      { kind: "event", on: "slack.member_joined", channel },
      { kind: "event", on: "slack.message", channel, from: ["apps"] },
      { kind: "event", on: "slack.message", channel: elsewhere },
    ]);
    return replying(`watch-${index}`, start);
  });
}

/** Gives the means to have people talk for a while, which resolves to the program's CPU time for each second. */
function talkIn(server: RunServer, busy: Channel[]): () => Promise<number> {
  const dice = createDice(2_718_281);
  const people = range(30).map((index) => server.slack.as(server.slack.addPerson({ name: `Talker${index}` })));
  async function say(index: number): Promise<void> {
    await sleep((index * 1000) / A_SECOND);
    await dice.pick(people).say(dice.pick(busy), prose(dice, dice.between(1, 3)));
  }
  return async () => (await server.cpuOf(() => Promise.all(range(A_SECOND * SECONDS).map(say)))) / SECONDS;
}

async function unrelatedRow(): Promise<Row> {
  const [some, none] = [await startForRuns(), await startForRuns()];
  const [busy, quiet] = [addChannels(some, "busy", 40), addChannels(some, "quiet", 40)];
  await turnAllOn(some, watching(busy, quiet), [...busy, ...quiet]);
  const sides = [talkIn(some, busy), talkIn(none, addChannels(none, "busy", 40))] as const;
  // Each recipe looks at its channel once after it is turned on.
  await alternate(1, ...sides);
  const cpu = await alternate(5, ...sides);
  if (await some.store.db.selectFrom("runs").select("id").executeTakeFirst())
    throw new Error("An unrelated message started a run.");
  return compared("CPU a second for 100 unrelated messages, 200 event recipes on", "none on", cpu, ms, atMost(1.5));
}

export const runEvents = async (): Promise<Row[]> => [await replyRow(), await unrelatedRow()];
