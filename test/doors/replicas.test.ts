// Pruning and `forget` beside the built program: three replicas on PostgreSQL, and one server on SQLite.
import { expect, it, onTestFinished } from "vitest";
import { ben as BEN } from "../../dev/loopback/slack.ts";
import { startServer } from "../../dev/server.ts";
import { DAY_MS } from "../../src/durations.ts";
import { openTerminal } from "../support/cli.ts";
import { agent, approval, notify, openWithRecipes, recipeOf } from "../support/running.ts";
import { everythingIn } from "../support/stored.ts";

const LONG_MS = 60_000;

const recipe = recipeOf(
  [agent("a", "On {{inputs.topic}}"), approval([BEN.id], { question: "{{steps.a}}?" }), notify("{{steps.a}}")],
  { inputs: [{ name: "topic", description: "What about" }] },
);

async function openServers() {
  const workspace = await openWithRecipes([recipe], { spawned: true });
  const { model, env, logs, slack, app } = workspace;
  model.respondToSteps(({ user }) => ({ result: user.includes("secret") ? "A secret result" : "A plain result" }));
  async function addReplicas() {
    const starts = Array.from({ length: env.DATABASE_URL ? 2 : 0 }, () => startServer(env, (line) => logs.push(line)));
    const others = await Promise.all(starts);
    onTestFinished(() => Promise.all(others.map((one) => one.kill())));
    return () => slack.deliverTo(...[app(), ...others].map(({ port }) => `http://127.0.0.1:${port}/slack/events`));
  }
  return { ...workspace, addReplicas };
}

it("prunes from all servers at once, and leaves a waiting run whole", { timeout: 2 * LONG_MS }, async () => {
  const { ada, ben, cleo, app, start, addReplicas, slack, store, rows, runs, posts, model, logs } = await openServers();
  for (const topic of ["secret one", "secret two", "secret three"]) {
    await ada.runNow("trial", { topic });
    await ben.click(ben.lastDm(), "Approve");
  }
  await cleo.runNow("trial", { topic: "plain" });
  await app().stop();
  const at = new Date(Date.now() - 31 * DAY_MS).toISOString();
  await store().write(async (tx) => {
    await tx.updateTable("runs").set({ ended_at: at }).where("ended_at", "is not", null).execute();
    for (const table of ["setups", "notices", "posts"]) await tx.updateTable(table).set({ at }).execute();
    await tx.updateTable("spend").set({ at }).where("at", "is not", null).execute();
  });
  const summaries = async () => (await runs()).map(({ id, state, costUsd }) => [id, state, costUsd]);
  const before = await summaries();

  const [, useAll] = await Promise.all([start(), addReplicas()]);
  useAll();
  const spentByRuns = async () => (await rows("spend")).filter(({ scope }) => scope.startsWith("run:"));
  await slack.until(async () => (await spentByRuns()).length === 1, LONG_MS);
  expect(await everythingIn(store())).not.toContain("secret");
  expect(await summaries()).toEqual(before);

  await ben.click(ben.lastDm(), "Approve");
  expect([posts().at(-1).text, model.requests.length, cleo.dms().length]).toEqual(["A plain result", 4, 1]);
  expect(logs.join("\n")).not.toContain("could not be erased");
});

it("forgets a person whose run waits, and leaves another's alone", { timeout: 2 * LONG_MS }, async () => {
  const { ada, ben, cleo, env, addReplicas, slack, settled, store, runs, posts } = await openServers();
  (await addReplicas())();
  await ada.runNow("trial", { topic: "secret input" });
  const question = structuredClone(ben.lastDm());
  await cleo.runNow("trial", { topic: "plain" });

  const { code, stderr } = await (await openTerminal(env)).run("forget", ada.id);
  expect(code, stderr).toBe(0);
  await settled(LONG_MS);
  expect(await everythingIn(store())).not.toContain("secret");
  await ben.click(question, "Approve");
  await slack.eventually(() => expect(ben.whisper(ben.appDm)).toShow("no longer open"), LONG_MS);
  await ben.click(ben.dmWith("A plain result"), "Approve");
  expect((await runs()).map(({ state }) => state)).toEqual(["cancelled", "done"]);
  expect(posts().map(({ text }) => text)).toEqual(["A plain result"]);
});
