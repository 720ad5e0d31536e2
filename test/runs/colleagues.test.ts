// A recipe that is on can also be run by hand, or taken over, by anyone.
import { describe, expect, it, vi } from "vitest";
import { ben as BEN } from "../../dev/loopback/slack.ts";
import { agent, approval, daily, notify, openWithRecipes, recipeOf, takeClock } from "../support/running.ts";
import { gate as latch } from "../support/workspace.ts";

const inputs = [{ name: "topic", description: "What about", default: "anything" }];
const digest = (prompt, cron) =>
  recipeOf([agent("a", `${prompt} {{inputs.topic}}`), notify("{{steps.a}}", { to: "{{run.user}}" })], {
    inputs,
    ...daily(cron),
  });

/** Lets these times come while the run that `begin` sets going is at work. Resolves to the states of all runs. */
async function whileBusy({ model, slack, runs, settled }, begin, ...times) {
  const answer = latch();
  model.respondToSteps(() => answer.opened);
  await begin();
  await slack.until(() => model.requests.length === 1);
  for (const time of times) {
    vi.setSystemTime(new Date(time));
    await slack.until(async () => (await runs()).some(({ dueAt }) => dueAt === new Date(time).toISOString()));
  }
  answer.open({ result: "The news" });
  await settled();
  return (await runs()).map(({ state }) => state);
}

describe("a time that is skipped", () => {
  it("for a colleague's run is told to the owner, once for that run, and the history says why", async () => {
    takeClock();
    const workspace = await openWithRecipes([digest("News on", "0 9,10 * * *")]);
    const { ada, ben } = workspace;
    await ada.turnOn();
    const states = await whileBusy(workspace, ben.startRun, "2027-03-08T09:00Z", "2027-03-08T10:00Z");
    expect(states).toEqual(["done", "skipped", "skipped"]);
    expect(ada.dms()).toHaveLength(1);
    expect(ada.lastDm()).toShow(/trial skipped its run for 2027-03-08 09:00 UTC.*@Ben started by hand.*\[Run now\]/s);
    expect(await ada.command("/recipe runs trial")).toShow("Another run had not finished");
  });

  it.each([
    ["is told if that has other inputs", { topic: "dogs" }, true],
    ["is not told if that does just what the schedule does", { topic: "cats" }, false],
  ])("for the owner's own run by hand %s", async (_, typed, isTold) => {
    takeClock();
    const workspace = await openWithRecipes([digest("News on")]);
    const { ada } = workspace;
    await ada.turnOn("trial", { topic: "cats" });
    expect(await ada.form("run")).toShow("cats");
    expect(await whileBusy(workspace, () => ada.quickly.submit(typed), "2027-03-08T09:00Z")).toContain("skipped");
    expect(Boolean(ada.dmWith("skipped its run"))).toBe(isTold);
  });

  it("for yesterday's run, which was approved a moment before, is told", async () => {
    takeClock();
    const workspace = await openWithRecipes([recipeOf([approval([BEN.id]), agent("a")], daily())]);
    const { ada, ben, at } = workspace;
    await ada.turnOn();
    await at("2027-03-08T09:00Z");
    const approve = () => ben.quickly.click(ben.lastDm(), "Approve");
    expect(await whileBusy(workspace, approve, "2027-03-09T09:00Z")).toEqual(["done", "skipped"]);
    expect(ada.lastDm()).toShow(/skipped its run.*an earlier run/s);
  });

  it("for the schedule's own last run is not told", async () => {
    takeClock();
    const workspace = await openWithRecipes([digest("News on")]);
    const { ada } = workspace;
    await ada.turnOn();
    const begin = () => vi.setSystemTime(new Date("2027-03-08T09:00Z"));
    expect(await whileBusy(workspace, begin, "2027-03-09T09:00Z")).toEqual(["done", "skipped"]);
    expect(ada.dms().map(({ text }) => text)).toEqual(["The news"]);
  });
});

describe("a run by hand", () => {
  it("that moves {{run.previous}} is told to the owner, and the colleague reads that first", async () => {
    takeClock();
    const { ada, ben, model } = await openWithRecipes([digest("Since {{run.previous}}")]);
    model.respondToSteps(() => ({ result: "The news" }));
    await ada.turnOn();
    expect(await ben.form("run")).toShow(/On: version 1 runs, and @Ada owns it.*leave out what came before/s);
    await ben.submit();
    expect(ada.dms()).toHaveLength(1);
    expect(ada.lastDm()).toShow(/leave out what came before.*@Ben started by hand/s);

    await ada.runNow();
    expect(ada.dms().filter(({ text }) => text.includes("leave out"))).toHaveLength(1);
  });

  it.each([
    ["the recipe does not look back", "News on", { result: "The news" }],
    ["it fails", "Since {{run.previous}}", { result: "", problem: "No luck" }],
  ])("is not told to the owner if %s", async (_, prompt, answer) => {
    takeClock();
    const { ada, ben, model } = await openWithRecipes([digest(prompt)]);
    model.respondToSteps(() => answer);
    await ada.turnOn();
    await ben.runNow();
    expect([model.requests.length, ada.dms()]).toEqual([1, []]);
  });

  it("has a form that says whether the recipe is on, and promises nothing of its schedule", async () => {
    const { ben } = await openWithRecipes([digest("News on")]);
    const form = await ben.form("run");
    expect(form).toShow(/Off.*Recipebot tells whoever runs it/s);
    for (const text of ["Would run", "a month", "whoever turns it on"]) expect(form).not.toShow(text);
  });
});

it("tells whoever takes a recipe over that the last owner's inputs are not kept, and not what they were", async () => {
  takeClock();
  const { ada, ben } = await openWithRecipes([digest("News on")]);
  await ada.turnOn("trial", { topic: "the merger" });
  const form = await ben.form("on");
  expect(form).toShow("What @Ada entered as “topic” is not carried over");
  for (const text of ["merger", "Nothing in it differs"]) expect(form).not.toShow(text);
  expect(await ada.form("on")).toShow("Nothing in it differs");
});
