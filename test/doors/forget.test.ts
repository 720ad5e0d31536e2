import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { ben as BEN, channels } from "../../dev/loopback/slack.ts";
import { monthOf, spendIn } from "../../src/store/usage.ts";
import { contentsOf, olderStore } from "../store/format-1.ts";
import { openTerminal } from "../support/cli.ts";
import { ciDigest } from "../support/recipes.ts";
import { agent, approval, daily, notify, openWithRecipes, recipeOf } from "../support/running.ts";
import { everythingIn } from "../support/stored.ts";
import { drafted, edited, gate, set } from "../support/workspace.ts";

const inputs = [{ name: "topic", description: "What about" }];
const retitled = (title) => edited(set("title", title));

/** Whatever should go has the word "secret" in it. */
async function openForgetting(recipes, options) {
  const workspace = await openWithRecipes(recipes, options);
  const { run } = await openTerminal(workspace.env);
  async function forget({ id }) {
    const { code, stderr } = await run("forget", id);
    expect(code, stderr).toBe(0);
    await workspace.settled(90_000);
    expect(await everythingIn(workspace.store())).not.toMatch(/.{0,200}secret/i);
    return stderr;
  }
  return { ...workspace, forget };
}

it("erases private drafts and their test runs, keeps what was saved and spent, and can be repeated", async () => {
  const { ada, model, forget, store, rows } = await openForgetting([]);
  model.respondToSteps(() => ({ result: "secret result" }));
  const own = await ada.draft("secret wish", drafted(recipeOf([agent("a")], { name: "secret-plan" })), ada.appDm);
  await ada.click(own.card(), "Test run");
  const report = structuredClone(ada.dmWith("secret result"));
  await (await ada.draft("secret too", drafted(), channels.private)).save();
  const spend = await spendIn(store().db, monthOf());

  expect(await forget(ada)).toMatch(
    /3 requests, 2 private drafts and the results of 1 run.*every message in Slack.*backups/s,
  );
  expect(await rows("threads")).toEqual([]);
  expect(await spendIn(store().db, monthOf())).toEqual(spend);
  expect(await ada.command("/recipe history ci-digest")).toShow("Saved by @Ada");
  for (const label of ["Test run", "Save"]) {
    await ada.click(own.card(), label, { confirm: true });
    expect(ada.whisper(ada.appDm)).toShow("not in Recipebot's store any more");
  }
  expect(report).toShow("Done");
  expect(await ada.command("/recipe runs")).toShow("(erased)");

  const after = await everythingIn(store());
  expect(await forget(ada)).toContain("Found no request");
  expect(await everythingIn(store())).toBe(after);
});

it("takes their words out of a shared draft, which goes on", async () => {
  const { ada, ben, forget, model, store } = await openForgetting([]);
  const thread = await ada.draft("secret wish\nover two secret lines", { source: "refused", explanation: "No secret" });
  await thread.reply("@Recipebot make it a digest", drafted(), ben);
  await thread.reply("a secret change", retitled("By Ada"));
  expect(await everythingIn(store())).toContain("Earlier, <@");
  await forget(ada);
  expect(await everythingIn(store())).toContain("make it a digest");
  await thread.reply("rename it", retitled("By Ben"), ben);
  expect(model.requests.at(-1).user).toContain("By Ada");
  await thread.save(ben);
  expect(thread.card()).toShow(/By Ben.*Saved|Saved.*By Ben/s);
});

it("turns off what they own, and closes their waiting runs", async () => {
  const steps = [
    agent("a", "{{inputs.topic}} {{previous.a}}"),
    approval([BEN.id], { question: "{{steps.a}}?" }),
    notify("Hi"),
  ];
  const { ada, ben, model, forget, rows, runs, posts } = await openForgetting([
    recipeOf(steps, { inputs, ...daily("0 9 1 7 *") }),
  ]);
  model.respondToSteps(() => ({ result: "secret result" }));
  await ada.turnOn("trial", { topic: "secret input" });
  await ada.runNow("trial", { topic: "secret input" });
  await ben.click(ben.lastDm(), "Approve");
  const done = structuredClone(ada.lastDm());
  await ada.runNow("trial", { topic: "another secret" });
  const question = structuredClone(ben.lastDm());

  expect(await forget(ada)).toContain("Turned off: trial");
  expect(await rows("activations")).toEqual([]);
  expect((await runs()).map(({ state }) => state)).toEqual(["done", "cancelled"]);
  expect(ben.lastDm()).not.toShow("Approve");
  await ben.click(question, "Approve");
  expect(ben.whisper(ben.appDm)).toShow("no longer open");
  expect(await ada.open(done, "Results")).toShow("have been erased");
  expect(posts()).toHaveLength(1);
});

it("erases the runs that they set off in another's recipe, and no others", async () => {
  const start = { kind: "event", on: "slack.message", channel: "#general" };
  const recipe = recipeOf([agent("a", "{{event.text}} {{previous.a}}")], { start });
  const { ada, ben, cleo, model, forget, rows, store } = await openForgetting([recipe]);
  model.respondToSteps(({ user }) => ({ result: user.includes("secret") ? "secret echo" : "Plain" }));
  await ben.turnOn();
  await cleo.say(channels.general, "from Cleo");
  await ada.say(channels.general, "secret event");
  await forget(ada);
  expect(await everythingIn(store())).toContain("from Cleo");
  expect(await rows("activations")).toMatchObject([{ owner: ben.id }]);
});

it("erases what they said to a playbook, whose spend and last run stay", async () => {
  const { ada, model, forget, env } = await openForgetting([]);
  model.respondToSteps(() => ({ result: "Which secret?" }));
  const root = await ada.say(channels.general, "@Recipebot run incident-review");
  await ada.say(channels.general, "The secret one", { thread: root });
  expect(await forget(ada)).toContain("the results of 2 runs");
  const { json } = await openTerminal(env);
  const { recipes, entries } = await json("usage");
  expect(recipes).toMatchObject([{ recipe: "incident-review" }]);
  expect(entries.filter(({ lastRunAt }) => lastRunAt)).toMatchObject([{ name: "incident-review" }]);
  expect(await json("runs", "incident-review")).toHaveLength(2);
});

it("lets nothing that is in progress store their words afterwards", async () => {
  const { ada, ben, model, slack, forget, store, settled, posts } = await openForgetting([
    recipeOf([agent("a"), notify("Hi")]),
  ]);
  const shared = await ben.draft();
  const answer = gate();
  model.respondWith(() => answer.opened.then(() => drafted({ ...ciDigest, title: "A secret" })));
  model.respondToSteps(() => answer.opened.then(() => ({ result: "secret result" })));
  await ada.form("run");
  await ada.quickly.submit();
  await ada.quickly.say(channels.general, "@Recipebot a secret change", { thread: shared.root });
  await ada.quickly.command(ada.appDm, "/draft secret wish");
  await slack.until(() => model.requests.length === 4);

  const forgetting = forget(ada);
  await slack.until(async () => !(await everythingIn(store())).includes("secret"), 30_000);
  answer.open();
  await forgetting;
  await settled();
  expect(shared.card()).not.toShow(/secret|⏳/);
  expect(posts()).toHaveLength(1);
});

it("ends their requests for approval, also while no server runs", async () => {
  const waiting = recipeOf([notify("{{inputs.topic}}")], { inputs, ...daily() });
  const { ada, ben, env, app, start, settled, store, rows } = await openWithRecipes([waiting], {
    teamFile: { approvers: [BEN.id] },
  });
  await ada.turnOn("trial", { topic: "secret input" });
  await ada.saved();
  const requests = structuredClone(ben.dms());
  await app().stop();
  await (await openTerminal(env)).run("forget", `<@${ada.id}>`);
  expect(await everythingIn(store())).not.toContain("secret");
  await start();
  await settled();
  expect(ben.lastDm()).not.toShow("Accept");
  for (const request of requests) await ben.click(request, "Accept");
  expect([await rows("activations"), await rows("recipes")]).toMatchObject([[], [{ name: "trial" }]]);
});

it("refuses what is not a member id, a missing store and an older one", async () => {
  const refusal = (text) => ({ code: 1, stderr: expect.stringContaining(text) });
  const { run, cwd } = await openTerminal();
  for (const id of ["ada", "%", ""]) expect(await run("forget", id)).toMatchObject(refusal("Slack member id"));
  expect(await run("forget", BEN.id)).toMatchObject(refusal("no store"));
  expect(readdirSync(cwd)).toEqual([]);
  const { env, settings } = await olderStore();
  const before = await contentsOf(settings);
  expect(await (await openTerminal(env)).run("forget", BEN.id)).toMatchObject(refusal("recipebot upgrade"));
  expect(await contentsOf(settings)).toEqual(before);
});

it("erases a playbook that they wrote and never saved", async () => {
  const { ada, forget, store } = await openForgetting([]);
  await ada.dm("", { file: { name: "notes.md", content: "# Notes\n\nThe secret steps.\n" } });
  expect(await everythingIn(store())).toContain("secret steps");
  await forget(ada);
});
