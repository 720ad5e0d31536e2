import { describe, expect, it, vi } from "vitest";
import { channels } from "../../dev/loopback/slack.ts";
import { recordDueTimes } from "../../src/runs/due-times.ts";
import { agent, approval, daily, notify, openWithRecipes, recipeOf, takeClock } from "../support/running.ts";
import { gate as latch } from "../support/workspace.ts";

const reminder = (more = daily()) => recipeOf([notify("Stand-up at {{run.time}}")], more);
const digest = (more = daily()) => recipeOf([agent("a"), notify("{{steps.a}}")], more);
const states = async (runs) => (await runs()).map(({ state }) => state);

describe("a recipe with a schedule", () => {
  it("does nothing until it is turned on, then posts by itself with no key, and stops when it is turned off", async () => {
    takeClock();
    const { ada, ben, at, posts, runs } = await openWithRecipes([reminder()], { env: { ANTHROPIC_API_KEY: "" } });
    await at("2027-03-08T09:00:00Z");
    expect(await runs()).toEqual([]);

    const form = await ada.form("on");
    for (const text of ["09:00", "Posts to", "Free to run", "You will be its owner"]) expect(form).toShow(text);
    await ada.submit();
    expect(ada.whisper()).toShow("is turned on, at version 1");
    await at("2027-03-09T09:00:00Z");
    expect(posts()).toHaveLength(1);
    expect(posts()[0]).toShow("Stand-up at 09:00");
    expect(posts()[0]).toShow(/Recipe trial\s+·\s+run for @Ada/);
    expect(ada.dms()).toEqual([]);
    expect(await runs()).toMatchObject([{ state: "done", costUsd: 0, dueAt: "2027-03-09T09:00:00.000Z" }]);

    await ben.turnOff();
    expect(ben.whisper()).toShow("is off, and will send nothing more");
    expect(ada.lastDm()).toShow("@Ben turned trial off");
    await at("2027-03-10T09:00:00Z");
    expect(posts()).toHaveLength(1);
    expect(await ben.turnOff()).toShow("is not on");
  });

  it("runs by its calendar: every other week, at an interval, and after a holiday", async () => {
    takeClock("2027-03-27T00:00:00Z");
    const start = {
      ...daily("0 9 * * 1", "Europe/Berlin").start,
      every: { count: 2, unit: "week", from: "2027-03-29" },
      interval: { minutes: 45, until: "10:00" },
      holidays: { country: "DE", rule: "next" },
    };
    const { ada, at, runs, posts } = await openWithRecipes([reminder({ start })]);
    await ada.turnOn();
    // 29 March is Easter Monday.
    const due = ["03-30T07:00", "03-30T07:45", "04-12T07:00"].map((time) => `2027-${time}:00.000Z`);
    for (const time of ["2027-03-29T07:00Z", due[0], due[1], "2027-04-05T07:00Z", due[2]]) await at(time);
    expect((await runs()).map(({ dueAt, state }) => [dueAt, state])).toEqual(due.map((time) => [time, "done"]));
    expect(posts()[1]).toShow("Stand-up at 09:45");
  });

  it("keeps its local time through both clock changes, and runs once for a skipped or repeated time", async () => {
    takeClock("2027-03-27T00:00:00Z");
    const { ada, at, runs } = await openWithRecipes([reminder(daily("30 2 * * *", "Europe/Berlin"))]);
    await ada.turnOn();
    const spring = ["2027-03-27T01:30:00.000Z", "2027-03-28T01:00:00.000Z", "2027-03-29T00:30:00.000Z"];
    for (const time of spring) await at(time);
    expect((await runs()).map(({ dueAt, state }) => [dueAt, state])).toEqual(spring.map((time) => [time, "done"]));

    for (const time of ["2027-10-31T00:30:00Z", "2027-10-31T01:30:00Z", "2027-11-01T01:30:00Z"]) await at(time);
    const autumn = (await runs()).filter(({ dueAt }) => dueAt >= "2027-10-31");
    expect(autumn.map(({ dueAt }) => dueAt)).toEqual(["2027-10-31T00:30:00.000Z", "2027-11-01T01:30:00.000Z"]);
  });

  it.each([
    ["59 minutes", "2027-03-11T09:59:00Z", ["missed", "missed", "missed", "done"], "missed 3 runs"],
    ["an hour", "2027-03-11T10:00:00Z", ["missed", "missed", "missed", "missed"], "missed 4 runs"],
  ])("after downtime, with the latest time %s ago", async (_, back, expected, told) => {
    takeClock();
    const { ada, app, start, settled, posts, runs } = await openWithRecipes([reminder()]);
    await ada.turnOn();
    await app().stop();
    vi.setSystemTime(new Date(back));
    await start();
    await settled();
    expect(await states(runs)).toEqual(expected);
    expect(posts()).toHaveLength(expected.filter((state) => state === "done").length);
    expect(ada.dms()).toHaveLength(1);
    expect(ada.lastDm()).toShow(told);
  });

  it("after downtime, is not held up by a run that was stored and is now too late to start", async () => {
    takeClock();
    const { ada, app, start, settled, store, posts, runs } = await openWithRecipes([
      reminder(daily("0 9,11,13 * * *")),
    ]);
    await ada.turnOn();
    for (const [stored, back] of [
      ["2027-03-08T09:00Z", "2027-03-08T11:10Z"],
      ["2027-03-08T13:00Z", "2027-03-08T15:00Z"],
    ]) {
      await app().stop();
      vi.setSystemTime(new Date(stored));
      await store().write((tx) => recordDueTimes(tx, "trial"));
      vi.setSystemTime(new Date(back));
      await store().write((tx) => recordDueTimes(tx, "trial"));
      await start();
      await settled();
    }
    expect(await states(runs)).toEqual(["missed", "done", "missed"]);
    expect(posts()).toHaveLength(1);
    expect(ada.dms()).toHaveLength(2);
  });

  it("records each of many missed times, and tells of them in one message", async () => {
    takeClock("2027-03-08T08:00:30Z");
    const { ada, at, runs } = await openWithRecipes([reminder(daily("* * * * *"))]);
    await ada.turnOn();
    await at("2027-03-08T15:30:00Z");
    expect(await runs()).toHaveLength(450);
    expect(ada.dms()).toHaveLength(1);
    expect(ada.lastDm()).toShow("missed 449 runs");
  });

  it("runs no time twice when the clock is set back, and is not left silent by a clock that was far ahead", async () => {
    takeClock();
    const { ada, at, posts, restart, slack, rows } = await openWithRecipes([reminder()]);
    await ada.turnOn();
    for (const time of ["2027-03-08T09:00:00Z", "2027-03-08T08:59:00Z", "2027-03-08T09:00:10Z"]) await at(time);
    expect(posts()).toHaveLength(1);

    await ada.turnOff();
    await at("2030-01-01T00:00:00Z");
    await ada.turnOn();
    await at("2027-03-09T08:00:00Z");
    await restart();
    await slack.until(async () => (await rows("activations"))[0].next_due < Date.parse("2028-01-01"));
    await at("2027-03-09T09:00:00Z");
    expect(posts()).toHaveLength(2);
  });

  it("skips a time while the last run is running, and not while it is waiting", async () => {
    takeClock();
    const { ada, ben, at, model, slack, settled, runs } = await openWithRecipes([
      recipeOf([agent("a"), approval(["U0BEN00001"])], daily()),
    ]);
    const answer = latch();
    model.respondToSteps(() => answer.opened);
    await ada.turnOn();
    vi.setSystemTime(new Date("2027-03-08T09:00:00Z"));
    await slack.until(() => model.requests.length === 1);
    vi.setSystemTime(new Date("2027-03-09T09:00:00Z"));
    await slack.until(async () => (await runs()).length === 2);
    answer.open({ result: "Fine" });
    await settled();
    await at("2027-03-10T09:00:00Z");
    expect(await states(runs)).toEqual(["waiting", "skipped", "waiting"]);
    expect(ben.dmWith("Go?")).toShow("Approve");
  });

  it("is told what the last done run found, but not what another owner's did", async () => {
    takeClock();
    const recipe = recipeOf(
      [agent("a", "Since {{run.previous}}, leave out [{{previous.a}}]"), notify("{{steps.a}}")],
      daily(),
    );
    const { ada, ben, at, model } = await openWithRecipes([recipe]);
    model.respondToSteps(() => ({ result: `News ${model.requests.length}` }));
    await ada.turnOn();
    await at("2027-03-08T09:00:00Z");
    await at("2027-03-09T09:00:00Z");
    await ben.turnOn();
    await at("2027-03-10T09:00:00Z");
    const [first, second, third] = model.requests.map(({ user }) => user);
    expect(first).toContain("Since never");
    expect(second).toMatch(/Since 2027-03-08T09:00:0\dZ, leave out \[<[^>]+>News 1</);
    expect(third).not.toContain("News");
    expect(ada.lastDm()).toShow("is now its owner in your place");
  });
});

describe("a run that starts by itself and fails", () => {
  it("is told to its owner, can be retried once, and turns the recipe off the third time in a row", async () => {
    takeClock();
    const { ada, at, model, posts, runs } = await openWithRecipes([digest()]);
    model.respondToSteps(() => ({ result: "", problem: "The wiki is gone" }));
    await ada.turnOn();
    await at("2027-03-08T09:00:00Z");
    const failure = ada.lastDm();
    expect(failure).toShow("At “a”: The wiki is gone");

    model.respondToSteps(() => ({ result: "Back again" }));
    await ada.click(failure, "Retry");
    await ada.click(failure, "Retry");
    expect(ada.whisper(ada.appDm)).toShow("already been retried");
    expect(posts()).toHaveLength(1);
    expect(await states(runs)).toEqual(["done"]);

    model.respondToSteps(() => ({ result: "", problem: "Gone again" }));
    for (const day of ["09", "10", "11", "12"]) await at(`2027-03-${day}T09:00:00Z`);
    expect(await states(runs)).toEqual(["done", "failed", "failed", "failed"]);
    expect(ada.dmWith("three times in a row")).toShow("Turn on");
    await ada.click(ada.dmWith("Retry"), "Retry");
    expect(ada.whisper(ada.appDm)).toShow("can no longer be retried");
  });

  it("under a daily cap costs nothing, is told once a day, and stays on", async () => {
    takeClock();
    const { ada, at, model, runs } = await openWithRecipes([digest(daily("0 * * * *"))], {
      teamFile: { runs: { perPersonDayUsd: 0.001 } },
    });
    await ada.turnOn();
    for (const hour of ["09", "10", "11", "12"]) await at(`2027-03-08T${hour}:00:00Z`);
    expect(await states(runs)).toEqual(Array(4).fill("failed"));
    expect(model.requests).toEqual([]);
    expect(ada.dms()).toHaveLength(1);
    expect(ada.lastDm()).toShow("runs.perPersonDayUsd");
  });

  it("is turned off when its owner has left, and whoever saved it is told", async () => {
    takeClock();
    const { ada, ben, at, slack, restart, posts, rows } = await openWithRecipes([reminder()]);
    await ben.turnOn();
    slack.changePerson(ben, { deleted: true });
    await restart();
    await at("2027-03-08T09:00:00Z");
    expect(posts()).toEqual([]);
    expect(await rows("activations")).toEqual([]);
    expect(ada.lastDm()).toShow("its owner, @Ben, is no longer a full member");
  });

  it.each([
    ["has become shared", { shared: true }, "shared with another organisation"],
    ["is archived", { archived: true }, "is archived"],
    [
      "has become private without its owner",
      { kind: "private", members: ["U0BEN00001"] },
      "only while its owner is a member",
    ],
  ])("spends and sends nothing once its channel %s", async (_, change, told) => {
    takeClock();
    const { ada, at, slack, model } = await openWithRecipes([digest()]);
    await ada.turnOn();
    slack.changeChannel(channels.general, change);
    await at("2027-03-08T09:00:00Z");
    expect(model.requests).toEqual([]);
    expect(
      slack.calls.filter(({ method, args }) => method === "chat.postMessage" && args.channel === channels.general.id),
    ).toEqual([]);
    expect(ada.lastDm()).toShow(told);
  });

  it("tells its owner of a stop whose own message was empty", async () => {
    takeClock();
    const onFail = { to: "#general", message: "{{steps.a}}" };
    const { ada, ben, at, model } = await openWithRecipes([
      recipeOf([agent("a"), approval(["U0BEN00001"], { onFail })], daily()),
    ]);
    model.respondToSteps(() => ({ result: "" }));
    await ada.turnOn();
    await at("2027-03-08T09:00:00Z");
    await ben.click(ben.lastDm(), "Reject");
    expect(ada.lastDm()).toShow("@Ben rejected “Sign off”");
  });

  it("tells its owner of an empty message, and of a stop that nobody else hears of", async () => {
    takeClock();
    const stopping = { ...recipeOf([approval(["U0BEN00001"])], daily("0 10 * * *")), name: "asks", triggers: ["asks"] };
    const { ada, ben, at, model } = await openWithRecipes([digest(), stopping]);
    model.respondToSteps(() => ({ result: "" }));
    await ada.turnOn();
    await ada.turnOn("asks");
    await at("2027-03-08T09:00:00Z");
    expect(ada.lastDm()).toShow("its message was empty");
    await at("2027-03-08T10:00:00Z");
    await ben.click(ben.lastDm(), "Reject");
    expect(ada.lastDm()).toShow("@Ben rejected “Sign off”");
  });
});
