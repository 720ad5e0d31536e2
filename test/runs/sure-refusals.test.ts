import { expect, it } from "vitest";
import { ada as ADA } from "../../dev/loopback/slack.ts";
import { openConnected } from "../support/connected.ts";
import { agent, notify, recipeOf } from "../support/running.ts";

const onMessage = (from) => ({ start: { kind: "event", on: "slack.message", channel: "#general", from } });
const file = agent("file", "File it", { tools: ["tracker.write"] });
const [reply, dm] = ["{{event.thread}}", "{{event.user}}"].map((to) => notify("Filed", { to }));

it.each([
  ["a reply after a limited connection", [file, reply], undefined, [ADA.id], "serves only some people"],
  ["a DM to a guest", [dm], ["members", "guests"], "everyone", "only full members can get one"],
  ["a DM to an app", [dm], ["apps"], "everyone", "only full members can get one"],
])("does not turn on %s, and says why", async (_, steps, from, users, why) => {
  const { ada } = await openConnected([recipeOf(steps, onMessage(from))], { users });
  const form = await ada.form("on");
  expect(form).toShow(why);
  expect(form.submit).toBeUndefined();
});

it.each([
  ["a reply after an open connection", [file, reply], undefined, "everyone"],
  ["a reply before a limited connection", [reply, file], undefined, [ADA.id]],
  ["a DM after a limited connection", [file, dm], undefined, [ADA.id]],
  ["a reply to a guest", [reply], ["guests"], "everyone"],
  ["a DM with a condition", [{ ...dm, when: "A member wrote it" }], ["members", "guests"], "everyone"],
])("offers to turn on %s", async (_, steps, from, users) => {
  const { ada } = await openConnected([recipeOf(steps, onMessage(from))], { users });
  expect((await ada.form("on")).submit).toMatchObject({ text: "Turn on" });
});
