import { describe, expect, it, vi } from "vitest";
import { ben as BEN, channels, textOf } from "../../dev/loopback/slack.ts";
import { inBackground } from "../../src/work/background.ts";
import { takeClaim } from "../../src/work/claim.ts";
import { doOnce } from "../../src/work/once.ts";
import {
  agent,
  approval,
  daily,
  never,
  notify,
  openWithRecipes,
  recipeOf,
  takeClock,
  upsetOnce,
} from "../support/running.ts";

const digest = recipeOf([agent("a"), notify("News: {{steps.a}}")], daily());

describe("a post whose outcome is unknown", () => {
  const outages = [["reset"], ["done-then-reset"], [{ status: 500 }], [{ error: "internal_error" }]];

  it.each(outages)("(%o) is shown once, as a question and as a message", async (outage) => {
    const { ada, ben, slack, posts } = await openWithRecipes([recipeOf([approval([BEN.id]), notify("Going")])]);
    const wasAskedBadly = upsetOnce(slack, "Your approval is needed", outage);
    await ada.runNow();
    const wasSentBadly = upsetOnce(slack, "Going", outage);
    await ben.click(ben.lastDm(), "Approve");
    expect([wasAskedBadly(), wasSentBadly(), ben.dms().length, posts().length]).toEqual([true, true, 1, 1]);
  });

  it.each(outages)("(%o) leaves each part of a long result in the thread once", async (outage) => {
    const { ada, slack, model, posts } = await openWithRecipes([digest]);
    const lines = Array.from({ length: 120 }, (_, at) => `Point ${at} ${"of many ".repeat(30)}`);
    model.respondToSteps(() => ({ result: lines.join("\n\n") }));
    const wasUpset = upsetOnce(slack, "Part 2 of", outage);
    await ada.runNow();
    expect([wasUpset(), posts().length]).toEqual([true, 1]);
    const all = textOf([...posts(), ...posts(channels.general, posts()[0])]);
    expect(all.match(/Point \d+/g)).toEqual(lines.map((_, at) => `Point ${at}`));
  });

  it("is not sent again by a worker that was replaced while it looked for it", async () => {
    const { ada, store, runs } = await openWithRecipes([recipeOf([notify("Hello")])]);
    await ada.runNow();
    const row = { table: "runs", id: (await runs())[0].id };
    const take = () => takeClaim(store(), row, (work) => work());
    const send = vi.fn().mockRejectedValue(new Error("No answer"));
    const act = { key: "post", channel: "C1", send, wasRefused: () => false, find: () => take().then(() => undefined) };
    const claim = await take();
    await expect(doOnce(claim, act)).rejects.toThrow("No answer");
    await expect(doOnce(claim, act)).rejects.toMatchObject({ code: "CLAIM_LOST" });
    expect(send).toHaveBeenCalledOnce();
  });
});

it("counts an approval that is given before the run has heard that its question went up", async () => {
  const { ada, ben, slack, posts, settled } = await openWithRecipes([recipeOf([approval([BEN.id]), notify("Going")])]);
  upsetOnce(slack, "Your approval is needed", "done-then-reset");
  slack.fail("conversations.history", { status: 429, retryAfter: 1 });
  await ada.startRun();
  await ben.quickly.click(await slack.until(ben.lastDm), "Approve");
  await settled();
  expect([ben.dms().length, posts().length]).toEqual([1, 1]);
  expect(ben.lastDm()).toShow("You approved this");
});

describe("Cancel", () => {
  it("during a model call hangs up, pays for what may have been written, and sends nothing", async () => {
    const { ada, slack, model, posts, runs, rows } = await openWithRecipes([digest]);
    model.respondToSteps(() => never);
    await ada.startRun();
    await slack.until(() => model.requests.length === 1);
    await ada.click(ada.lastDm(), "Cancel");
    expect(ada.lastDm()).toShow(/Cancelled[\s\S]*Nothing more will be sent/);
    expect([posts(), await rows("reservations")]).toEqual([[], []]);
    expect((await runs())[0].costUsd).toBeGreaterThan(0);
  });

  it("during a send is confirmed only once that has settled, and so is a Turn off that follows it", async () => {
    const recipe = recipeOf([notify("First"), notify("Second", { id: "more" })], daily());
    const { ada, ben, slack, posts, runs, settled } = await openWithRecipes([recipe]);
    await ada.turnOn();
    // The post is up, and the run cannot find that out.
    const isInDoubt = upsetOnce(slack, "First", "done-then-reset");
    slack.fail("conversations.history", { status: 429, retryAfter: 60 });
    await ada.startRun();
    await slack.until(isInDoubt);
    await ada.quickly.click(ada.lastDm(), "Cancel");
    await ben.quickly.command(channels.general, "/recipe off trial");
    const isConfirmed = () => textOf([ben.whisper() ?? [], ada.dms()].flat()).match(/will send nothing|Nothing more/);
    await slack.until(isConfirmed, 30_000);
    // A post that got no answer is given ten seconds to land. A slow machine only makes this longer.
    expect(Date.now() - Date.parse((await runs())[0].endedAt)).toBeGreaterThan(9000);
    await settled();
    expect(ben.whisper()).toShow("is off");
    expect(ada.dms()[0]).toShow("Cancelled");
    expect(posts().map(({ text }) => text)).toEqual(["First"]);
  });
});

it("gives a due time its record when the recipe is turned off a moment later", async () => {
  takeClock();
  const { ada, model, runs } = await openWithRecipes([digest]);
  model.respondToSteps(() => never);
  await ada.turnOn();
  vi.setSystemTime(new Date("2027-03-08T09:00:00Z"));
  await ada.turnOff();
  expect(await runs()).toMatchObject([{ state: "cancelled", dueAt: "2027-03-08T09:00:00.000Z" }]);
});

it("lets a person's write go ahead of a burst of runs' writes", async () => {
  const { store } = await openWithRecipes([]);
  const [background, order] = [inBackground(store()), []];
  const burst = Array.from({ length: 200 }, () => background.write(async () => order.push("run")));
  await Promise.all([...burst, store().write(async () => order.push("person"))]);
  expect(order.indexOf("person")).toBeLessThan(100);
});

it("says who has got a message that Slack refuses for a later recipient, and Retry sends only the rest", async () => {
  const inputs = [{ name: "who", description: "Who", default: `${BEN.id}, #general` }];
  const lunch = recipeOf([notify("Lunch", { to: "{{inputs.who}}" })], { inputs });
  const { ada, ben, slack, posts } = await openWithRecipes([lunch]);
  const isForChannel = ({ method, args }) => method === "chat.postMessage" && args.channel === channels.general.id;
  slack.failWhen((call) => (isForChannel(call) ? { error: "restricted_action" } : undefined));
  await ada.runNow();
  expect(ada.lastDm()).toShow(/Failed.*restricted_action.*Sent to @Ben\./s);

  slack.failWhen();
  await ada.click(ada.lastDm(), "Retry");
  expect(ada.dmWith("Run of")).toShow("Sent to @Ben and #general.");
  expect([ben.dms().length, posts().length]).toEqual([1, 1]);
});
