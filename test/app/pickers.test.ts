import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { channels } from "../../dev/loopback/slack.ts";
import { DEFAULT_TEAM } from "../../src/recipe/team.ts";
import { readForm } from "../../src/slack/blocks/answers.ts";
import { valuesOf } from "../../src/slack/blocks/fields.ts";
import { handFields } from "../../src/slack/drafts/forms/hand-fields.ts";
import { asRecipeValues } from "../../src/slack/drafts/forms/recipe-fields.ts";
import { planOf, timingOf, usualPlan } from "../../src/slack/drafts/forms/schedule-plan.ts";
import { ciDigest } from "../support/recipes.ts";
import { drafted, openWorkspace } from "../support/workspace.ts";

const notify = (to, more = {}) => ({ id: "send", kind: "notify", title: "Send", to, message: "Hello", ...more });
const recipeOf = (steps, more = {}) => ({
  name: "hello",
  title: "Hello",
  description: "Says hello.",
  triggers: ["hello"],
  start: { kind: "manual" },
  steps,
  ...more,
});
const schedule = (cron, more = {}) => ({ kind: "schedule", cron, timezone: "Europe/Berlin", ...more });

/** A draft with Edit by hand open. `stored` reads the newest revision as an agent would get it. */
async function editing(recipe) {
  const workspace = await openWorkspace();
  const { ada } = workspace;
  const thread = await ada.draft("hello", drafted(recipe));
  await ada.open(thread.card(), "Edit by hand");
  async function stored() {
    const view = await ada.open(thread.card(), "View as JSON");
    await ada.closeModal();
    const code = view.blocks
      .flatMap(({ elements = [] }) => elements)
      .find(({ type }) => type === "rich_text_preformatted");
    return JSON.parse(code.elements[0].text);
  }
  return { ...workspace, thread, stored, choose: ada.choose };
}

describe("a schedule", () => {
  it.each([
    ["Daily or weekly", { Days: ["Sunday", "Tuesday"], Time: "07:05" }, { cron: "5 7 * * 0,2" }],
    [
      "Every few weeks",
      { "Starting on": "2027-01-04", Days: ["Monday"] },
      { cron: "0 9 * * 1", every: { count: 2, unit: "week", from: "2027-01-04" } },
    ],
    ["Monthly", { "Day of the month": "Last day" }, { cron: "0 9 L * *" }],
    ["Monthly", { "Day of the month": "Working day 3" }, { cron: "0 9 * * *", workingDay: 3 }],
    [
      "Several times a day",
      { "Then every how many minutes": "45" },
      { cron: "0 9 * * 1-5", interval: { minutes: 45, until: "17:00" } },
    ],
    ["Every minute, to try it out", {}, { cron: "* * * * *" }],
    ["Custom", { "Custom schedule": "0 8 * * 2#2" }, { cron: "0 8 * * 2#2" }],
  ])("is picked as %s with %j", async (when, boxes, timing) => {
    const { ada, choose, stored } = await editing(recipeOf([notify("#general")]));
    expect(ada.modal()).not.toShow(/cron|Time zone/);
    await choose("When", when);
    expect(await ada.submit(boxes)).toEqual({});
    expect((await stored()).start).toEqual({ kind: "schedule", timezone: "Europe/Berlin", ...timing });
  });

  it("keeps what was typed while its boxes change, and shows cron only for Custom", async () => {
    const { ada, choose, thread } = await editing(ciDigest);
    await ada.type(ada.modal(), "Title", "Typed before");
    expect(ada.modal()).not.toShow("cron");
    await choose("When", "Custom");
    expect(ada.modal()).toShow(/Custom schedule\n0 9 \* \* 1\n/);
    await choose("On a public holiday", "Skip it");
    expect(await ada.submit({ "Whose holidays": "zz" })).toEqual({
      "Whose holidays": expect.stringContaining("No public holidays are known"),
    });
    await ada.submit({ "Whose holidays": "de" });
    expect(thread.card()).toShow(/Typed before.*Germany/s);
  });

  it("takes a country by its name", async () => {
    const { ada, thread, stored } = await editing({ ...ciDigest, start: schedule("0 9 * * 1") });
    await ada.choose("On a public holiday", "Skip it");
    expect(await ada.submit({ "Whose holidays": "The Shire, mostly" })).toEqual({
      "Whose holidays": expect.stringContaining("No public holidays are known"),
    });
    const countries = { Netherlands: "NL", uk: "GB", "United States of America": "US", "de-by": "DE-BY" };
    for (const [typed, code] of Object.entries(countries)) {
      expect(await ada.submit({ "Whose holidays": typed })).toEqual({});
      expect((await stored()).start.holidays.country).toBe(code);
      await ada.open(thread.card(), "Edit by hand");
    }
  });

  it.each([
    schedule("0 9 * * MON-FRI", { holidays: { country: "US", rule: "next", weekends: true } }),
    schedule("0 9 * * *", { every: { count: 3, unit: "day", from: "2027-01-04" } }),
    schedule("0 9 * * 1-4", { workingDay: -2 }),
    schedule("0 9 * * *", { workingDay: -9 }),
    schedule("0 9 31 * *"),
    schedule("*/15 9-17 * 1 *"),
    schedule("0 9 * * 1", {
      interval: { minutes: 45, until: "17:00" },
      every: { count: 2, unit: "week", from: "2027-01-04" },
    }),
  ])("loses nothing of %j to a change of zone", (start) => {
    const { fields } = handFields({ ...ciDigest, start }, { team: DEFAULT_TEAM });
    const values = valuesOf(fields).set("start.timezone", "UTC");
    expect(asRecipeValues(values, start).get("start")).toEqual({ ...start, timezone: "UTC" });
  });

  it("is read back as it was picked", () => {
    const plans = fc.record({
      repeat: fc.constantFrom("weekly", "weeks", "monthly", "often", "minutely"),
      days: fc.subarray([0, 1, 2, 3, 4, 5, 6], { minLength: 1 }),
      time: fc.constantFrom("00:00", "09:05", "23:59"),
      date: fc.constantFrom("1", "28", "L", "W1", "W-1", "LW"),
    });
    fc.assert(
      fc.property(plans, (picked) => {
        const plan = { ...usualPlan("2027-01-04"), ...picked };
        const { cron: _, ...read } = planOf(timingOf(plan));
        expect(plan).toMatchObject(read);
        expect(read.repeat).toBe(picked.repeat);
      }),
    );
  });
});

describe("Edit by hand", () => {
  const welcome = recipeOf(
    [
      {
        id: "ask",
        kind: "approval",
        title: "Ask",
        approvers: ["{{run.user}}", "U0BEN00001"],
        question: "Send?\n\nHello",
      },
      notify("{{event.user}}"),
      notify("#somewhere", { id: "copy", title: "Copy", message: "Done" }),
    ],
    { start: { kind: "event", on: "slack.reaction", channel: "#general", emoji: "wave", from: ["members", "apps"] } },
  );

  it("keeps references and #names that nobody touched", async () => {
    const { ada, stored } = await editing(welcome);
    expect(ada.modal()).toShow("[The person who reacted]");
    await ada.submit({ Title: "Other" });
    expect(await stored()).toEqual({ ...welcome, title: "Other" });
  });

  it("picks an event's channel and emoji, approvers and recipients, and asks about the new message", async () => {
    const { ada, stored } = await editing(welcome);
    await ada.submit({
      "In channel": "#random",
      Emoji: "tada",
      "Ask: approvers": ["@Cleo"],
      "Send: to (or else)": "The thread where it happened",
      "Send: message": "Hi",
      "Copy: to": "@Ben",
      "Copy: only if": "it is urgent",
    });
    expect(await stored()).toMatchObject({
      start: { channel: channels.publicWithoutBot.id, emoji: "tada", from: ["members", "apps"] },
      steps: [
        { approvers: ["{{run.user}}", "U0CLEO0001"], question: "Send?\n\nHi" },
        { to: "{{event.thread}}" },
        { to: "U0BEN00001", when: "it is urgent" },
      ],
    });
  });

  it("explains a fault with no word that the form does not use", async () => {
    const { ada } = await editing(recipeOf([notify("{{event.user}}")], { start: welcome.start }));
    await ada.choose("When", "On demand");
    expect(await ada.submit({ Name: "挨拶" })).toEqual({
      Name: "This cannot be “挨拶”. Use only a to z, digits and hyphens, like ci-digest.",
      "Send: to": expect.stringMatching(/^“\[the person who set it off\]” has no value/),
    });
  });

  it("refuses a message to nobody", async () => {
    const { ada } = await editing(welcome);
    expect(await ada.submit({ "Copy: to (or else)": "" })).toEqual({ "Copy: to": "Choose one, here or just below." });
  });

  it("reaches items, tools, repositories, inputs and defaults", async () => {
    const look = { id: "look", kind: "agent", title: "Look", prompt: "{{item}} {{inputs.days}}", tools: ["crm.read"] };
    const { ada, stored } = await editing(
      recipeOf([{ id: "all", kind: "each", title: "All", over: { items: ["a"] }, steps: [look] }], {
        inputs: [{ name: "days", description: "How far back" }],
        missingTools: ["crm.read"],
      }),
    );
    await ada.submit({
      "All: items": "b\nc",
      "Look: tools": ["=github.read"],
      Repositories: "acme/api",
      "Default for days": "7",
      Inputs: "days\nmore",
    });
    const recipe = await stored();
    expect(recipe).toMatchObject({
      repos: ["acme/api"],
      inputs: [{ name: "days", description: "How far back", default: "7" }, { name: "more" }],
      steps: [{ over: { items: ["b", "c"] }, steps: [{ tools: ["github.read"] }] }],
    });
    expect(recipe.missingTools).toBeUndefined();
  });

  it("removes an input whose default was changed too", async () => {
    const inputs = [{ name: "days", description: "How far back", default: "7" }];
    const { ada, stored } = await editing(recipeOf([notify("#general")], { inputs }));
    expect(await ada.submit({ "Default for days": "8", Inputs: "" })).toEqual({});
    expect((await stored()).inputs).toBeUndefined();
  });

  it("takes a menu's own order for no change", () => {
    const choices = ["a", "b"].map((value) => ({ value, label: value }));
    const field = { path: "x", label: "X", kind: "choice", many: true, choices, value: ["b", "a"] };
    const answers = { x: { value: { selected_options: [{ value: "=a" }, { value: "=b" }] } } };
    expect(readForm([field], answers).values.get("x")).toEqual(["b", "a"]);
  });
});

it("offers pickers for the inputs that are people or channels", async () => {
  const { ada } = await openWorkspace();
  const inputs = ["who", "where"].map((name) => ({ name, description: name }));
  const ask = { id: "ask", kind: "approval", title: "Ask", approvers: ["{{inputs.who}}"], question: "Send?" };
  const thread = await ada.draft("hello", drafted(recipeOf([ask, notify("{{inputs.where}}")], { inputs })));
  const form = await ada.open(thread.card(), "Test run");
  expect(form.blocks.flatMap(({ element }) => element?.type ?? [])).toEqual([
    "multi_users_select",
    "multi_conversations_select",
  ]);
  await ada.submit({ who: ["@Ben", "@Cleo"], where: "#general" });
  await expect.poll(() => ada.lastDm()).toShow(/would ask @Ben and @Cleo.*would send this to #general/s);
});
