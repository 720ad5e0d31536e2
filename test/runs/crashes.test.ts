import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import { ben as BEN } from "../../dev/loopback/slack.ts";
import { startServer } from "../../dev/server.ts";
import { lockActivation } from "../../src/store/activations.ts";
import { lockRun } from "../../src/store/runs.ts";
import { agent, approval, daily, never, notify, openWithRecipes, recipeOf, upsetOnce } from "../support/running.ts";
import { gate as latch } from "../support/workspace.ts";

// On PostgreSQL a killed server's runs wait for its heartbeat to lapse.
const TAKEOVER_MS = 40_000;
const hasPostgres = Boolean(process.env.TEST_DATABASE_URL);

const twoSteps = recipeOf([agent("a"), agent("b"), notify("News: {{steps.b}}")]);
const stepsAsked = ({ requests }) => requests.map(({ user }) => /Do (\w)\./.exec(user)[1]).join("");

/** Answers each call, except the one with this number. */
const stallAt = (model, number, stalled = never) =>
  model.respondToSteps(() => (model.requests.length === number ? stalled : { result: "Fine" }));

describe.concurrent("kill -9", { timeout: 120_000 }, () => {
  async function killWhen({ slack, app, start, settled }, isStuck) {
    await slack.until(isStuck, TAKEOVER_MS);
    await app().kill();
    await start();
    await settled(TAKEOVER_MS);
  }

  it.for([
    ["the first call", 1, "aab"],
    ["the second call", 2, "abb"],
  ])("during %s: only that one is made again, and it counts as spent", async ([, number, asked], context) => {
    const workspace = await openWithRecipes([twoSteps], { spawned: true, context });
    const { ada, model, posts, runs } = workspace;
    stallAt(model, number);
    await ada.startRun();
    await killWhen(workspace, () => model.requests.length === number);
    expect(stepsAsked(model)).toBe(asked);
    expect(posts()).toHaveLength(1);
    const [{ state, costUsd }] = await runs();
    expect(state).toBe("done");
    expect(costUsd).toBeGreaterThan(0.12);
  });

  it.for(
    ["Running", "Your approval is needed", "Waiting for approval", "You approved", "News", "Done"].flatMap((text) => [
      [text, "hang"],
      [text, "done-then-hang"],
    ]),
  )("while Slack is sent “%s” (%s): all is said once, and bought once", async ([text, outage], context) => {
    const recipe = recipeOf([agent("a"), approval([BEN.id]), agent("b"), notify("News: {{steps.b}}")]);
    const workspace = await openWithRecipes([recipe], { spawned: true, context });
    const { ada, ben, slack, model, posts, settled } = workspace;
    model.respondToSteps(() => ({ result: "Fine" }));
    const isStuck = upsetOnce(slack, text, outage);
    const isAfterTheClick = ["You approved", "News", "Done"].includes(text);
    await ada.startRun();
    await (isAfterTheClick ? settled() : killWhen(workspace, isStuck));
    await ben.quickly.click(ben.lastDm(), "Approve");
    await (isAfterTheClick ? killWhen(workspace, isStuck) : settled());
    expect(stepsAsked(model)).toBe("ab");
    expect([posts().length, ada.dms().length, ben.dms().length]).toEqual([1, 1, 1]);
    expect(ada.lastDm()).toShow("Done");
    expect(ben.lastDm()).toShow("You approved this");
  });

  it("again and again with no progress: the run fails, and can be retried", async (context) => {
    const workspace = await openWithRecipes([twoSteps], { spawned: true, context });
    const { ada, model, slack, store, posts } = workspace;
    stallAt(model, 1);
    await ada.startRun();
    await slack.until(() => model.requests.length === 1);
    await store().db.updateTable("runs").set({ attempts: 8 }).execute();
    await killWhen(workspace, () => true);
    expect(ada.lastDm()).toShow("broke down");
    await ada.click(ada.lastDm(), "Retry");
    expect(posts()).toHaveLength(1);
  });
});

it("hands a run back at a stop, with the time that it has worked, and without counting that as a crash", async () => {
  const { ada, model, slack, app, start, settled, rows, posts } = await openWithRecipes([twoSteps]);
  stallAt(model, 1);
  await ada.startRun();
  await slack.until(() => model.requests.length === 1);
  await app().stop(50);
  const [{ state, attempts, active_ms }] = await rows("runs");
  expect([state, attempts, await rows("reservations")]).toEqual(["running", 0, []]);
  expect(active_ms).toBeGreaterThanOrEqual(45);
  await start();
  await settled();
  expect(stepsAsked(model)).toBe("aab");
  expect(posts()).toHaveLength(1);
});

it("hangs up on the model, and leaves the run alone, once another worker has taken it over", async () => {
  const { ada, model, slack, store, rows, posts, settled } = await openWithRecipes([twoSteps]);
  stallAt(model, 1);
  await ada.startRun();
  await slack.until(() => model.requests.length === 1);
  await store().db.updateTable("runs").set({ claim: "another" }).execute();
  // Nobody else is there, so the run comes back to this process.
  await settled(20_000);
  expect(await rows("runs")).toMatchObject([{ state: "done" }]);
  expect(posts()).toHaveLength(1);
});

describe.runIf(hasPostgres)("on PostgreSQL", { timeout: 120_000 }, () => {
  it("a frozen replica's run is taken over, and it sends nothing when it wakes", async (context) => {
    const { ada, model, slack, app, env, settled, rows, posts } = await openWithRecipes([twoSteps], { spawned: true });
    const late = latch();
    stallAt(model, 2, late.opened);
    await ada.startRun();
    await slack.until(() => model.requests.length === 2);
    process.kill(app().pid, "SIGSTOP");
    context.onTestFinished((await startServer(env)).kill);
    await settled(TAKEOVER_MS);

    late.open({ result: "Too late" });
    process.kill(app().pid, "SIGCONT");
    await slack.until(async () => (await rows("reservations")).length === 0);
    expect(await app().stop()).toBe(0);
    expect(posts().map(({ text }) => text)).toEqual(["News: Fine"]);
    expect(ada.lastDm()).toShow("Done");
  });

  /** Resolves once the app waits for a lock that the test holds. */
  const blocked = ({ slack, store }) =>
    slack.until(async () => {
      const waiting = sql`select 1 from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
      return (await waiting.execute(store().db)).rows.length > 0;
    });

  async function withWaitingRun() {
    const recipe = recipeOf([approval([BEN.id]), notify("Going")], daily());
    const workspace = await openWithRecipes([recipe], { slack: { ackMs: 20_000 } });
    await workspace.ada.turnOn();
    await workspace.ada.runNow();
    return { ...workspace, id: (await workspace.runs())[0].id };
  }

  it("Turn off is carried out after it has lost a deadlock", async () => {
    const workspace = await withWaitingRun();
    const { ada, store, runs, id } = workspace;
    let answer;
    await store().write(async (tx) => {
      await sql`set local deadlock_timeout = '1min'`.execute(tx);
      await lockRun(tx, id);
      answer = ada.turnOff();
      await blocked(workspace);
      await lockActivation(tx, "trial");
    });
    await answer;
    expect(await runs()).toMatchObject([{ state: "cancelled" }]);
    expect(ada.whisper()).toShow("is off");
  });

  it("a run that fails just as its recipe is turned off cannot be retried", async () => {
    const workspace = await withWaitingRun();
    const { ada, store, runs } = workspace;
    let answer;
    await store().write(async (tx) => {
      await tx.updateTable("runs").set({ state: "failed", ended_at: new Date().toISOString(), retryable: 1 }).execute();
      answer = ada.turnOff();
      await blocked(workspace);
    });
    await answer;
    expect(await runs()).toMatchObject([{ state: "failed", retryable: false }]);
  });
});
