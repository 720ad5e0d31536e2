import { describe, expect, it, vi } from "vitest";
import { readManifest } from "../../dev/loopback/manifest.ts";
import { channels, guest } from "../../dev/loopback/slack.ts";
import { findActivation } from "../../src/store/activations.ts";
import { calling, openConnected } from "../support/connected.ts";
import { agent, notify, openWithRecipes, recipeOf, takeClock } from "../support/running.ts";
import { drafted } from "../support/workspace.ts";

const on = (event, more = {}) => ({ start: { kind: "event", on: event, ...more } });
const echo = (more = {}) =>
  recipeOf(
    [notify("Heard {{event.text}}", { to: "{{event.thread}}" })],
    on("slack.message", { channel: "#general", ...more }),
  );
const count = async (runs, state) => (await runs()).filter((run) => run.state === state).length;

describe("a Slack event", () => {
  it("starts one run however often it is delivered, and is text that pings nobody", async () => {
    const { ada, ben, slack, settled, posts } = await openWithRecipes([echo()]);
    await ada.turnOn();
    const message = await ben.say(channels.general, "*hi* @Cleo {{run.date}}");
    await slack.redeliver();
    await settled();
    expect(posts(channels.general, message)).toHaveLength(1);
    expect(posts(channels.general, message)[0]).toShow("Heard *hi* @Cleo {{run.date}}");
    expect(slack.pings).toEqual([]);
  });

  it("starts nothing from another channel, a reply, a guest, an app or Recipebot itself", async () => {
    const loop = recipeOf([notify("Again")], on("slack.message", { channel: "#general" }));
    const { ada, ben, slack, settled, rows } = await openWithRecipes([loop]);
    expect(await ada.form("on")).toShow(/Set off by\s+Full members.*Not by other apps, guests/);
    await ada.submit();
    const root = await ben.say(channels.general, "The one");
    await ben.say(channels.general, "A reply", { thread: root });
    await ben.say(channels.private, "Elsewhere");
    await slack.as(guest).say(channels.general, "A guest");
    await slack.postAsApp(channels.general, { name: "Pager", text: "An app" });
    await settled();
    expect(await rows("runs")).toHaveLength(1);
  });

  it("reads an app's alert whole, and is judged by `where` on the small model", async () => {
    const { ada, slack, model, settled, posts, runs } = await openWithRecipes([
      echo({ from: ["apps"], where: "it is about a disk" }),
    ]);
    model.respondToSteps(({ user }) => ({ result: "So", yes: user.includes("Disk full") }));
    await ada.turnOn();
    const alert = (text) =>
      slack.postAsApp(channels.general, { name: "Pager", attachments: [{ title: "Alert", text }] });
    const [disk, other] = [await alert("Disk full"), await alert("CPU hot")];
    await settled();
    expect(posts(channels.general, disk)[0]).toShow("Disk full");
    expect(posts(channels.general, other)).toEqual([]);
    expect(model.requests.map(({ body }) => body.model)).toEqual(["claude-haiku-5-5", "claude-haiku-5-5"]);
    expect(await runs()).toHaveLength(1);
  });

  it("queues past the hourly limit, and is missed after an hour", async () => {
    takeClock();
    const { ada, ben, at, settled, runs } = await openWithRecipes([echo()], {
      teamFile: { runs: { perRecipeHour: 2 } },
    });
    await ada.turnOn();
    for (let number = 0; number < 6; number++) {
      await ben.say(channels.general, `Message ${number}`);
      await settled();
      vi.setSystemTime(Date.now() + 60_000);
    }
    expect([await count(runs, "done"), await count(runs, "queued")]).toEqual([2, 4]);
    await at("2027-03-08T09:10:00Z");
    expect([await count(runs, "done"), await count(runs, "missed")]).toEqual([4, 2]);
    expect(ada.dms()).toHaveLength(1);
    expect(ada.lastDm()).toShow("more events than it may run in an hour");
  });

  it("that waited for its turn through downtime counts against the hour in which it starts", async () => {
    takeClock();
    const { ada, ben, at, runs } = await openWithRecipes([echo()], { teamFile: { runs: { perRecipeHour: 1 } } });
    await ada.turnOn();
    await ben.say(channels.general, "One");
    await at("2027-03-08T08:30:00Z");
    await ben.say(channels.general, "Two");
    await at("2027-03-08T09:25:00Z");
    await at("2027-03-08T10:05:00Z");
    await ben.say(channels.general, "Three");
    expect((await runs()).map(({ state }) => state)).toEqual(["done", "done", "queued"]);
  });

  it("cannot be turned on with only `where`, or without the scope for it", async () => {
    const vague = recipeOf([notify("Hi")], on("slack.message", { where: "it is in #general" }));
    const reacting = {
      ...recipeOf([notify("Hi")], on("slack.reaction", { channel: "#general" })),
      name: "reacting",
      triggers: ["r"],
    };
    const scopes = readManifest().scopes.filter((scope) => scope !== "reactions:read");
    const { ada } = await openWithRecipes([vague, reacting], { slack: { manifest: { scopes } } });
    expect(await ada.form("on")).toShow("Name its channel");
    expect(await ada.form("on", "reacting")).toShow(/reactions:read.*reinstall/);
  });

  it("in a private channel is shown to the owner only if they were in it at the time", async () => {
    const { ada, ben, slack } = await openWithRecipes([echo({ channel: "#leads" })]);
    const results = async (near) => ada.turn(await ada.command("/recipe runs"), "Results", { near });
    await ada.turnOn();
    await ben.say(channels.private, "Lunch is at noon");
    expect(await results("Done")).toShow("Lunch is at noon");
    slack.changeChannel(channels.private, { members: [ben.id] });
    await ben.say(channels.private, "Ada's review is due");
    const shown = await results("Failed");
    expect(shown).toShow("only while its owner is a member");
    expect(shown).not.toShow(/review is due|Ben/);
  });

  it("that can no longer be heard is told to the owner", async () => {
    takeClock();
    const { ada, slack } = await openWithRecipes([echo()]);
    await ada.turnOn();
    slack.removeBot(channels.general);
    vi.setSystemTime(new Date("2027-03-08T09:30:00Z"));
    expect(await slack.until(() => ada.lastDm())).toShow("Invite it again");
  });
});

describe("a test run of an event recipe", () => {
  it("takes the latest matching event", async () => {
    const { ada, ben } = await openWithRecipes([]);
    await ben.say(channels.general, "An old one");
    await ben.say(channels.general, "The latest");
    await ada.click((await ada.draft("echo", drafted(echo()))).card(), "Test run");
    expect(ada.lastDm()).toShow("Heard The latest");
  });

  it("asks for a sample if there is none", async () => {
    const { ada } = await openWithRecipes([]);
    await ada.open((await ada.draft("echo", drafted(echo()))).card(), "Test run");
    await ada.submit({ "A sample event": "Made up" });
    expect(ada.lastDm()).toShow("Heard Made up");
  });
});

describe("a GitHub event", () => {
  const triage = recipeOf([notify("New: {{event.text}} by <@{{event.user}}>")], {
    ...on("github.issue_opened"),
    repos: ["acme/api"],
  });

  it("runs once, also across downtime and a new version, and only for people with write access", async () => {
    const { ada, github, app, start, save, pollUntil, posts } = await openConnected([triage]);
    const repo = github.repo("acme/api", { access: { mona: "write", reader: "read" } });
    await ada.turnOn();
    github.advance(2000);
    repo.issue({ title: "First", by: "mona" });
    repo.issue({ title: "Stranger's", by: "reader" });
    await pollUntil(() => posts().length === 1);
    await app().stop();
    repo.issue({ title: "Second", by: "mona" });
    await start();
    await save({ ...triage, title: "Renamed" });
    await ada.turnOn();
    await pollUntil(() => posts().length === 2);
    expect(posts().map(({ text }) => text)).toEqual(["New: First by @Ben", "New: Second by @Ben"]);
  });

  it("is not set off by a run's own write, which is not repeated when its answer is lost", async () => {
    const opening = recipeOf([agent("a", "Follow up", { tools: ["github.write"] })], {
      ...on("github.issue_opened"),
      repos: ["acme/api"],
    });
    const { ada, github, model, pollUntil, runs } = await openConnected([opening]);
    const repo = github.repo("acme/api");
    model.respondToSteps(
      calling([{ name: "github_open", input: { repo: "acme/api", title: "Follow-up", body: "More" } }]),
    );
    github.fail("POST /repos/{owner}/{repo}/issues", "done-then-reset");
    await ada.turnOn();
    github.advance(2000);
    repo.issue();
    await pollUntil(async () => (await runs())[0]?.state === "done");
    repo.issue({ title: "Another" });
    await pollUntil(async () => (await runs())[1]?.state === "done");
    expect(repo.issues.map(({ title }) => title)).toEqual(["Something is broken", "Follow-up", "Another", "Follow-up"]);
    expect(await runs()).toHaveLength(2);
  });

  it("from before Turn on starts nothing, also in a repository that an earlier version had watched", async () => {
    const { ada, github, save, pollUntil, posts } = await openConnected([triage]);
    const [api] = ["acme/api", "acme/web"].map((name) => github.repo(name, { access: { mona: "write" } }));
    const watch = async (repo) => {
      await save({ ...triage, repos: [repo] });
      await ada.turnOn();
    };
    await ada.turnOn();
    github.advance(2000);
    api.issue({ title: "First", by: "mona" });
    await pollUntil(() => posts().length === 1);
    await watch("acme/web");
    api.issue({ title: "Unwatched", by: "mona" });
    takeClock(Date.now() + 3_600_000);
    await watch("acme/api");
    github.advance(2000);
    api.issue({ title: "Second", by: "mona" });
    await pollUntil(() => posts().some(({ text }) => text.includes("Second")));
    expect(posts().map(({ text }) => text)).toEqual(["New: First by @Ben", "New: Second by @Ben"]);
  });

  it("is not asked for again while GitHub's rate limit is used up, and comes afterwards", async () => {
    const recipe = { ...triage, repos: ["acme/api", "acme/web"] };
    const { ada, github, slack, store, pollUntil, posts } = await openConnected([recipe], { rateLimit: 20 });
    const polled = () => findActivation(store().db, recipe.name);
    const [api] = recipe.repos.map((name) => github.repo(name, { access: { mona: "write" } }));
    await ada.turnOn();
    await slack.until(async () => (await polled()).cursors.length === 2);
    const [url, headers] = [`${github.intercept()}/repos/acme/api`, { authorization: `token ${github.token}` }];
    while ((await fetch(url, { headers })).ok);
    github.advance(2000);
    api.issue({ title: "Meanwhile", by: "mona" });

    const before = github.calls.length;
    await pollUntil(() => ada.dmWith("rate limit"));
    expect(github.calls.slice(before).map(({ status }) => status)).toEqual([403]);
    expect((await polled()).pollAt).toBeGreaterThan(Date.now() + 30 * 60_000);
    github.advance(60 * 60_000);
    await pollUntil(() => posts().length === 1);
  });

  it("that cannot be polled any more is told to the owner", async () => {
    const { ada, github, pollUntil } = await openConnected([triage]);
    const repo = github.repo("acme/api");
    await ada.turnOn();
    repo.settings.visibility = "unseen";
    await pollUntil(() => ada.lastDm());
    expect(ada.lastDm()).toShow("cannot hear its events");
  });
});
