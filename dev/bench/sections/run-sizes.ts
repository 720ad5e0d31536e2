// Each large run beside a small one, with a model that answers at once. Time should grow no faster than the work.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Recipe } from "../../../src/recipe/schema.ts";
import type { ModelRequest } from "../../loopback/model.ts";
import { textOf } from "../../loopback/slack.ts";
import { PROGRAM } from "../../server.ts";
import { playbooks } from "../catalogs.ts";
import { alternate, timed } from "../measure.ts";
import { atMost, compared, ms, type Row } from "../report.ts";
import { DAY_MS, fillChannel } from "../runs/data.ts";
import { agent, lanes, notify, prose, range, recipeOf } from "../runs/recipes.ts";
import { type RunServer, startForRuns } from "../runs/server.ts";
import { scratch } from "../setup.ts";
import { draft } from "../thread.ts";
import { createDice } from "../words.ts";

const ROUNDS = 3;
const IN_PROPORTION = atMost(10);
const A_DAY = 250;

/** Every answer differs, as real ones do. */
function answerAtOnce({ model }: RunServer): void {
  const dice = createDice(97_531);
  model.respondToSteps(() => ({ result: prose(dice, 2) }));
}

function reviews(name: string, count: number): Recipe {
  const items = range(count).map((index) => `service ${index}`);
  return recipeOf(name, [lanes(items, agent("Review the runbook of {{item}}.")), notify("#general", "{{steps.all}}")]);
}

/** From the click until its owner has been shown all of the outcome. */
function timeToOutcome(server: RunServer, click: () => Promise<unknown>): Promise<number> {
  return timed(() => server.runsDone(1, click).then(server.settled));
}

const runNow = (server: RunServer, name: string) => async () => {
  await server.openForm("run", name);
  return timeToOutcome(server, server.me.submit);
};

async function laneRows(): Promise<Row[]> {
  const server = await startForRuns();
  const { me, env } = server;
  answerAtOnce(server);
  await server.save(reviews("large", 200), reviews("small", 20));
  const byHand = await alternate(ROUNDS, runNow(server, "large"), runNow(server, "small"));

  // A second click so soon would count as the same one, so each test has a draft of its own.
  const testRun = (count: number) => async (round: number) => {
    const name = `trial-${count}-${round}`;
    const { card } = await draft(server, name, reviews(name, count));
    await server.settled();
    return timeToOutcome(server, () => me.click(card, "Test run"));
  };
  const tests = await alternate(ROUNDS, testRun(200), testRun(20));
  if (!textOf(me.sees(me.appDm).at(-1)).includes("Nothing was sent")) throw new Error("A test run showed no outcome.");

  const options = { env: { ...env, GITHUB_TOKEN: server.github.token }, cwd: scratch(), timeout: 60_000 };
  const command = (name: string) => () =>
    timed(() => promisify(execFile)(process.execPath, [PROGRAM, "test", name], options));
  const commands = await alternate(ROUNDS, command("large"), command("small"));
  return [
    compared("`Run now`, 200 lanes", "20 lanes", byHand, ms, IN_PROPORTION),
    compared("`Test run`, 200 lanes", "20 lanes", tests, ms, IN_PROPORTION),
    compared("`recipebot test`, 200 lanes", "20 lanes", commands, ms, IN_PROPORTION),
  ];
}

/** Reads a day of a channel, page by page. */
function readDay({ user, toolResults }: ModelRequest) {
  const [channel, day] = [/#talk-\d+/.exec(user)?.[0], /day (\d{4}-\d\d-\d\d)/.exec(user)?.[1]];
  const last = toolResults.at(-1);
  if (last?.isError) return { result: "", problem: last.text };
  const page = last && /with page "([\d.]+)"/.exec(last.text)?.[1];
  if (last && !page) return { result: "A quiet day." };
  return { toolCalls: [{ name: "slack_channel", input: { channel, since: day, until: day, limit: 200, page } }] };
}

/** In CPU time, since the loopback Slack goes through the whole channel at each call. */
async function channelRow(): Promise<Row> {
  const server = await startForRuns();
  const { slack, model } = server;
  model.respondToSteps(readDay);
  async function readAll(messages: number) {
    const [name, days] = [`talk-${messages}`, messages / A_DAY];
    fillChannel(slack, slack.addChannel({ name }), createDice(messages), { messages, days, threads: 0.1 });
    const dates = range(days + 2).map(
      (ago) => `day ${new Date(Date.now() - (ago - 1) * DAY_MS).toISOString().slice(0, 10)}`,
    );
    await server.save(recipeOf(name, [lanes(dates, agent(`Summarise #${name} on {{item}}.`, ["slack.read"]))]));
    return () => server.cpuOf(runNow(server, name));
  }
  const cpu = await alternate(ROUNDS, await readAll(10_000), await readAll(1000));
  return compared(
    "CPU to read all of a 10,000-message channel, a day in each lane",
    "1,000 messages",
    cpu,
    ms,
    IN_PROPORTION,
  );
}

async function playbookRow(): Promise<Row> {
  async function follow(characters: number) {
    const server = await startForRuns(playbooks(1, characters));
    const [recipe = ""] = server.names;
    answerAtOnce(server);
    await server.save(recipeOf("follow", [{ id: "follow", kind: "recipe", title: "Follow it", recipe }]));
    return () => timed(runNow(server, "follow"));
  }
  const times = await alternate(ROUNDS, await follow(1_000_000), await follow(100_000));
  return compared(
    "`/recipe run` of a step that follows a 1 MB playbook, form included",
    "100 kB",
    times,
    ms,
    IN_PROPORTION,
  );
}

export const runSizes = async (): Promise<Row[]> => [...(await laneRows()), await channelRow(), await playbookRow()];
