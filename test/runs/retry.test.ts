import { resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { ben as BEN, channels } from "../../dev/loopback/slack.ts";
import { agent, approval, daily, each, notify, openWithRecipes, recipeOf, takeClock } from "../support/running.ts";
import { gate } from "../support/workspace.ts";

describe("a change that may have happened", () => {
  const teamFile = {
    connections: {
      odd: { command: process.execPath, args: [resolve("test/tools/mcp/odd-server.mjs")], users: "everyone" },
    },
    tools: { "odd.write": { description: "Act", access: "write", connection: "odd", calls: ["act"] } },
  };
  const lanes = recipeOf([
    each("all", { items: ["one", "two"] }, [agent("a", "Do {{item}}", { tools: ["odd.write"] })]),
  ]);
  const dying = (item) => ({ toolCalls: [{ name: "odd_write__act", input: { how: "die", item } }] });

  it.each([
    ["for another reason", () => ({ result: "", problem: "No luck" }), /No luck.*"two".*may or may not have happened/s],
    ["in the same way", () => dying("one"), /^(?=.*"one")(?=.*"two")/s],
  ])("is named, and asked about by Retry, when another lane has failed first %s", async (_, first, told) => {
    const { ada, model } = await openWithRecipes([lanes], { teamFile });
    const [asked, answered] = [gate(), gate()];
    model.respondToSteps(async ({ user }) => {
      if (user.includes("Do one")) return asked.opened.then(first).finally(answered.open);
      asked.open();
      return answered.opened.then(() => dying("two"));
    });
    await ada.runNow();
    expect(ada.lastDm()).toShow(told);
    expect(JSON.stringify(ada.lastDm().blocks)).toContain("Make that change again?");
  });
});

it("is not offered to an owner whose run fails after someone else has taken over", async () => {
  takeClock();
  const { ada, ben, cleo, at, model, runs } = await openWithRecipes([
    recipeOf([approval([BEN.id]), agent("a")], daily()),
  ]);
  model.respondToSteps(() => ({ result: "", problem: "No luck" }));
  await ada.turnOn();
  await at("2027-03-08T09:00:00Z");
  await cleo.turnOn();
  await ben.click(ben.lastDm(), "Approve");
  expect(ada.lastDm()).toShow("No luck");
  expect(await runs()).toMatchObject([{ state: "failed", retryable: false }]);
});

it("leaves what a run had sent on record when it can go no further", async () => {
  const { ada, ben, slack } = await openWithRecipes([recipeOf([notify("Hi"), approval([BEN.id])])]);
  await ada.runNow();
  slack.changeChannel(channels.general, { shared: true });
  await ben.click(ben.lastDm(), "Approve");
  expect(ada.lastDm()).toShow(/Failed.*Sent to #general/s);
});

it("leaves what a run had sent on record when it is cancelled in the middle of a step", async () => {
  const { ada, slack, model } = await openWithRecipes([recipeOf([notify("Hi"), agent("a")])]);
  const answer = gate();
  model.respondToSteps(() => answer.opened.then(() => ({ result: "Late" })));
  await ada.form("run");
  await ada.quickly.submit();
  await slack.until(() => model.requests.length > 0);
  await ada.click(ada.lastDm(), "Cancel");
  answer.open();
  expect(ada.lastDm()).toShow(/Cancelled.*Sent to #general/s);
});

it("says so when Slack does not let Recipebot join a channel, and goes on once it is invited", async () => {
  const { ada, slack, posts } = await openWithRecipes([recipeOf([notify("Hi", { to: "#random" })])]);
  slack.fail("conversations.join", { error: "restricted_action" });
  await ada.runNow();
  expect(ada.lastDm()).toShow("Slack did not let Recipebot join #random. Invite it there.");
  await ada.click(ada.lastDm(), "Retry");
  expect(posts(channels.publicWithoutBot)).toHaveLength(1);
});
