import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { bot, channels, guest, textOf } from "../../dev/loopback/slack.ts";
import { calling } from "../support/connected.ts";
import { call, notify, openWithRecipes, recipeOf } from "../support/running.ts";
import { drafted, gate, scratch } from "../support/workspace.ts";

const BODY =
  "# Review\n\nWrite a timeline.  Keep {{braces}} and `code`. Compare with #leads. See references/form.md.\n";

async function open(recipes = [], options = {}) {
  const dir = scratch();
  const files = {
    "incident-review/SKILL.md": `---\nname: incident-review\ndescription: Reviews an incident\n---\n${BODY}`,
    "incident-review/references/form.md": "The form has three parts.",
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  const workspace = await openWithRecipes(recipes, { ...options, env: { RECIPEBOT_RECIPES_DIR: dir, ...options.env } });
  workspace.model.respondToSteps(() => ({ result: "The timeline." }));
  return workspace;
}

describe("a playbook in a thread", () => {
  it("starts at once, once, with the playbook verbatim and the thread as material, and answers there", async () => {
    const { ada, ben, slack, model, settled, posts, runs } = await open();
    model.respondToSteps(
      calling([{ name: "read_reference", input: { path: "references/form.md" } }], ([text]) => text),
    );
    const root = await ben.say(channels.general, "The database is down");
    await ada.say(channels.general, "@Recipebot run incident-review on this thread", { thread: root });
    await slack.redeliver();
    await settled();
    const [first] = model.requests;
    expect(first.system.startsWith(BODY)).toBe(true);
    expect(first.user).toMatch(/from="thread">[\s\S]*The database is down/);
    expect(posts(channels.general, root)).toHaveLength(1);
    expect(posts(channels.general, root)[0]).toShow("The form has three parts.");
    expect(ada.sees(channels.general, root).filter(({ visibleTo }) => visibleTo)).toHaveLength(1);
    expect(await runs()).toMatchObject([{ name: "incident-review", state: "done" }]);
    expect([ada.dms(), posts()]).toEqual([[], []]);
  });

  it("goes on with its starter's answer to a question, and with nobody else's words", async () => {
    const { ada, ben, model, posts } = await open();
    model.respondToSteps(({ user }) => ({
      result: user.includes("They say: Tuesday") ? "Done for Tuesday." : "Which day?",
    }));
    const root = await ada.say(channels.general, "@Recipebot use Incident Review");
    await ben.say(channels.general, "Monday, I think", { thread: root });
    await ada.say(channels.general, "Tuesday", { thread: root });
    await ada.say(channels.general, "Ben, have a look", { thread: root });
    expect(posts(channels.general, root).map(({ text }) => text)).toEqual(["Which day?", "Done for Tuesday."]);
    expect(model.requests[1].user).toContain("Which day?");
    await ada.say(channels.general, "@Recipebot shorter", { thread: root });
    expect(model.requests.map(({ kind }) => kind)).toEqual(["step", "step", "step"]);
  });

  it("shares one budget with its replies", async () => {
    const { ada, model, runs } = await open([], { teamFile: { runs: { defaultUsd: 0.06 } } });
    model.respondToSteps(() => ({ result: `${"More words. ".repeat(600)}And then?` }));
    const root = await ada.say(channels.general, "@Recipebot run incident-review");
    for (const text of ["One", "Two", "Three"]) await ada.say(channels.general, text, { thread: root });
    expect((await runs()).reduce((sum, { costUsd }) => sum + costUsd, 0)).toBeLessThanOrEqual(0.06);
    expect(ada.lastDm()).toShow("may cost $0.06 a run");
  });

  it("offers both a run and a draft when there are further words, and spends nothing until then", async () => {
    const { ada, model, posts } = await open();
    const root = await ada.say(channels.general, "@Recipebot run incident-review every Friday");
    const offer = ada.whisper();
    expect([model.requests, ada.sees(channels.general).length]).toEqual([[], 2]);
    await ada.click(offer, "Run incident-review");
    await ada.click(offer, "Run incident-review");
    expect(posts(channels.general, root)).toHaveLength(1);
    expect(model.requests[0].user).toContain("They say: every Friday");
    model.replies(drafted());
    await ada.click(offer, "Draft a recipe");
    expect(ada.thread().card()).toShow("Unsaved draft");
  });

  it.each([
    ["it has read a private channel", channels.general, [{ name: "slack_channel", input: { channel: "#leads" } }]],
    ["the channel is shared with another organisation", channels.shared, undefined],
  ])("answers by DM when %s", async (_, channel, calls) => {
    const { ada, model, posts } = await open();
    if (calls) model.respondToSteps(calling(calls));
    const root = await ada.say(channel, "@Recipebot run incident-review");
    expect(posts(channel, root)).toEqual([]);
    expect(ada.lastDm()).toShow("could not be shown to everyone");
  });

  describe("that a guest can see", () => {
    const ELSEWHERE = { name: "slack_channel", input: { channel: "#random" } };
    async function ask(call, details, whoElse = () => guest) {
      const { ada, slack, model, posts } = await open();
      const others = Array.from({ length: 20 }, (_, at) => slack.addPerson({ name: `P${at}` }).id);
      const members = [ada.id, bot.id, ...others, whoElse(slack).id];
      const channel = slack.addChannel({ name: "project", members, ...details });
      model.respondToSteps(calling([call], () => "Found it"));
      const root = await ada.say(channel, "@Recipebot run incident-review with #random");
      await ada.click(await slack.until(() => ada.whisper(channel)), "Run incident-review");
      expect(model.requests.at(-1).toolResults.map(({ isError }) => Boolean(isError))).toEqual([false]);
      const answers = (messages) => messages.filter(({ text }) => text === "Found it").length;
      return { inThread: answers(posts(channel, root)), inDm: answers(ada.dms()) };
    }

    it.each([
      ["another public channel", ELSEWHERE, {}],
      ["a public channel, asked in a private one", ELSEWHERE, { kind: "private" }],
      ["the workspace's list of people", { name: "slack_person", input: { person: "Ben" } }, {}],
    ])("answers by DM once it has read %s", async (_, call, details) => {
      expect(await ask(call, details)).toEqual({ inThread: 0, inDm: 1 });
    });

    it.each([
      ["that same channel", { name: "slack_channel", input: { channel: "#project" } }],
      ["its own files", { name: "read_reference", input: { path: "references/form.md" } }],
    ])("answers there if it has read only %s", async (_, call) => {
      expect(await ask(call)).toEqual({ inThread: 1, inDm: 0 });
    });

    it("answers there once that guest's account is deactivated", async () => {
      const gone = (slack) => slack.addPerson({ name: "Gil", is_restricted: true, deleted: true });
      expect(await ask(ELSEWHERE, {}, gone)).toEqual({ inThread: 1, inDm: 0 });
    });
  });

  it("does not promise the thread when the answer may go by DM", async () => {
    const { ada, slack } = await open();
    await ada.say(channels.shared, "@Recipebot run incident-review");
    expect(await slack.until(() => ada.whisper(channels.shared))).toShow("or in your DM");
  });

  it.each([
    "hey @Recipebot run incident-review",
    "@Recipebot can you please run incident-review on this thread?",
    "@Recipebot run the playbook incident-review, thanks :pray:",
  ])("starts at once on “%s”", async (text) => {
    const { ada, model, posts } = await open();
    const root = await ada.say(channels.general, text);
    expect(model.requests.map(({ kind }) => kind)).toEqual(["step"]);
    expect(posts(channels.general, root)).toHaveLength(1);
  });

  it("is in the help", async () => {
    const { ada } = await open();
    expect(await ada.command("/recipe help")).toShow(/@Recipebot run NAME.* in a thread/);
  });

  it("is not for guests", async () => {
    const { slack, model, settled } = await open();
    await slack.as(guest).say(channels.general, "@Recipebot run incident-review");
    await settled();
    expect(model.requests).toEqual([]);
  });
});

it("answers a command in the DM, where the next message answers its question", async () => {
  const { ada, model } = await open();
  model.respondToSteps(({ user }) => ({ result: user.includes("They say: Paris") ? "Noted." : "Which site?" }));
  await ada.command(`/recipe run incident-review ${"the outage ".repeat(50)}of Tuesday`);
  expect(model.requests[0].user).toContain("of Tuesday");
  await ada.dm("Paris");
  expect(ada.dms().map(({ text }) => text)).toEqual(["Which site?", "Noted."]);
});

describe("a question in the DM no longer takes the next message", () => {
  it.each([
    ["once it is answered in its thread", { result: "Noted." }, true],
    ["once the playbook has failed on the answer", { result: "", problem: "No luck" }, false],
  ])("%s", async (_, answer, inThread) => {
    const { ada, model, runs } = await open();
    model.respondToSteps(({ user }) => (user.includes("They say: Paris") ? answer : { result: "Which site?" }));
    await ada.command("/recipe run incident-review");
    await ada.say(ada.appDm, "Paris", { thread: inThread ? ada.lastDm() : undefined });
    await ada.dm("help");
    expect(await runs()).toHaveLength(2);
  });

  it("if it is only a heading, or a quotation", async () => {
    const { ada, model, runs } = await open();
    model.respondToSteps(() => ({ result: "## What failed?\n\n> Is it down?\n\n**Why?**\n\nThe disk was full." }));
    await ada.command("/recipe run incident-review");
    await ada.dm("help");
    expect(await runs()).toHaveLength(1);
  });
});

describe("a playbook that is asked for in the DM", () => {
  it("leaves a message that is still true once the answer has come", async () => {
    const { ada, slack } = await open();
    await ada.dm("run incident-review");
    expect(ada.dmWith("The timeline.")).toBeDefined();
    expect(await slack.until(() => ada.dmWith("Started"))).toShow("It answers here");
    for (const message of ada.dms()) expect(message).not.toShow(/⏳|\[Cancel\]|your DM/);
  });

  it("can be cancelled from that message", async () => {
    const { ada, slack, model, runs } = await open();
    const answer = gate();
    model.respondToSteps(() => answer.opened.then(() => ({ result: "Late" })));
    await ada.quickly.dm("run incident-review");
    await ada.quickly.click(await slack.until(() => ada.dmWith("Started")), "Runs");
    await ada.click(await slack.until(() => textOf(ada.modal())?.includes("[Cancel]") && ada.modal()), "Cancel");
    answer.open();
    await slack.until(() => ada.sees(ada.appDm).some((message) => textOf(message).includes("is cancelled")));
    expect(await runs()).toMatchObject([{ state: "cancelled" }]);
  });

  it("reads the thread that it is asked in", async () => {
    const { ada, model } = await open([recipeOf([notify("The disk is full", { to: "{{run.user}}" })])]);
    await ada.runNow();
    await ada.say(ada.appDm, "run incident-review on this", { thread: ada.dmWith("The disk is full") });
    expect(model.requests[0].user).toMatch(/from="thread">[\s\S]*The disk is full/);
  });

  it("remembers what an earlier reply had attached", async () => {
    const { ada, model } = await open();
    model.respondToSteps(() => ({ result: "What else?" }));
    await ada.dm("run incident-review");
    await ada.dm("The log", { file: { name: "db.log", content: "03:12 out of space" } });
    await ada.dm("Nothing else");
    expect(model.requests[2].user).toMatch(/from="attached">[\s\S]*out of space[\s\S]*They say: Nothing else/);
  });

  it("takes replies that come close together one after the other, so that none is forgotten", async () => {
    const { ada, slack, model, runs } = await open();
    const first = gate();
    model.respondToSteps(async ({ user }) => {
      if (user.includes("They say: Paris")) await first.opened;
      return { result: "Which sites?" };
    });
    await ada.dm("run incident-review");
    await ada.quickly.dm("Paris");
    await slack.until(() => model.requests.length === 2);
    await ada.quickly.dm("and London");
    await slack.until(async () => (await runs())[2].startedAt);
    first.open();
    await slack.until(async () => (await runs()).every(({ state }) => state === "done"));
    await ada.dm("That is all");
    expect(model.requests[3].user).toMatch(/said: Paris[\s\S]*said: and London[\s\S]*say: That is all/);
  });
});

it("works on the message itself when its channel is archived", async () => {
  const { ada, ben, slack, model } = await open();
  const channel = slack.addChannel({ name: "old" });
  const message = await ben.say(channel, "The database is down");
  slack.changeChannel(channel, { archived: true });
  await ada.shortcut(message, "Run a recipe on this");
  await slack.until(() => ada.modal());
  await ada.submit({ Playbook: "incident-review" });
  expect(model.requests[0].user).toContain("The database is down");
  expect(ada.lastDm()).toShow("The timeline.");
});

it("tells the model when the conversation can no longer be read", async () => {
  const { ada, ben, slack, model } = await open();
  await ada.shortcut(await ben.say(channels.private, "The database is down"), "Run a recipe on this");
  await slack.until(() => ada.modal());
  slack.removeBot(channels.private);
  await ada.submit({ Playbook: "incident-review" });
  expect(model.requests[0].user).toContain("a conversation that you cannot read");
  expect(ada.lastDm()).toShow("The timeline.");
});

it("can be retried after someone else has used it", async () => {
  const { ada, ben, model } = await open();
  model.respondToSteps(() => ({ result: "", problem: "No luck" }));
  await ada.command("/recipe run incident-review");
  model.respondToSteps(() => ({ result: "The timeline." }));
  await ben.command("/recipe run incident-review");
  await ada.click(ada.lastDm(), "Retry");
  expect(ada.lastDm()).toShow("The timeline.");
});

it("runs from its page, and from a message's menu", async () => {
  const { ada, ben, slack, model, posts } = await open();
  await ada.open(await ada.command("/recipe show incident-review"), "Run now");
  await ada.submit();
  expect(ada.lastDm()).toShow("The timeline.");

  for (const channel of [channels.publicWithoutBot, channels.privateWithoutBot]) {
    while (ada.modal()) await ada.closeModal();
    const message = await ben.say(channel, `Down in ${channel.name}`);
    await ada.shortcut(message, "Run a recipe on this");
    await slack.until(() => ada.modal());
    await ada.submit({ Playbook: "incident-review" });
    expect(model.requests.at(-1).user).toContain(`Down in ${channel.name}`);
    expect(posts(channel, message)).toHaveLength(channel.kind === "public" ? 1 : 0);
  }
  expect(ada.dms()).toHaveLength(2);
});

it("says that there is no key, and starts nothing", async () => {
  const { ada, runs } = await open([], { env: { ANTHROPIC_API_KEY: "" } });
  expect(await ada.command("/recipe run incident-review")).toShow("ANTHROPIC_API_KEY");
  expect(await runs()).toEqual([]);
});

it("is followed as a step of a recipe, with that step's inputs", async () => {
  const { ada, model, posts } = await open([
    recipeOf([call("sub", "incident-review", { inputs: { day: "Tuesday" } }), notify("{{steps.sub}}")]),
  ]);
  await ada.runNow();
  expect(model.requests[0]).toMatchObject({ tools: ["read_reference"], user: expect.stringContaining("day: Tuesday") });
  expect(posts()[0]).toShow("The timeline.");
});

it("is offered when the drafter turns down a request that names it", async () => {
  const { ada, model } = await open();
  const thread = await ada.draft("do an incident review of last night", {
    source: "refused",
    explanation: "That is a single task.",
  });
  await ada.open(thread.card(), "Run incident-review");
  await ada.submit();
  expect(model.requests.at(-1).system).toContain("Write a timeline.");
  expect(await ada.command("/recipe runs")).toShow("incident-review");
  expect(await ada.command("/recipe runs incident-review")).toShow("Done");
});
