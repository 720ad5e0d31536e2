import { describe, expect, it } from "vitest";
import { ben as BEN, bot, cleo as CLEO, channels, guest } from "../../dev/loopback/slack.ts";
import { calling } from "../support/connected.ts";
import { agent, approval, call, daily, notify, openWithRecipes, recipeOf, takeClock } from "../support/running.ts";
import { drafted, edited, set } from "../support/workspace.ts";

const reminder = recipeOf([notify("Water the plants", { id: "send" })], daily());

describe("Test run", () => {
  it("shows each result and message in the DM, sends nothing, and can be shared once", async () => {
    const recipe = recipeOf([agent("a"), approval([BEN.id]), notify("@channel {{steps.a}}")]);
    const { ada, ben, model, slack, runs, settled } = await openWithRecipes([]);
    const thread = await ada.draft("news", drafted(recipe));
    model.respondToSteps(() => ({ result: `## News\n\n- for <@${BEN.id}>` }));
    await ada.click(thread.card(), "Test run");
    expect(ada.dms()).toHaveLength(1);
    for (const text of [
      "Test run of trial, revision 1",
      "would ask @Ben",
      "would send this to #",
      "for @Ben",
      "Nothing was sent",
      /Cost \$0\.00/,
    ])
      expect(ada.lastDm()).toShow(text);
    expect([ben.dms(), thread.replies(), await runs()]).toEqual([[], [], []]);

    await ada.click(ada.dms()[0], "Share in thread");
    await ada.click(ada.dms()[0], "Share in thread");
    await slack.eventually(() => expect(ada.sees(ada.appDm)).toShow("already in the draft's thread"));
    await settled();
    expect(thread.replies()).toHaveLength(1);
    expect(thread.last()).toShow("for @Ben");
    expect(slack.pings.filter(({ who }) => who !== ada.id)).toEqual([]);
    expect(await ben.command("/recipe runs")).not.toShow("trial");
  });

  it.each([
    ["a guest", [guest.id], 0, "cannot be shared"],
    ["members only", [], 1, "on its way"],
  ])("shares what it read in another channel with %s as they may see it", async (_, more, replies, answer) => {
    const { ada, slack, model } = await openWithRecipes([]);
    const channel = slack.addChannel({ name: "project", members: [ada.id, bot.id, ...more] });
    const recipe = recipeOf([agent("a", "Sum up #general", { tools: ["slack.read"] })]);
    const thread = await ada.draft("news", drafted(recipe), channel);
    model.respondToSteps(calling([{ name: "slack_channel", input: { channel: "#general" } }]));
    await ada.click(thread.card(), "Test run");
    await ada.quickly.click(ada.dmWith("Test run"), "Share in thread");
    await slack.eventually(() => expect(ada.sees(ada.appDm)).toShow(answer));
    await slack.eventually(() => expect(thread.replies()).toHaveLength(replies));
  });

  it("asks for an input with no default", async () => {
    const recipe = recipeOf([notify("About {{inputs.topic}}")], {
      inputs: [{ name: "topic", description: "What about" }],
    });
    const { ada } = await openWithRecipes([]);
    await ada.open((await ada.draft("news", drafted(recipe))).card(), "Test run");
    await ada.submit({ topic: "*owls* <!here>" });
    expect(ada.lastDm()).toShow("About *owls* <!here>");
  });
});

describe("a saved card", () => {
  it("says whether it is on, and which version, through Turn on, a new version and Turn off", async () => {
    takeClock();
    const { ada, ben, at, posts } = await openWithRecipes([]);
    const thread = await ada.saved(reminder);
    expect(thread.card()).toShow("Off");
    expect(thread.card()).not.toShow(/Next|GitHub Actions/);
    await ben.open(thread.card(), "Turn on");
    await ben.submit();
    expect(thread.card()).toShow(/On: version 1 runs, and @Ben owns it[\s\S]*Next/);

    await thread.refine("say feed", edited(set("steps.send.message", "Feed the cat")));
    await thread.save();
    expect(thread.last()).toShow("Version 1 is still what runs");
    expect(thread.card()).toShow("version 1 runs, not the newest (2)");
    for (const line of ["show trial", "history trial", "runs trial"])
      expect(await ada.command(`/recipe ${line}`)).toShow("version 1 runs");
    expect(await ada.command("/recipe search trial")).toShow("On, at version 1");
    await at("2027-03-08T09:00:00Z");
    expect(posts().at(-1)).toShow("Water the plants");

    expect(await ada.open(thread.last(), "Turn on")).toShow(/Water the plants[\s\S]*Feed the cat[\s\S]*@Ben owns it/);
    await ada.submit();
    await at("2027-03-09T09:00:00Z");
    expect(posts().at(-1)).toShow("Feed the cat");
    await ada.openHome();
    expect(ada.home()).toShow(/On now[\s\S]*Version 2 · @Ada[\s\S]*Done/);

    await ben.click(thread.card(), "Turn off");
    expect(thread.card()).toShow("Off");
  });

  it("is turned off by archiving", async () => {
    const { ada, ben, rows } = await openWithRecipes([reminder]);
    await ada.turnOn();
    await ben.click(await ben.command("/recipe history trial"), "Archive");
    expect(await rows("activations")).toEqual([]);
    expect(ada.lastDm()).toShow("archived trial, which turned it off");
  });

  it("says which callers still run the old version", async () => {
    takeClock();
    const inner = { ...recipeOf([notify("Old", { id: "send" })]), name: "inner", triggers: ["inner"] };
    const { ada, at, posts } = await openWithRecipes([recipeOf([call("sub", "inner")], daily()), inner]);
    await ada.turnOn();
    const thread = await ada.edit("inner");
    await thread.refine("new", edited(set("steps.send.message", "New")));
    await thread.save();
    expect(thread.last()).toShow("trial still runs the old version");
    await at("2027-03-08T09:00:00Z");
    expect(posts().at(-1)).toShow("Old");
    expect(await ada.open(thread.last(), "Turn on trial")).toShow("Changed in inner");
  });
});

describe("Turn on", () => {
  it("does nothing if the recipe changed while the form was open", async () => {
    const { ada, save, rows } = await openWithRecipes([reminder]);
    await ada.form("on");
    await save({ ...reminder, title: "Something else" });
    await ada.submit();
    expect(await rows("activations")).toEqual([]);
    await ada.closeModal();
    expect(ada.modal()).toShow("Something else");
    await ada.submit();
    expect(await rows("activations")).toMatchObject([{ version: 2 }]);
  });

  it("is a request when there are approvers, and the requester becomes the owner", async () => {
    const { ada, cleo, rows } = await openWithRecipes([reminder], { teamFile: { approvers: [CLEO.id] } });
    await ada.turnOn();
    expect(await rows("activations")).toEqual([]);
    expect(cleo.lastDm()).toShow(/asks to turn on version 1[\s\S]*Posts to/);
    await cleo.click(cleo.lastDm(), "Accept");
    expect(await rows("activations")).toMatchObject([{ owner: ada.id }]);
  });

  it("stores the inputs, and joins the public channel that one names", async () => {
    takeClock();
    const recipe = recipeOf([notify("Hi", { to: "{{inputs.where}}" })], {
      ...daily(),
      inputs: [{ name: "where", description: "Where" }],
    });
    const { ada, at, posts } = await openWithRecipes([recipe]);
    await ada.turnOn("trial", { where: "#hiring" });
    expect(ada.modal()).toShow("invite Recipebot");
    await ada.turnOn("trial", { where: "#random" });
    await at("2027-03-08T09:00:00Z");
    expect(posts(channels.publicWithoutBot)).toHaveLength(1);
  });

  it.each([
    ["a tool that is not connected", [agent("a", "Do it", { tools: ["github.read"] })], {}, "connections.github"],
    ["no model key", [agent("a")], { ANTHROPIC_API_KEY: "" }, "ANTHROPIC_API_KEY"],
    ["a private channel without Recipebot", [notify("Hi", { to: "#hiring" })], {}, "invite Recipebot"],
    ["a guest as approver", [approval(["U0GUEST001"])], {}, "@Gus is not a full member"],
  ])("is refused, with the fix, for %s", async (_, steps, env, fix) => {
    const { ada, model } = await openWithRecipes([recipeOf(steps, daily())], { env });
    for (const verb of ["on", "run"]) {
      const form = await ada.form(verb);
      expect(form).toShow(fix);
      expect(form.submit).toBeUndefined();
    }
    expect(model.requests).toEqual([]);
  });

  it("takes words that name no entry as a search", async () => {
    const { ada } = await openWithRecipes([reminder]);
    expect(await ada.command("/recipe on call review")).toShow("“on call review”");
  });
});
