import { describe, expect, it } from "vitest";
import { ben, channels } from "../../dev/loopback/slack.ts";
import { inPlainWords, withMentions } from "../../src/slack/blocks/plain-words.ts";
import { drafted, edited, openWorkspace, set } from "../support/workspace.ts";

const RAW_ID = /\b[UC]0[A-Z0-9]{8}\b/;
const weekly = { kind: "schedule", cron: "0 9 * * 1", timezone: "UTC" };
const send = { id: "send", kind: "notify", title: "Greet", to: "{{event.user}}", message: "Hi <@{{event.user}}>!" };
const welcome = {
  name: "welcome",
  title: "Welcome",
  description: "Greets people.",
  triggers: ["greet people"],
  start: { kind: "event", on: "slack.member_joined", channel: channels.general.id },
  steps: [send],
};
const asked = "greet people in #general, or tell @Ben in #leads";

describe("a card", () => {
  it("says in words who gets what, who hears of a failure, and that it is free", async () => {
    const { ada } = await openWorkspace();
    const thread = await ada.draft(asked, drafted({ ...welcome, repos: ["acme/api"] }));
    expect(thread.card()).toShow(/joins #general.*acme\/api.*Free to run.*tells whoever turns it on/s);
    expect(thread.card()).toShow("to the person who joined: “Hi [the person who joined]!”");
    expect(thread.card()).not.toShow(/\{\{|a month|a run/);
  });

  it("flags a taken name, but not the thread's own", async () => {
    const { ada, ben: other } = await openWorkspace();
    const first = await ada.draft(asked, drafted(welcome));
    await first.save();
    await first.refine("retitle", edited(set("title", "Hello")));
    for (const shown of [first.card(), first.last()]) expect(shown).not.toShow("is taken");
    const second = await other.draft(asked, drafted({ ...welcome, name: "mine" }));
    for (const name of ["welcome", "video-explainer"]) {
      await second.reply("rename", edited(set("name", name)));
      for (const shown of [second.card(), second.last()]) expect(shown).toShow(`The name ${name} is taken`);
    }
    await other.open(second.card(), "Edit by hand");
    await other.submit({ Name: "welcome" });
    expect(second.last()).toShow(/Edited by hand.*The name welcome is taken/s);
  });

  it("says which channels a step that reads Slack is told of", async () => {
    const { ada } = await openWorkspace();
    const prompt = `Sum up <#${channels.general.id}> and #Random, but not <@${ben.id}> on bug #12.`;
    const step = { kind: "agent", prompt };
    const steps = [
      { ...step, id: "read", title: "Read", tools: ["slack.read"] },
      { ...step, id: "write", title: "Write" },
    ];
    const thread = await ada.draft(asked, drafted({ ...welcome, steps }));
    expect(thread.card()).toShow("1. Read — reads Slack (#general, #random)\n2. Write\n");
  });

  it("does not warn of what it has just asked", async () => {
    const { ada } = await openWorkspace();
    const inputs = [{ name: "who", description: "Who" }];
    const recipe = { ...welcome, inputs, steps: [{ ...send, to: "{{inputs.who}}" }] };
    expect((await ada.draft(asked, drafted(recipe, { questions: ["Who?"] }))).card()).not.toShow("no default");
    expect((await ada.draft(asked, drafted(recipe))).card()).toShow("no default");
  });

  it("shows what a test run cost, then a real one, until the recipe changes", async () => {
    const { ada, model } = await openWorkspace();
    const steps = [{ id: "write", kind: "agent", title: "Write", prompt: "Write a haiku." }];
    const thread = await ada.draft("haiku", drafted({ ...welcome, start: weekly, steps }));
    expect(thread.card()).toShow("at most $25 a month");
    model.respondToSteps(() => ({ result: "Snow falls." }));
    await ada.click(thread.card(), "Test run");
    await expect.poll(thread.card).toShow(/A test run cost \$0\.\d+, which makes about \$0\.\d+ in a month of 5 runs/);
    expect(thread.card()).not.toShow("at most");
    await thread.save();
    await ada.open(thread.card(), "Run now");
    await ada.submit();
    await expect.poll(thread.card).toShow("A run cost $0.");
    await thread.refine("longer", edited(set("steps.write.prompt", "Write a novel.")));
    expect(thread.card()).toShow("at most $25 a month");
  });
});

it("names people and channels in diffs and playbooks, and keeps ids in the JSON", async () => {
  const { ada } = await openWorkspace();
  const thread = await ada.draft(asked, drafted(welcome));
  await thread.save();
  const message = `See <#${channels.private.id}>`;
  await thread.refine("to Ben", edited(set("steps.send.to", ben.id), set("steps.send.message", message)));
  expect(thread.last()).toShow("“[the person who joined]” → “@Ben”");
  expect(thread.last().text).not.toMatch(RAW_ID);
  await thread.save();
  const playbook = await ada.command("/recipe show welcome");
  expect(playbook).toShow(/joins #general.*message to @Ben.*See #\(private channel\)/s);
  expect(await ada.command("/recipe history welcome")).toShow("→ “@Ben”");
  expect(await ada.open(thread.card(), "View as playbook")).not.toShow(RAW_ID);
  await ada.closeModal();
  expect(await ada.open(thread.card(), "View as JSON")).toShow(`"to": "${ben.id}"`);
});

it.each(["“CHANGELOG” and CODEOWNERS", "https://acme.slack.com/archives/C012ABCDEF/p1", "<@U012ABCDEF>"])(
  "leaves %s as it is",
  (text) => {
    expect([withMentions(text), inPlainWords(text)]).toEqual([text, text]);
  },
);
