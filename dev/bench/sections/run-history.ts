// Four servers: one of the usual size, and three that each have ten times as much of one thing.
import { setTimeout as sleep } from "node:timers/promises";
import type { Step } from "../../../src/recipe/schema.ts";
import { ben, channels, cleo, textOf } from "../../loopback/slack.ts";
import { median, timed } from "../measure.ts";
import { atMost, compared, ms, type Row } from "../report.ts";
import { copyRun } from "../runs/copies.ts";
import { addChannels, digests, laterOn, notify, range, recipeOf, turnAllOn } from "../runs/recipes.ts";
import { type RunServer, startForRuns } from "../runs/server.ts";
import { createDice } from "../words.ts";

const USUAL = { runs: 10_000, on: 100, waiting: 100 };
const GROWN = {
  "100,000 runs in history": { ...USUAL, runs: 100_000 },
  "1,000 recipes on": { ...USUAL, on: 1000 },
  "1,000 waiting approvals": { ...USUAL, waiting: 1000 },
};
const FLAT = atMost(1.25, "1.25× (flat)");
const ASKS = channels.general;

const approval: Step = { id: "ok", kind: "approval", title: "Sign off", approvers: [ben.id], question: "Go?" };

/** Resolves once Ben has been asked. */
async function askBen({ slack, settled }: RunServer) {
  const approver = slack.as(ben);
  const before = approver.sees(approver.appDm).length;
  await slack.as(cleo).say(ASKS, "May I deploy?");
  const question = await slack.until(() => approver.sees(approver.appDm)[before]);
  await settled();
  return () => approver.click(question, "Approve");
}

/** Half of the history is messages that did not meet one recipe's `where`, as a busy channel leaves them. */
async function grow(size: typeof USUAL): Promise<RunServer> {
  const server = await startForRuns();
  const { slack, model, store, file } = server;
  const [teams, alerts] = [addChannels(server, "team", 20), slack.addChannel({ name: "alerts" })];
  const onMessage = (channel: string, where?: string) =>
    ({ start: { kind: "event", on: "slack.message", channel, where } }) as const;
  const own = [
    recipeOf("alarm", [notify("#team-0", "An outage")], onMessage("#alerts", "it reports an outage")),
    recipeOf("ask", [approval, notify("#team-0", "Approved")], onMessage("#general")),
    recipeOf("bell", [notify("#team-0", "It is time")], { start: laterOn(createDice(5)) }),
  ];
  await turnAllOn(server, [...own, ...digests(size.on - own.length, teams)], [...teams, alerts, ASKS]);
  model.respondToSteps(() => ({ yes: false, result: "It is no outage." }));
  await slack.as(cleo).say(alerts, "Lunch?");
  await askBen(server);
  await server.runsDone(1, () => server.makeDue(["bell"]));
  await server.settled();

  async function idOf(name: string, state: "skipped" | "waiting" | "done"): Promise<string> {
    const run = store.db.selectFrom("runs").select("id").where("name", "=", name).where("state", "=", state);
    return (await run.executeTakeFirstOrThrow()).id;
  }
  copyRun(file, await idOf("alarm", "skipped"), size.runs / 2);
  copyRun(file, await idOf("bell", "done"), size.runs / 2, (index) => (index % 10 ? `digest-${index % 97}` : "bell"));
  copyRun(file, await idOf("ask", "waiting"), size.waiting);
  return server;
}

/** Does something, and resolves to the time until the program has made this call. */
function timeToCall({ slack }: RunServer, wanted: string, act: () => Promise<unknown>): Promise<number> {
  const before = slack.calls.length;
  const isMade = () => slack.calls.slice(before).some(({ method, error }) => method === wanted && !error);
  return timed(() => Promise.all([act(), slack.until(isMade)]));
}

async function home(server: RunServer): Promise<number> {
  const took = await timeToCall(server, "views.publish", server.me.openHome);
  if (!textOf(server.me.home()).includes("bell")) throw new Error("Home does not show what is on.");
  return took;
}

async function dueTime(server: RunServer): Promise<number> {
  const due = await server.makeDue(["bell"]);
  await timeToCall(server, "chat.postMessage", async () => {});
  return Date.now() - due;
}

const click = async (server: RunServer) => timeToCall(server, "chat.postMessage", await askBen(server));

const listing = (server: RunServer) => timed(() => server.ask("runs", "Latest runs"));

export async function runHistory(): Promise<Row[]> {
  const usual = await grow(USUAL);
  const grown = new Map<string, RunServer>();
  for (const [name, size] of Object.entries(GROWN)) grown.set(name, await grow(size));

  async function compare(what: string, rounds: number, sample: (server: RunServer) => Promise<number>): Promise<Row[]> {
    const samples = new Map([usual, ...grown.values()].map((server): [RunServer, number[]] => [server, []]));
    for (const _ of range(rounds)) {
      for (const [server, times] of samples) {
        times.push(await sample(server));
        await server.settled();
        await sleep(5);
      }
    }
    const of = (server: RunServer) => median(samples.get(server) ?? []);
    return Array.from(grown, ([name, server]) =>
      compared(`${what}, ${name}`, "a tenth", [of(server), of(usual)], ms, FLAT),
    );
  }

  return [
    ...(await compare("Home", 41, home)),
    ...(await compare("`/recipe runs`", 41, listing)),
    ...(await compare("From Approve to the message", 31, click)),
    ...(await compare("From a due time to the message", 9, dueTime)),
  ];
}
