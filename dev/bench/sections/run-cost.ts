// What the recipes of docs/examples.md cost from a cold cache. The model's calls and answers are scripted.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { costOf, DEFAULT_MODEL, NO_USAGE, priceOf } from "../../../src/model/prices.ts";
import { bundled } from "../../../src/package.ts";
import { type Recipe, recipeSchema } from "../../../src/recipe/schema.ts";
import type { ModelRequest } from "../../loopback/model.ts";
import { BYTES_PER_TOKEN } from "../../loopback/model-usage.ts";
import { ben, channels, textOf } from "../../loopback/slack.ts";
import { playbooks } from "../catalogs.ts";
import { sum } from "../measure.ts";
import { atMost, compared, dollars, number, type Pair, type Row } from "../report.ts";
import { addCommits, addPulls, DAY_MS, fillChannel, LOGINS } from "../runs/data.ts";
import { noteReads } from "../runs/raw-results.ts";
import { agent, prose, REPOSITORY, recipeOf } from "../runs/recipes.ts";
import { type RunServer, startForRuns } from "../runs/server.ts";
import { scratch } from "../setup.ts";
import { createDice } from "../words.ts";

/** Claude Code 2.1's first request for a one-line job with four tools, as a loopback server once received it. */
const CLAUDE_CODE_BYTES = 21_092;
const BASELINE = "uncached, raw JSON, one model";

interface Script {
  calls: { name: string; input: Record<string, unknown> }[];
  /** The length of the model's answer. */
  sentences: number;
  setOff(): Promise<unknown>;
}

function examples(): Recipe[] {
  const page = readFileSync(bundled("docs/examples.md"), "utf8").replaceAll("U012ABCDEF", ben.id);
  return Array.from(page.matchAll(/```json\n(.*?)```/gs), ([, json = ""]) => recipeSchema.parse(JSON.parse(json)));
}

function tracker() {
  const server = bundled("node_modules/@modelcontextprotocol/server-memory/dist/index.js");
  const env = { MEMORY_FILE_PATH: join(scratch(), "issues.jsonl") };
  const write = { description: "File issues", access: "write", connection: "tracker", calls: ["create_entities"] };
  return {
    connections: { tracker: { command: process.execPath, args: [server], env, users: "everyone" } },
    tools: { "tracker.write": write },
  };
}

/** Fills Slack and GitHub, and says how each recipe's run goes. */
function scripts({ slack, github, store, makeDue }: RunServer): Record<string, Script> {
  const dice = createDice(5_550_123);
  fillChannel(slack, slack.addChannel({ name: "standup" }), dice, { messages: 400, days: 10, threads: 0.3 });
  const support = slack.addChannel({ name: "support" });
  const [api, web, docs] = [github.repo(REPOSITORY), github.repo("acme/web"), github.repo("acme/docs")];
  addPulls(api, dice, 30);
  addPulls(web, dice, 18);
  addPulls(docs, dice, 6);
  addCommits(api, dice, 5, "v1.0.0");
  addCommits(api, dice, 40, "v1.1.0");
  api.release("v1.0.0", { body: prose(dice, 10), at: new Date(Date.now() - 14 * DAY_MS) });
  const [other, complaint] = [slack.as(ben), prose(dice, 4)];
  const issue = { name: prose(dice, 1), entityType: "issue", observations: [complaint] };
  return {
    "standup-summary": {
      calls: [{ name: "slack_channel", input: { channel: "#standup", since: "24h" } }],
      sentences: 15,
      setOff: () => makeDue(["standup-summary"]),
    },
    "stale-pull-requests": {
      calls: [api, web, docs].map(({ name }) => ({ name: "github_pulls", input: { repo: name, idleDays: 7 } })),
      sentences: 20,
      setOff: () => makeDue(["stale-pull-requests"]),
    },
    "ticket-from-reaction": {
      calls: [{ name: "tracker_write__create_entities", input: { entities: [issue] } }],
      sentences: 1,
      setOff: async () => other.react(await other.say(support, complaint), "ticket"),
    },
    welcome: {
      calls: [],
      sentences: 0,
      setOff: () => slack.as(slack.addPerson({ name: "Dora" })).join(channels.general),
    },
    "release-announcement": {
      calls: [
        { name: "github_releases", input: { repo: REPOSITORY } },
        { name: "github_commits", input: { repo: REPOSITORY, ref: "v1.0.0...v1.1.0" } },
      ],
      sentences: 10,
      async setOff() {
        github.advance(2000);
        api.release("v1.1.0", { body: prose(dice, 10) });
        await store.write((tx) =>
          tx.updateTable("activations").set({ poll_at: 0 }).where("name", "=", "release-announcement").execute(),
        );
        const asked = () => other.sees(other.appDm).find((one) => textOf(one).includes("Approve"));
        await other.click(await slack.until(asked), "Approve");
      },
    },
  };
}

/** The same request at the main model's price with nothing cached, and with `rawBytes` for its tools' results. */
function baselineOf({ usage, toolResults }: ModelRequest, rawBytes: number): number {
  const sent = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
  const trimmed = sum(toolResults.map(({ text }) => Buffer.byteLength(text)));
  // What an MCP server answers is passed on as it is, so both sides have the same.
  const more = trimmed > 0 && rawBytes > 0 ? (rawBytes - trimmed) / BYTES_PER_TOKEN : 0;
  return costOf({ ...NO_USAGE, input: sent + more, output: usage.output_tokens }, priceOf(DEFAULT_MODEL));
}

/** Our side is what the run itself was charged. */
async function costs(server: RunServer, { name }: Recipe, { calls, sentences, setOff }: Script): Promise<Pair> {
  const { model, store } = server;
  const before = model.requests.length;
  let rawBytes = 0;
  let readAgain = async () => 0;
  model.expireCache();
  model.respondToSteps(async ({ turn, toolResults }) => {
    if (turn === 0) {
      readAgain = noteReads(server, new Date(Date.now() - DAY_MS));
      return { toolCalls: calls };
    }
    const failed = toolResults.find(({ isError }) => isError);
    if (failed) return { result: "", problem: failed.text };
    rawBytes = await readAgain();
    return { result: prose(createDice(41), sentences) };
  });
  await server.openForm("on", name);
  await server.me.submit();
  await server.settled();
  await server.runsDone(1, setOff);
  const run = await store.db.selectFrom("runs").select("cost").where("name", "=", name).executeTakeFirstOrThrow();
  return [run.cost, sum(model.requests.slice(before).map((request) => baselineOf(request, rawBytes)))];
}

async function firstRequestBytes({ model, me, save, openForm, runsDone }: RunServer): Promise<number> {
  const step = agent("List the pull requests that were opened this week.", ["github.read"]);
  await save(recipeOf("one-line", [step], { repos: [REPOSITORY] }));
  model.respondToSteps(() => ({ result: "None." }));
  await openForm("run", "one-line");
  await runsDone(1, me.submit);
  return Buffer.byteLength(JSON.stringify(model.requests.at(-1)?.body));
}

export async function runCost(): Promise<Row[]> {
  const people = Object.fromEntries(LOGINS.map((login) => [login, ben.id]));
  const server = await startForRuns(playbooks(10), { ...tracker(), people });
  const [recipes, all] = [examples(), scripts(server)];
  await server.save(...recipes);
  const bytes: Pair = [await firstRequestBytes(server), CLAUDE_CODE_BYTES];

  const rows: Row[] = [];
  const total: Pair = [0, 0];
  for (const recipe of recipes) {
    const script = all[recipe.name];
    if (!script) throw new Error(`The example ${recipe.name} has no script here.`);
    const [ours, theirs] = await costs(server, recipe, script);
    const what = `One run of \`${recipe.name}\``;
    rows.push(theirs > 0 ? compared(what, BASELINE, [ours, theirs], dollars) : { what, figure: dollars(ours) });
    total[0] += ours;
    total[1] += theirs;
  }
  return [
    compared(
      "Bytes of the first request of a one-line step with `github.read`",
      "Claude Code, recorded",
      bytes,
      number,
      atMost(1 / 3, "1/3"),
    ),
    compared("One run of each of the five examples", BASELINE, total, dollars, atMost(1 / 4, "1/4")),
    ...rows,
  ];
}
