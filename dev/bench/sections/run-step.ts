// What the engine adds to a model call: 200 steps one after another, less the same calls made by the bare SDK.
import { join } from "node:path";
import Anthropic from "@anthropic-ai/sdk";
import Database from "better-sqlite3";
import { API_KEY } from "../../loopback/model.ts";
import { alternate, timed } from "../measure.ts";
import { compared, ms, type Row } from "../report.ts";
import { agent, lanes, prose, range, recipeOf } from "../runs/recipes.ts";
import { startForRuns } from "../runs/server.ts";
import { atEnd, scratch } from "../setup.ts";
import { createDice } from "../words.ts";

const STEPS = 200;

/** A step must commit twice: the money that it holds before the call, and the answer with its cost after it. */
function bareWrites(answer: string): () => void {
  const db = new Database(join(scratch(), "bare.sqlite"));
  atEnd(() => db.close());
  db.pragma("journal_mode = WAL");
  db.pragma("synchronous = FULL");
  db.exec("create table journal (id text primary key, value text not null)");
  const insert = db.prepare("insert into journal values (?, ?)");
  return () => {
    for (const _ of range(STEPS)) for (const value of ["held", answer]) insert.run(crypto.randomUUID(), value);
  };
}

export async function runStep(): Promise<Row[]> {
  const { model, me, env, ...server } = await startForRuns();
  const dice = createDice(600_613);
  const result = prose(dice, 5);
  model.respondToSteps(() => ({ result }));
  const items = range(STEPS).map((index) => `item ${index}`);
  await server.save(recipeOf("serial", [lanes(items, agent(`${prose(dice, 3)} {{item}}`))], { maxConcurrent: 1 }));
  const client = new Anthropic({ apiKey: API_KEY, baseURL: env.ANTHROPIC_BASE_URL });

  async function ownTime(): Promise<number> {
    await server.openForm("run", "serial");
    const whole = await timed(() => server.runsDone(1, me.submit));
    await server.settled();
    const sent = model.requests.slice(-STEPS).map(({ body }) => JSON.stringify(body));
    const calls = await timed(async () => {
      for (const body of sent) await client.messages.stream(JSON.parse(body)).finalMessage();
    });
    return (whole - calls) / STEPS;
  }

  const write = bareWrites(result);
  const times = await alternate(5, ownTime, async () => (await timed(write)) / STEPS);
  return [compared("The engine's own time for a step", "two bare commits", times, ms)];
}
