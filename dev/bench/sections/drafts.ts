import { setTimeout as sleep } from "node:timers/promises";
import { readSettings } from "../../../src/config.ts";
import { openStore } from "../../../src/store/open.ts";
import { unfinishedThreads } from "../../../src/store/turns.ts";
import { channels } from "../../loopback/slack.ts";
import { start } from "../app.ts";
import { playbooks } from "../catalogs.ts";
import { alternate, timed } from "../measure.ts";
import { compared, limited, ms, number, type Row } from "../report.ts";
import { atEnd } from "../setup.ts";
import { drafted, REQUEST } from "../thread.ts";

const AT_ONCE = 50;
const MODEL_MS = 2000;
const GIVE_UP_MS = 60_000;

export async function drafts(): Promise<Row[]> {
  const { slack, model, env } = await start(playbooks(1000));
  model.respondWith(() => sleep(MODEL_MS, drafted("failed-checks")));
  const { db, close } = await openStore(readSettings(env));
  atEnd(close);
  const waiting = db.selectFrom("turns").select("number").where("state", "=", "waiting").limit(1);
  let asked = 0;

  /** Not `slack.until`, which would query the store at every change in Slack. */
  async function poll(isDone: () => Promise<boolean>): Promise<void> {
    const deadline = performance.now() + GIVE_UP_MS;
    while (!(await isDone())) {
      if (performance.now() > deadline) throw new Error(`Drafts were still open after ${ms(GIVE_UP_MS)}.`);
      await sleep(10);
    }
  }

  /** Each draft comes from a person whom the app has not seen before. */
  async function burst(count: number): Promise<number> {
    const people = Array.from({ length: count }, () => slack.as(slack.addPerson({ name: `Person${++asked}` })));
    const took = await timed(async () => {
      const acks = await Promise.all(people.map((person) => person.command(channels.general, `/draft ${REQUEST}`)));
      for (const text of new Set(acks.map((ack) => ack?.text))) if (text) console.error(`Turned away: ${text}`);
      await poll(async () => !(await waiting.executeTakeFirst()));
    });
    await poll(async () => (await unfinishedThreads(db)).length === 0);
    return took;
  }

  // The very first draft loads code, which would flatter the baseline.
  await burst(1);
  const stored = await alternate(
    3,
    () => burst(AT_ONCE),
    () => burst(1),
  );
  const slowest = Math.max(...slack.deliveries.filter(({ kind }) => kind === "slash_commands").map((one) => one.ms));
  const made = await db.selectFrom("revisions").select("number").execute();
  return [
    compared(`${AT_ONCE} drafts at once, model taking 2 s: all stored`, "one alone", stored, ms),
    limited(`Slowest acknowledgement with ${AT_ONCE} drafts at once`, slowest, ms, 1000),
    limited(`The same: requests that got no draft, of ${asked}`, asked - made.length, number, 0),
  ];
}
