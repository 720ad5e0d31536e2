import { describe, expect, it, vi } from "vitest";
import { billOf } from "../../dev/chaos/verdicts.ts";
import { ben as BEN } from "../../dev/loopback/slack.ts";
import {
  agent,
  approval,
  call,
  daily,
  each,
  never,
  notify,
  openWithRecipes,
  recipeOf,
  takeClock,
} from "../support/running.ts";
import { gate as latch } from "../support/workspace.ts";

const items = Array.from({ length: 50 }, (_, at) => `item ${at}`);
const fifty = (more = {}) =>
  recipeOf([each("all", { items }, [agent("a", "Do {{item}}.")]), notify("Finished")], { maxConcurrent: 50, ...more });
/** About $0.09. */
const long = () => ({ result: "and so on ".repeat(3000) });
const billed = ({ requests }) => requests.reduce((sum, request) => sum + billOf(request), 0);

describe("with 50 lanes", () => {
  it("all are at the model at once when there is money for that", async () => {
    const { ada, slack, model, settled, posts } = await openWithRecipes([fifty({ budget: { costUsd: 10 } })]);
    const answers = latch();
    model.respondToSteps(() => answers.opened);
    await ada.startRun();
    await slack.until(() => model.requests.length === 50, 30_000);
    answers.open({ result: "Fine" });
    await settled(30_000);
    expect(posts()).toHaveLength(1);
  });

  it("money that other lanes only hold makes a lane wait, and not fail", async () => {
    const { ada, model, settled, runs } = await openWithRecipes([fifty({ budget: { costUsd: 2 } })]);
    model.respondToSteps(() => ({ result: "Fine" }));
    await ada.startRun();
    await settled(40_000);
    expect(await runs()).toMatchObject([{ state: "done", costUsd: expect.closeTo(billed(model), 4) }]);
  });

  const sub = { ...fifty({ budget: { costUsd: 0.5 } }), name: "inner", triggers: ["inner"] };
  it.each([
    ["the run's", [fifty({ budget: { costUsd: 0.5 } })], {}, "RUN_CAP", "trial may cost $0.50"],
    ["a sub-recipe's", [recipeOf([call("c", "inner")]), sub], {}, "RUN_CAP", "inner may cost $0.50"],
    ["the team's default", [fifty()], { defaultUsd: 0.5 }, "RUN_CAP", "trial may cost $0.50"],
    ["the owner's daily", [fifty()], { perPersonDayUsd: 0.5 }, "DAILY_CAP", "runs.perPersonDayUsd"],
    ["the workspace's daily", [fifty()], { perWorkspaceDayUsd: 0.5 }, "DAILY_CAP", "runs.perWorkspaceDayUsd"],
  ])("%s cap is used, and not passed", async (_, recipes, caps, code, told) => {
    const { ada, model, settled, runs, rows, posts } = await openWithRecipes(recipes, { teamFile: { runs: caps } });
    model.respondToSteps(long);
    await ada.startRun();
    await settled(40_000);
    expect(billed(model)).toBeLessThanOrEqual(0.5);
    expect(billed(model)).toBeGreaterThan(0.45);
    expect(await runs()).toMatchObject([{ ending: { code }, costUsd: expect.closeTo(billed(model), 4) }]);
    expect(ada.lastDm()).toShow(told);
    expect([posts(), await rows("reservations")]).toEqual([[], []]);
  });
});

it("ends a run in the middle of a call once its minutes are used up, counting those before it waited", async () => {
  const recipe = recipeOf([approval([BEN.id]), agent("a"), notify("Late")], { budget: { minutes: 1 } });
  const { ada, ben, model, store, posts, rows } = await openWithRecipes([recipe]);
  model.respondToSteps(() => never);
  await ada.runNow();
  await store().db.updateTable("runs").set({ active_ms: 58_500 }).execute();
  await ben.click(ben.lastDm(), "Approve");
  expect(ada.lastDm()).toShow("may take 1 minute");
  expect(ada.lastDm()).not.toShow("Retry");
  expect([posts(), await rows("reservations")]).toEqual([[], []]);
});

describe("an outage of the model", () => {
  const digest = recipeOf([agent("a"), notify("{{steps.a}}")], daily());

  it.each(["rate_limit", "overloaded", "server_error", "stream_error", "cut"])(
    "(%s) is waited out, and what was billed for it is counted",
    async (fault) => {
      const { ada, model, posts, runs, settled } = await openWithRecipes([digest]);
      model.respondToSteps(() => (model.requests.length <= 3 ? { fault, text: '{"res' } : { result: "Back" }));
      await ada.startRun();
      await settled(20_000);
      expect(posts().map(({ text }) => text)).toEqual(["Back"]);
      expect((await runs())[0].costUsd).toBeGreaterThanOrEqual(billed(model) - 1e-5);
    },
  );

  it("that lasts fails each run after 15 minutes, is told once a day, and leaves the recipe on", async () => {
    takeClock();
    const { ada, model, at, runs, rows } = await openWithRecipes([{ ...digest, ...daily("0 * * * *") }]);
    model.respondToSteps(() => {
      vi.setSystemTime(Date.now() + 6 * 60_000);
      return { fault: "overloaded" };
    });
    await ada.turnOn();
    for (const hour of ["09", "10", "11"]) await at(`2027-03-08T${hour}:00:00Z`);
    expect(await runs()).toMatchObject(Array(3).fill({ ending: { code: "OUTAGE" }, costUsd: 0 }));
    expect([ada.dms().length, (await rows("activations")).length]).toEqual([1, 1]);
  });
});
