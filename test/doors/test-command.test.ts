import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { createFakeGitHub } from "../../dev/loopback/github.ts";
import { API_KEY, createFakeModel } from "../../dev/loopback/model.ts";
import { ada, BOT_TOKEN, channels, createFakeSlack } from "../../dev/loopback/slack.ts";
import { olderStore } from "../store/format-1.ts";
import { openTerminal } from "../support/cli.ts";
import { calling, fileIssue } from "../support/connected.ts";
import { agent, approval, daily, notify, openWithRecipes, recipeOf } from "../support/running.ts";

const refusal = (text) => ({ code: 1, stdout: "", stderr: expect.stringContaining(text) });
const using = (tool, prompt = "Do it", more = {}) => recipeOf([agent("a", prompt, { tools: [tool] })], more);

/** The real memory server, started through a line that leaves its process id behind. */
const SERVER = resolve("node_modules/@modelcontextprotocol/server-memory/dist/index.js");
const STARTER = `require("node:fs").writeFileSync("pid", String(process.pid)); import(${JSON.stringify(SERVER)})`;

/** A terminal with no server, and all three services on loopback. */
async function openTesting({ users = "everyone", calls = ["create_entities"], env, slack: slackOptions } = {}) {
  const [slack, model, github] = [createFakeSlack(slackOptions), createFakeModel(), createFakeGitHub()];
  onTestFinished(() => Promise.all([slack.close(), model.close(), github.close()]));
  const terminal = await openTerminal({
    SLACK_BOT_TOKEN: BOT_TOKEN,
    SLACK_SIGNING_SECRET: "secret",
    SLACK_API_URL: await slack.listen(),
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: await model.listen(),
    GITHUB_TOKEN: github.token,
    ...env,
  });
  const { cwd, write, run } = terminal;
  const filed = join(cwd, "memory.jsonl");
  write("recipebot.yml", {
    connections: {
      github: { token: `$\{GITHUB_TOKEN}`, url: await github.listen(), users },
      tracker: { command: process.execPath, args: ["-e", STARTER], env: { MEMORY_FILE_PATH: filed }, users },
    },
    tools: { "tracker.write": { description: "File issues", access: "write", connection: "tracker", calls } },
  });
  const test = (recipe, ...args) => run("test", write("recipe.json", recipe), ...args);
  return {
    ...terminal,
    ...{ slack, model, github, test, filed },
    result: async (...args) => JSON.parse((await test(...args, "--json")).stdout),
    expectNoServerLeft: () => expect(() => process.kill(Number(readFileSync(join(cwd, "pid"))), 0)).toThrow("ESRCH"),
  };
}

describe("recipebot test", () => {
  it("runs a file or a saved recipe with its inputs, and asks Slack nothing", async () => {
    const { slack, model, test, result, run, json } = await openTesting();
    const inputs = [{ name: "topic", description: "What about" }];
    const recipe = recipeOf([agent("a", "On {{inputs.topic}}"), approval([ada.id]), notify("{{steps.a}}")], { inputs });
    model.respondToSteps(({ user }) => ({ result: user.includes("a=b") ? "Sums" : "Other" }));
    const { costUsd, ...rest } = await result(recipe, "--input", "topic=a=b");
    expect(rest).toMatchObject({ state: "done", messages: [{ to: channels.general.id, text: "Sums" }], held: [] });
    expect(rest.steps.map(({ id }) => id)).toEqual(["a", "ok", "send"]);
    expect(await json("usage")).toMatchObject({ people: [{ person: "cli", runsUsd: costUsd }], recipes: [] });

    expect(await test(recipe)).toMatchObject(
      refusal("The input `topic` has no default. Give it a value. Add --input topic=VALUE."),
    );
    for (const wrong of ["topic", "other=1"])
      expect(await test(recipe, "--input", wrong)).toMatchObject(refusal("the inputs topic"));
    await run("save", "recipe.json");
    expect(await run("test", "Trial", "--input", "topic=x")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/would ask.*would send to C0GENERAL1\nOther/s),
      stderr: expect.stringMatching(/^Done\. Nothing was sent or changed\. Cost \$0\.\d+/),
    });
    expect((await json("usage")).recipes).toMatchObject([{ recipe: "trial" }]);
    expect([slack.calls, await json("runs")]).toEqual([[], []]);
  });

  it("exits 1 for a failure and 0 for a stop, and its JSON says why", async () => {
    const { model, test } = await openTesting();
    model.respondToSteps(() => ({ result: "", problem: "No data" }));
    const failed = await test(recipeOf([agent("a")]), "--json");
    expect([failed.code, JSON.parse(failed.stdout)]).toMatchObject([
      1,
      { state: "failed", reason: expect.stringContaining("No data") },
    ]);
    model.respondToSteps(({ schema }) => ({ result: "Wrong", ...(schema.properties.yes && { yes: false }) }));
    const stopped = await test(
      recipeOf([agent("a"), { id: "g", kind: "gate", title: "Check", check: "Right" }]),
      "--json",
    );
    expect([stopped.code, JSON.parse(stopped.stdout).state]).toEqual([0, "stopped"]);
  });

  it("says what is wrong with a name, a file or the settings, and needs no key for a reminder", async () => {
    const { run, write } = await openTerminal();
    expect(await run("test", "nothing")).toMatchObject(refusal("neither a file nor a saved recipe"));
    expect(await run("test", "incident-review")).toMatchObject(refusal("is a playbook"));
    expect(await run("test", write("a.json", { name: "x" }))).toMatchObject(refusal("is not a recipe"));
    expect(await run("test", write("a.json", recipeOf([agent("a")])))).toMatchObject(refusal("ANTHROPIC_API_KEY"));
    expect(await run("test", write("a.json", using("slack.read")))).toMatchObject(refusal("SLACK_BOT_TOKEN"));
    const reminder = write("a.json", recipeOf([notify("Hi")], daily()));
    expect(await run("test", reminder, "--event", "x")).toMatchObject(refusal("does not start on an event"));
    expect(await run("test", reminder)).toMatchObject({ code: 0, stderr: expect.stringContaining("Cost $0.") });
  });

  it("takes a sample event, or else the latest real one", async () => {
    const { slack, test, result } = await openTesting();
    const start = { kind: "event", on: "slack.message", channel: "#random" };
    const echo = recipeOf([notify("Heard {{event.text}}", { to: "{{event.thread}}" })], { start });
    expect(await result(echo, "--event", "a sample")).toMatchObject({
      state: "done",
      messages: [{ text: "Heard a sample" }],
    });
    expect(slack.calls).toEqual([]);
    expect(await test(echo)).toMatchObject(refusal("--event"));
    slack.seed(channels.publicWithoutBot, { user: ada.id, text: "a real one" });
    expect((await result(echo)).messages).toMatchObject([{ text: "Heard a real one" }]);
  });

  it("reads only public channels", async () => {
    const { slack, model, result } = await openTesting();
    for (const channel of [channels.publicWithoutBot, channels.private])
      slack.seed(channel, { user: ada.id, text: `Said in ${channel.name}` });
    const read = (channel) => ({ name: "slack_channel", input: { channel } });
    model.respondToSteps(calling([read("#random"), read("#leads")], (texts) => texts.join("\n")));
    const { steps } = await result(using("slack.read", "Read #random and #leads"));
    expect(JSON.stringify(steps)).toContain("Said in random");
    expect(JSON.stringify([steps, model.requests])).not.toContain("Said in leads");
    expect(slack.calls.filter(({ method }) => method.startsWith("chat."))).toEqual([]);
  });

  it("reads GitHub, holds a write back, and leaves no process behind", async () => {
    const { model, github, result, test, filed, expectNoServerLeft } = await openTesting();
    github.repo("acme/api").issue({ title: "A real bug" });
    model.respondToSteps(calling([{ name: "github_issue", input: { repo: "acme/api", number: 1 } }], ([text]) => text));
    expect((await result(using("github.read", "Read acme/api"))).steps[0].result).toContain("A real bug");

    model.respondToSteps(calling([fileIssue("A bug")]));
    expect((await result(using("tracker.write"))).held).toEqual([
      { step: "a", text: expect.stringContaining("A bug") },
    ]);
    expect(existsSync(filed)).toBe(false);
    expectNoServerLeft();
    const inputs = [{ name: "topic", description: "What about" }];
    expect(await test(using("tracker.write", "{{inputs.topic}}", { inputs }))).toMatchObject({ code: 1 });
    expectNoServerLeft();
  });

  it("uses no connection that is limited to some people", async () => {
    const { model, github, test, cwd } = await openTesting({ users: [ada.id] });
    for (const tool of ["github.read", "tracker.write"])
      expect(await test(using(tool, "In acme/api"))).toMatchObject(refusal("only those with `users: everyone`"));
    expect([model.requests, github.calls, existsSync(join(cwd, "pid"))]).toEqual([[], [], false]);
  });

  it("refuses a store of an older format, and spends nothing", async () => {
    const { model, test, json } = await openTesting({ env: (await olderStore()).env });
    for (const steps of [[agent("a")], [notify("Hi")]])
      expect(await test(recipeOf(steps))).toMatchObject(refusal("recipebot upgrade"));
    expect([model.requests, await json("runs", "ci-digest")]).toEqual([[], []]);
  });
});

describe("recipebot runs", () => {
  it("lists runs newest first, of all recipes or of one", async () => {
    const other = recipeOf([notify("Hi")], { name: "other", triggers: ["other"] });
    const { ada, model, env, runs } = await openWithRecipes([recipeOf([agent("a")]), other]);
    model.respondToSteps(() => ({ result: "Done" }));
    await ada.runNow("trial");
    await ada.runNow("other");
    const { run, json } = await openTerminal(env);
    const [{ id, startedAt, endedAt, costUsd }] = await runs();
    const first = { id, recipe: "trial", version: 1, state: "done", dueAt: null, startedAt, endedAt, costUsd };
    expect(await json("runs")).toEqual([expect.objectContaining({ recipe: "other", costUsd: 0 }), first]);
    expect(await json("runs", "Trial")).toEqual([first]);
    expect((await run("runs")).stdout).toMatch(/^\S+Z +done +\$0 +other v1\n\S+Z +done +\$0\.\d+ +trial v1\n$/);
    for (const name of ["nothing", "?"])
      expect(await run("runs", name)).toMatchObject(refusal("is not in the catalog"));
  });

  it("makes no store", async () => {
    const { run, json, cwd } = await openTerminal();
    expect(await run("runs")).toEqual({ code: 0, stdout: "", stderr: "Nothing has run yet.\n" });
    expect([await json("runs"), existsSync(join(cwd, "data"))]).toEqual([[], false]);
  });
});

describe("recipebot doctor", () => {
  it("tries each connection, and leaves no process behind", async () => {
    const { run, expectNoServerLeft } = await openTesting();
    const stdout = expect.stringMatching(/ok +Connection github: GitHub accepts.*ok +Connection tracker/s);
    expect(await run("doctor")).toMatchObject({ code: 0, stdout });
    expectNoServerLeft();
  });

  it("names a refused token, a call that the server lacks, and a missing scope", async () => {
    const slack = { manifest: { scopes: ["commands", "chat:write", "users:read"] } };
    const { run } = await openTesting({ calls: ["create_entity"], env: { GITHUB_TOKEN: "not-the-token" }, slack });
    const { code, stdout } = await run("doctor");
    expect(code).toBe(1);
    expect(stdout).toMatch(/FAIL +Bot token.*lacks reactions:read.*reinstall/s);
    expect(stdout).toMatch(/FAIL +Connection github: .*token/);
    expect(stdout).toMatch(/FAIL +Connection tracker: .*`create_entity`.*tracker.write.calls/);
    expect(stdout).not.toContain("not-the-token");
  });

  it("names a variable that is not set", async () => {
    const { run } = await openTesting({ env: { GITHUB_TOKEN: "" } });
    expect((await run("doctor")).stdout).toMatch(/FAIL +Connection github: .*GITHUB_TOKEN/);
  });
});
