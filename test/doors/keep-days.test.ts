import { describe, expect, it } from "vitest";
import { ben as BEN, channels } from "../../dev/loopback/slack.ts";
import { prune } from "../../src/runs/upkeep.ts";
import { reserve } from "../../src/store/ledger.ts";
import { spendIn } from "../../src/store/usage.ts";
import { agent, approval, daily, notify, openWithRecipes, recipeOf, takeClock } from "../support/running.ts";
import { everythingIn } from "../support/stored.ts";
import { gate as latch } from "../support/workspace.ts";

const inputs = [{ name: "topic", description: "What about" }];
const LATER = "2027-04-08T08:00:00Z";

describe("after keepDays", () => {
  it("the server erases a run's words and bookkeeping, and keeps its summary, spend, drafts and recipes", async () => {
    takeClock();
    const steps = [agent("a", "On {{inputs.topic}}"), approval([BEN.id]), notify("{{steps.a}}")];
    const { ada, ben, model, at, slack, store, rows, runs } = await openWithRecipes([recipeOf(steps, { inputs })]);
    await ada.draft();
    model.respondToSteps(() => ({ result: "secret result" }));
    await ada.runNow("trial", { topic: "secret input" });
    await ben.click(ben.lastDm(), "Approve");
    const done = structuredClone(ada.lastDm());
    model.respondToSteps(() => ({ result: "", problem: "secret reason" }));
    await ada.runNow("trial", { topic: "secret input" });
    const failed = structuredClone(ada.lastDm());
    await store().write((tx) => reserve(tx, "dead", [{ scope: "request:dead", usd: 1 }], [0.1, 0.1]));

    const summaries = async () =>
      (await runs()).map(({ id, state, costUsd, endedAt }) => [id, state, costUsd, endedAt]);
    const kept = () =>
      Promise.all([summaries(), spendIn(store().db, "2027-03"), ...["turns", "revisions", "versions"].map(rows)]);
    await at("2027-04-07T07:00:00Z");
    const before = await kept();
    await prune(store(), 30);
    for (const text of ["result", "input", "reason"]) expect(await everythingIn(store())).toContain(`secret ${text}`);

    await at(LATER);
    await slack.until(async () => (await rows("reservations")).length === 0);
    expect(await everythingIn(store())).not.toContain("secret");
    expect(await kept()).toEqual(before);
    for (const table of ["journal", "decisions", "setups", "notices"]) expect(await rows(table)).toEqual([]);
    expect((await rows("posts")).map(({ key }) => key.split(":")[0])).toEqual(["root"]);
    expect((await rows("spend")).filter(({ scope }) => /^(run|request):/.test(scope))).toEqual([]);

    expect(await ada.open(done, "Results")).toShow("have been erased");
    await ada.click(failed, "Retry");
    expect(ada.whisper(ada.appDm)).toShow(/have been erased.*no longer be retried/);
  });

  it("a recipe stays on and remembers its last result, and its event's text goes", async () => {
    takeClock();
    const start = { kind: "event", on: "slack.message", channel: "#general" };
    const recipe = recipeOf([agent("a", "Before: {{previous.a}}")], { start });
    const { ada, ben, model, at, store, settled, slack } = await openWithRecipes([recipe]);
    model.respondToSteps(() => ({ result: "remembered" }));
    await ada.turnOn();
    await ben.say(channels.general, "secret event");
    await at(LATER);
    await Promise.all([prune(store(), 30), prune(store(), 30)]);
    expect(await everythingIn(store())).not.toContain("secret");
    await slack.redeliver();
    await settled();
    expect(model.requests).toHaveLength(1);
    await ben.say(channels.general, "another");
    expect(model.requests[1].user).toContain("remembered");
  });

  it("a run that still waits keeps all that it needs", async () => {
    takeClock();
    const steps = [agent("a"), notify("First"), approval([BEN.id], { hours: 100 }), notify("{{steps.a}}", { id: "b" })];
    const { ada, ben, model, at, store, posts, runs } = await openWithRecipes([recipeOf(steps)]);
    model.respondToSteps(() => ({ result: "The plan" }));
    await ada.runNow();
    const [{ costUsd }] = await runs();
    await at("2027-03-11T08:00:00Z");
    await prune(store(), 1);
    await ben.click(ben.dmWith("Go?"), "Approve");
    expect(await runs()).toMatchObject([{ state: "done", costUsd }]);
    expect([posts().length, model.requests.length, ada.dms().length]).toEqual([2, 1, 1]);
  });

  it("a request to turn a recipe on can still be accepted", async () => {
    takeClock();
    const { ada, ben, at, store, rows } = await openWithRecipes([recipeOf([notify("Hi")], daily())], {
      teamFile: { approvers: [BEN.id] },
    });
    await ada.turnOn();
    await at(LATER);
    await prune(store(), 30);
    await ben.click(ben.lastDm(), "Accept");
    expect(await rows("activations")).toMatchObject([{ owner: ada.id }]);
  });
});

it("logs one line for each run, with no text, also across a restart", async () => {
  takeClock("2027-03-08T08:00:30Z");
  const recipe = recipeOf([agent("a", "A secret prompt")], daily("* * * * *"));
  const { ada, model, at, slack, logs, runs, restart, settled } = await openWithRecipes([recipe]);
  await ada.turnOn();
  const slow = latch();
  model.respondToSteps(() => slow.opened);
  const passing = at("2027-03-08T08:03:00Z");
  await slack.until(() => model.requests.length === 1);
  const later = at("2027-03-08T08:04:00Z");
  await slack.until(async () => (await runs()).length === 4);
  slow.open({ result: "", problem: "A secret reason" });
  await Promise.all([passing, later]);
  await restart();
  await settled();
  await restart();

  const lines = logs.map((line) => JSON.parse(line)).filter(({ msg }) => msg === "run ended");
  const all = await runs();
  expect(all.map(({ state }) => state)).toEqual(["missed", "missed", "failed", "skipped"]);
  expect(lines).toHaveLength(4);
  for (const { id, state, costUsd } of all)
    expect(lines.find(({ run }) => run === id)).toMatchObject({ recipe: "trial", state, costUsd });
  expect(logs.join()).not.toContain("secret");
});
