// What a person reads before they confirm must hold for every run that follows.
import { describe, expect, it } from "vitest";
import { agent, approval, call, daily, each, notify, openWithRecipes, recipeOf } from "../support/running.ts";

const asking = (name) => ({ inputs: [{ name, description: "Some" }] });
const other = (name, steps, more) => ({ ...recipeOf(steps, more), name, triggers: [name] });
const watching = (channel) => ({ start: { kind: "event", on: "slack.message", channel } });

describe("the form of Turn on", () => {
  const tell = other("tell", [notify("Hi", { to: "{{inputs.who}}" })], asking("who"));
  it.each([
    [
      "a recipient that is yet to be entered",
      recipeOf([notify("Hi", { to: "{{inputs.where}}" })], { ...daily(), ...asking("where") }),
      /Posts to\s+what you enter as “where”/,
    ],
    [
      "a list of recipients that is yet to be entered",
      recipeOf([each("all", { input: "team" }, [notify("Hi", { to: "{{item}}" })])], { ...daily(), ...asking("team") }),
      /Posts to\s+what you enter as “team”/,
    ],
    [
      "a recipient that Claude picks for a sub-recipe",
      recipeOf([agent("a"), call("sub", "tell", { inputs: { who: "{{steps.a}}" } })], daily()),
      /Posts to\s+up to 50 members or threads that Claude picks/,
    ],
    [
      "an approver that the event decides",
      recipeOf([approval(["{{event.user}}"])], watching("#general")),
      /Asks\s+the person who posted/,
    ],
    ["the channel that it watches", recipeOf([notify("Hi")], watching("#leads")), /Reads\s+#/],
    [
      "a channel to read that is yet to be entered",
      recipeOf([agent("a", "Read {{inputs.source}}", { tools: ["slack.read"] })], { ...daily(), ...asking("source") }),
      /Reads\s+any channel that you enter below/,
    ],
  ])("names %s", async (_, recipe, said) => {
    const { ada } = await openWithRecipes([recipe, tell]);
    expect(await ada.form("on")).toShow(said);
  });

  it("finds no fault with a watched channel that is yet to be entered", async () => {
    const recipe = recipeOf([notify("Hi")], { ...watching("{{inputs.source}}"), ...asking("source") });
    const { ada } = await openWithRecipes([recipe]);
    expect(await ada.form("on")).not.toShow("cannot be turned on");
  });

  it("refuses a recipe whose sub-recipe calls an entry that is gone", async () => {
    const outer = recipeOf([agent("a"), call("sub", "middle")], daily());
    const { ada } = await openWithRecipes([outer, other("middle", [call("sub", "gone")])]);
    const form = await ada.form("on");
    expect(form).toShow(/middle.*no recipe “gone”/);
    expect(form.submit).toBeUndefined();
  });
});
