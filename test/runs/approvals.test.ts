import { expect, it } from "vitest";
import { ben as BEN, cleo as CLEO } from "../../dev/loopback/slack.ts";
import { agent, approval, daily, each, notify, openWithRecipes, recipeOf, takeClock } from "../support/running.ts";

const asking = (more = {}, approvers = [BEN.id, CLEO.id]) =>
  recipeOf([approval(approvers, more), notify("Going")], daily());

it("waits for all approvers across a restart, counts each answer once, and buys nothing twice", async () => {
  const recipe = recipeOf([
    agent("a"),
    approval([BEN.id, CLEO.id], { question: "Send **{{steps.a}}**?" }),
    notify("{{steps.a}}"),
  ]);
  const { ada, ben, cleo, model, posts, restart } = await openWithRecipes([recipe]);
  model.respondToSteps(() => ({ result: "The plan" }));
  await ada.runNow();
  expect(ada.lastDm()).toShow("Waiting for approval");
  const question = structuredClone(ben.lastDm());
  expect(question).toShow("Send The plan?");
  await ben.click(question, "Approve");
  await ben.click(question, "Reject");
  expect(ben.whisper(ben.appDm)).toShow("the first answer counts");
  expect(ben.dms()[0]).toShow("It goes ahead once all have");
  expect(posts()).toEqual([]);

  await restart();
  await cleo.click(cleo.lastDm(), "Approve");
  expect(posts()).toHaveLength(1);
  expect(model.requests).toHaveLength(1);
  expect(ben.dms()[0]).toShow("So did @Cleo");
  expect(ada.dms()).toHaveLength(1);
  expect(ada.lastDm()).toShow(/Done[\s\S]*Sent to #/);
});

it("takes the buttons from the others when one rejects", async () => {
  const { ada, ben, cleo, posts } = await openWithRecipes([asking()]);
  await ada.runNow();
  const question = structuredClone(cleo.lastDm());
  await ben.click(ben.lastDm(), "Reject");
  expect(cleo.lastDm()).toShow("@Ben rejected it");
  expect(cleo.lastDm()).not.toShow("Approve");
  await cleo.click(question, "Approve");
  expect(cleo.whisper(cleo.appDm)).toShow("no longer open");
  expect(posts()).toEqual([]);
});

it("reminds those who have not answered once, after a day, and counts as rejected after three", async () => {
  takeClock();
  const { ada, ben, cleo, at, posts, runs } = await openWithRecipes([asking()]);
  await ada.runNow();
  await ben.click(ben.lastDm(), "Approve");
  for (const time of ["09T07:59", "09T08:01", "10T08:01", "11T07:59"]) await at(`2027-03-${time}:00Z`);
  expect([ben.dms().length, cleo.dms().length]).toEqual([1, 2]);
  expect(cleo.lastDm()).toShow("still waiting for your answer");
  await at("2027-03-11T08:01:00Z");
  expect(await runs()).toMatchObject([{ state: "stopped", ending: { why: "expired" } }]);
  expect(cleo.dms()[0]).toShow("counts as rejected");
  expect(cleo.dms()[0]).not.toShow("Approve");
  expect(posts()).toEqual([]);
});

it("waits only for the step's hours, which do not count against the run's minutes", async () => {
  takeClock();
  const { ada, ben, at, runs } = await openWithRecipes([{ ...asking({ hours: 2 }, [BEN.id]), budget: { minutes: 1 } }]);
  await ada.runNow();
  await at("2027-03-08T09:59:00Z");
  await ben.click(ben.lastDm(), "Approve");
  await ada.runNow();
  await at("2027-03-08T12:00:00Z");
  expect((await runs()).map(({ state }) => state)).toEqual(["done", "stopped"]);
});

it("lets an approved lane go on while another waits or is rejected", async () => {
  const lanes = each("all", { items: ["x", "y", "z"] }, [
    approval([BEN.id], { question: "Pay {{item}}?" }),
    notify("Paid {{item}}"),
  ]);
  const { ada, ben, posts, runs } = await openWithRecipes([recipeOf([lanes], { maxConcurrent: 1 })]);
  await ada.runNow();
  expect(ben.dms()).toHaveLength(3);
  await ben.click(ben.dmWith("Pay y?"), "Approve");
  await ben.click(ben.dmWith("Pay x?"), "Reject");
  expect(await runs()).toMatchObject([{ state: "waiting" }]);
  await ben.click(ben.dmWith("Pay z?"), "Approve");
  expect(posts().map(({ text }) => text)).toEqual(["Paid y", "Paid z"]);
  expect(await runs()).toMatchObject([{ state: "stopped" }]);
});

it.each(["Cancel", "Turn off"])("closes its questions at %s", async (control) => {
  takeClock();
  const { ada, ben, cleo, posts, runs } = await openWithRecipes([asking({}, [BEN.id])]);
  await ada.turnOn();
  await ada.runNow();
  const question = structuredClone(ben.lastDm());
  await (control === "Cancel" ? ada.click(ada.lastDm(), "Cancel") : cleo.turnOff());
  expect(ben.lastDm()).toShow("Closed");
  expect(ada.dms()[0]).toShow("Cancelled");
  await ben.click(question, "Approve");
  expect(posts()).toEqual([]);
  expect(await runs()).toMatchObject([{ state: "cancelled" }]);
});
