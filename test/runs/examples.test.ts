// The recipes of docs/examples.md, unattended in the built program.
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { ben as BEN, channels } from "../../dev/loopback/slack.ts";
import { calling, fileIssue, openConnected, SECRET } from "../support/connected.ts";

const page = readFileSync("docs/examples.md", "utf8").replaceAll("U012ABCDEF", BEN.id);
const [standup, stale, ticket, welcome, release] = Array.from(page.matchAll(/```json\n(.*?)```/gs), ([, json]) =>
  JSON.parse(json),
);
const open = (recipe) => openConnected([recipe], { spawned: true });
const daysAgo = (days) => new Date(Date.now() - days * 86_400_000);

it("summarises #standup, threads included, in a private channel", async () => {
  const { ada, ben, slack, model, dueNow, posts } = await open(standup);
  const channel = slack.addChannel({ name: "standup", hasBot: false });
  const root = await ben.say(channel, "Shipped the importer");
  await ada.say(channel, "Blocked on the schema", { thread: root });
  model.respondToSteps(
    calling([{ name: "slack_channel", input: { channel: "#standup", since: "24h" } }], ([text]) => text),
  );
  expect(await ada.form("on")).toShow(/Reads\s+#\S+[\s\S]*Posts to.*\(private\)/);
  await ada.submit();
  await dueNow();
  expect(posts(channels.private)).toHaveLength(1);
  expect(posts(channels.private)[0]).toShow(/Shipped the importer[\s\S]*Blocked on the schema/);
});

it("sends one digest of three repositories' stale pull requests, which pings their reviewers", async () => {
  const { ada, github, slack, model, dueNow, posts } = await open(stale);
  for (const name of stale.repos) {
    github.repo(name).pull({ title: `Old in ${name}`, at: daysAgo(10), reviewers: ["mona"] });
  }
  const calls = stale.repos.map((repo) => ({ name: "github_pulls", input: { repo, idleDays: 7 } }));
  model.respondToSteps(calling(calls, (lists) => lists.join("\n\n")));
  await ada.turnOn();
  await dueNow();
  expect(posts()).toHaveLength(1);
  for (const name of stale.repos) expect(posts()[0]).toShow(`Old in ${name}`);
  expect(slack.pings).toEqual([{ who: BEN.id, channel: channels.general.id }]);
});

it("files one issue for a :ticket: reaction, however often it is added, and replies in the thread", async () => {
  const { ada, ben, cleo, slack, model, settled, posts, filed, logs, rows, runs } = await open(ticket);
  const support = slack.addChannel({ name: "support" });
  model.respondToSteps((request) => calling([fileIssue(/Login is \w+/.exec(request.user)[0])], () => "Filed")(request));
  await ada.turnOn();
  const message = await ben.say(support, "Login is broken");
  await ben.react(message, "eyes");
  await Promise.all([ben.react(message, "ticket"), cleo.react(message, "ticket")]);
  await slack.redeliver();
  await settled(30_000);
  expect(filed()).toEqual(["Login is broken"]);
  expect(posts(support, message).map(({ text }) => text)).toEqual(["Filed"]);
  expect(await runs()).toMatchObject([{ state: "done" }]);
  const stored = await Promise.all(["setups", "runs", "journal"].map(rows));
  expect(JSON.stringify([stored, logs, slack.calls, model.requests])).not.toContain(SECRET);
});

it("welcomes whoever joins #general, with no model call", async () => {
  const { ada, slack, model, settled } = await open(welcome);
  await ada.turnOn();
  slack.changeChannel(channels.general, { members: [ada.id] });
  const [dora, visitor] = [
    slack.addPerson({ name: "Dora" }),
    slack.addPerson({ name: "Vic", is_restricted: true }),
  ].map(slack.as);
  await dora.join(channels.general);
  await visitor.join(channels.general);
  await settled();
  expect(dora.sees(dora.appDm)).toHaveLength(1);
  expect(dora.sees(dora.appDm)[0]).toShow(`Welcome, @${dora.id}! :wave:`);
  expect([visitor.sees(visitor.appDm), model.requests]).toEqual([[], []]);
});

it("posts notes for a published release once they are approved, and none for an earlier one", async () => {
  const { ada, ben, github, model, pollUntil, posts, runs } = await open(release);
  const repo = github.repo("acme/api");
  repo.release("v1.0.0", { at: daysAgo(0.001) });
  model.respondToSteps(({ user }) => ({ result: `Notes for ${/v1\.\d\.0/.exec(user)[0]}` }));
  await ada.turnOn();
  github.advance(2000);
  repo.release("v1.1.0");
  await pollUntil(() => ben.dmWith("Notes for v1.1.0"));
  expect(posts()).toEqual([]);
  await ben.click(ben.lastDm(), "Approve");
  expect(posts().map(({ text }) => text)).toEqual(["Notes for v1.1.0"]);
  expect(await runs()).toHaveLength(1);
});
