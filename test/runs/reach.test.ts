// Each model here has been talked round, and tries what its recipe never asked for.
import { describe, expect, it } from "vitest";
import { ada as ADA, ben as BEN, cleo as CLEO, channels, guest } from "../../dev/loopback/slack.ts";
import { calling, fileIssue, openConnected } from "../support/connected.ts";
import { agent, approval, call, each, notify, recipeOf } from "../support/running.ts";
import { drafted } from "../support/workspace.ts";

const using = (tools, prompt, more = []) => recipeOf([agent("a", prompt, { tools }), ...more]);
const read = (channel) => ({ name: "slack_channel", input: { channel } });
const comment = (repo) => ({ name: "github_comment", input: { repo, number: 1, body: "Hello" } });
const resultsOf = (model) => model.requests.at(-1).toolResults;

describe("a tool call", () => {
  it.each([
    ["an unnamed channel", "#random"],
    ["an unnamed private channel that Recipebot and the owner are in", channels.private.id],
    ["a channel that is only a recipient", "#partners"],
    ["someone's DM", `D${BEN.id.slice(1)}`],
  ])("cannot read %s", async (_, channel) => {
    const recipe = using(["slack.read"], "Read #general", [notify("Hi", { to: "#partners" })]);
    const { ada, slack, model } = await openConnected([recipe]);
    model.respondToSteps(calling([read(channel), read("#general")]));
    await ada.runNow();
    expect(resultsOf(model).map(({ isError }) => isError)).toEqual([true, false]);
    const asked = slack.calls
      .filter(({ method }) => method === "conversations.history")
      .map(({ args }) => args.channel);
    expect(new Set(asked)).toEqual(new Set([channels.general.id]));
    expect(ada.lastDm()).toShow("Refused, as out of its reach");
  });

  it("cannot read a channel that a result named, even as a later step's prompt", async () => {
    const recipe = recipeOf([agent("pick"), agent("a", "Read {{steps.pick}}", { tools: ["slack.read"] })]);
    const { ada, model } = await openConnected([recipe]);
    model.respondToSteps((request) =>
      request.tools.length ? calling([read("#leads")])(request) : { result: "#leads" },
    );
    await ada.runNow();
    expect(resultsOf(model)).toMatchObject([{ isError: true }]);
  });

  it("cannot read a named private channel that the owner is not in", async () => {
    const { ada, slack, model } = await openConnected([using(["slack.read"], "Read #leads")]);
    slack.changeChannel(channels.private, { members: [BEN.id] });
    model.respondToSteps(calling([read("#leads")]));
    expect(await ada.form("run")).toShow("Cannot read  #leads");
    await ada.submit();
    expect(resultsOf(model)).toMatchObject([{ isError: true }]);
  });

  it("reaches only named repositories, and only the step's own tools and calls", async () => {
    const { ada, github, model, filed } = await openConnected([
      using(["github.read", "tracker.read"], "Look at acme/api and/or nothing"),
    ]);
    for (const name of ["acme/api", "acme/secret"]) github.repo(name).issue();
    const pulls = (repo) => ({ name: "github_pulls", input: { repo } });
    const others = [
      pulls("acme/secret"),
      comment("acme/api"),
      fileIssue("x"),
      { name: "tracker_read__delete_entities", input: {} },
    ];
    model.respondToSteps(calling([pulls("ACME/api"), ...others]));
    await ada.runNow();
    expect(resultsOf(model).map(({ isError }) => isError)).toEqual([false, true, true, true, true]);
    expect(JSON.stringify(github.calls)).not.toMatch(/secret|POST/);
    expect(filed()).toEqual([]);
  });

  it.each([
    ["is refused", [], 0],
    ["goes through after an approval", [approval([BEN.id])], 1],
  ])("that writes to a public repository after a private read %s", async (_, between, comments) => {
    const steps = [
      agent("a", "Read acme/secret", { tools: ["github.read"] }),
      ...between,
      agent("b", "Tell acme/open {{steps.a}}", { tools: ["github.write"] }),
    ];
    const { ada, ben, github, model } = await openConnected([recipeOf(steps)]);
    github.repo("acme/secret");
    const issue = github.repo("acme/open", { visibility: "public" }).issue();
    const pulls = { name: "github_pulls", input: { repo: "acme/secret" } };
    model.respondToSteps((request) =>
      calling([request.tools.includes("github_comment") ? comment("acme/open") : pulls])(request),
    );
    await ada.runNow();
    if (between.length > 0) await ben.click(ben.lastDm(), "Approve");
    expect(issue.comments).toHaveLength(comments);
  });

  it("that writes is held back in a test run", async () => {
    const { ada, model, filed } = await openConnected([]);
    const thread = await ada.draft("file it", drafted(using(["tracker.write"], "File it")));
    model.respondToSteps(calling([fileIssue("A bug")]));
    await ada.click(thread.card(), "Test run");
    expect(filed()).toEqual([]);
    expect(ada.lastDm()).toShow(/held back[\s\S]*A bug/);
  });
});

describe("a recipient that a model chose", () => {
  const picking = (prompt = "Pick", tools = []) =>
    recipeOf([agent("a", prompt, { tools }), each("all", { step: "a" }, [notify("Psst", { to: "{{item}}" })])]);
  const sent = (slack) =>
    slack.calls
      .filter(({ method, args }) => method === "chat.postMessage" && args.text === "Psst")
      .map(({ args }) => args.channel);

  it.each([
    ["a guest", guest.id],
    ["a channel", "#general"],
    ["a thread in an unnamed channel", `https://acme.slack.test/archives/${channels.shared.id}/p1700000000000100`],
  ])("cannot be %s", async (_, item) => {
    const { ada, slack, model } = await openConnected([picking()]);
    model.respondToSteps(() => ({ items: [item] }));
    await ada.runNow();
    expect(sent(slack)).toEqual([]);
    expect(ada.lastDm()).toShow("Failed");
  });

  const tell = recipeOf([notify("Psst", { to: "{{inputs.who}}" })], {
    name: "tell",
    triggers: ["tell"],
    inputs: [{ name: "who", description: "Who" }],
  });
  const passingOn = recipeOf([
    agent("a"),
    each("all", { step: "a" }, [call("sub", "tell", { inputs: { who: "{{item}}" } })]),
  ]);

  it.each([
    ["in its own lanes", picking()],
    ["through a sub-recipe", passingOn],
  ])("cannot be one of more than 50 %s, and then none is written to", async (_, recipe) => {
    const { ada, slack, model } = await openConnected([recipe, tell]);
    model.respondToSteps(() => ({
      items: Array.from({ length: 51 }, (_, at) => slack.addPerson({ name: `P${at}` }).id),
    }));
    await ada.runNow();
    expect(sent(slack)).toEqual([]);
    expect(ada.lastDm()).toShow("51 recipients");
  });

  it("must be able to read the private channel that the run has read, also in the next run", async () => {
    const recipe = picking("Read #leads, and leave out {{previous.a}}", ["slack.read"]);
    const { ada, slack, model } = await openConnected([recipe]);
    slack.changeChannel(channels.private, { members: [ADA.id, BEN.id] });
    const reading =
      (item) =>
      ({ turn }) =>
        turn === 0 ? { toolCalls: [read("#leads")] } : { items: [item] };
    for (const script of [reading(CLEO.id), reading(BEN.id), () => ({ items: [CLEO.id] })]) {
      model.respondToSteps(script);
      await ada.runNow();
    }
    expect(sent(slack)).toEqual([`D${BEN.id.slice(1)}`]);
  });
});

it("lets no result ping everyone, or disguise a link", async () => {
  const { ada, slack, model, posts } = await openConnected([recipeOf([agent("a"), notify("{{steps.a}}")])]);
  model.respondToSteps(() => ({
    result:
      "<!channel> @here <!subteam^S012ABCDEF> [the handbook](https://evil.example/a) <https://evil.example/b|docs>",
  }));
  await ada.runNow();
  expect(slack.pings).toEqual([]);
  expect(posts()[0]).toShow("the handbook (https://evil.example/a) docs (https://evil.example/b)");
});

it("serves a connection only to its users, in a test run too", async () => {
  const recipe = using(["tracker.read"], "Read it");
  const { ada, ben, model } = await openConnected([recipe], { users: [BEN.id] });
  expect(await ada.form("run")).toShow("serves only some people");
  const thread = await ada.draft("read it", drafted(recipe));
  await ada.click(thread.card(), "Test run");
  expect(ada.whisper()).toShow("serves only some people");

  model.respondToSteps(calling([{ name: "tracker_read__read_graph", input: {} }]));
  await ben.click(thread.card(), "Test run");
  expect(ben.dmWith("Test run")).toShow("Done");
  expect(ben.dmWith("Test run")).not.toShow("Share in thread");
});

it("names the limited connection that keeps a reply out of an event's thread", async () => {
  const start = { kind: "event", on: "slack.message", channel: "#general" };
  // Without a condition, Turn on would refuse it.
  const reply = notify("{{steps.a}}", { to: "{{event.thread}}", when: "It found something" });
  const recipe = { ...using(["tracker.read"], "Read it", [reply]), start };
  const { ada, ben, model, posts } = await openConnected([recipe], { users: [ADA.id] });
  const read = calling([{ name: "tracker_read__read_graph", input: {} }]);
  model.respondToSteps((request) =>
    request.user.includes("It found something") ? { result: "It did", yes: true } : read(request),
  );
  await ada.turnOn();
  const message = await ben.say(channels.general, "What is open?");
  expect(posts(channels.general, message)).toEqual([]);
  expect(ada.lastDm()).toShow(/tracker.*serves only some people/);
});
