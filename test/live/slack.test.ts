import { beforeAll, expect, it, vi } from "vitest";
import { notice } from "../../src/slack/blocks/blocks.ts";
import { sendDownload } from "../../src/slack/drafts/delivery/download.ts";
import { postKey, postOnce, update } from "../../src/slack/send/post.ts";
import { dmOf, tell } from "../../src/slack/send/tell.ts";
import { findPost } from "../../src/store/posts.ts";
import { unfinishedThreads } from "../../src/store/turns.ts";
import { agent, recipeOf } from "../export/support.ts";
import { ciDigest } from "../support/recipes.ts";
import { ask, openSession, readTarget } from "./session.ts";

const target = readTarget();
const { channel, person, repo } = target;
const undo = [];
let live;
let views;

beforeAll(() => async () => {
  const failures = [];
  for (const step of undo.reverse()) await Promise.resolve(step()).catch((error) => failures.push(error));
  expect(failures, "what could not be cleaned up").toEqual([]);
});

beforeAll(async () => {
  live = await openSession(target, (step) => undo.push(step));
  views = live.views;
});

/** A fallback has other blocks, so equal types mean that Slack took the view itself. */
const types = ({ blocks = [] }) => blocks.map(({ type }) => type);

/** Posts a message that is deleted at the end, with its thread. */
async function start(view, where = channel) {
  const { slack, claim, read } = live;
  const name = `root:${crypto.randomUUID()}`;
  await claim.retry(() => postOnce(slack, claim, name, { channel: where }, view));
  const { ts } = await findPost(claim.db, postKey(name, where));
  return {
    place: { channel: where, thread: ts },
    key: postKey(name, where),
    messages: () => read(where, ts),
    change: (next) => claim.retry(() => update(slack, where, ts, next)),
    reply: (next) =>
      claim.retry(() => postOnce(slack, claim, crypto.randomUUID(), { channel: where, thread: ts }, next)),
  };
}

it("posts a message that can be found again, and turns it into each kind of card", async () => {
  const thread = await start(views.working);
  expect((await thread.messages())[0].blocks[0].block_id).toBe(thread.key);
  for (const view of [views.card, views["saved card"], views["discarded card"]]) {
    await thread.change(view);
    expect(types((await thread.messages())[0])).toEqual(types(view));
  }
});

it("posts a table", async () => {
  const [posted] = await (await start(views.playbook)).messages();
  expect(types(posted)).toContain("table");
});

it("answers privately in a thread", async () => {
  const { slack, claim } = live;
  const thread = await start(views.card);
  await thread.reply(views.revision);
  const text = `Only you can see this: ${crypto.randomUUID()}`;
  await claim.retry(() => tell(slack, person, thread.place, notice(text)));
  // No call reads a private message back. One that Slack had refused would be in the DM.
  const dm = await dmOf(slack, person);
  const { messages } = await ask(() => slack.client.conversations.history({ channel: dm, limit: 10 }));
  const strays = messages.filter((message) => message.text === text);
  for (const { ts } of strays) await ask(() => slack.client.chat.delete({ channel: dm, ts }));
  expect(strays).toEqual([]);
  expect((await thread.messages()).map(types)).toEqual([views.card, views.revision].map(types));
});

it("asks an approver in their DM, and takes the buttons away again", async () => {
  const request = await start(views.approval, await dmOf(live.slack, person));
  expect(types((await request.messages())[0])).toEqual(types(views.approval));
  const decided = { ...views.approval, blocks: views.approval.blocks.filter(({ type }) => type !== "actions") };
  await request.change(decided);
  expect(types((await request.messages())[0])).toEqual(types(decided));
});

it("uploads a recipe's files into a thread", async () => {
  const { slack, claim } = live;
  const thread = await start(views["saved card"]);
  await claim.retry(() =>
    sendDownload(slack, live.services, claim, "download", thread.place, { recipe: ciDigest, version: 1 }),
  );
  expect((await thread.messages()).map(({ text }) => text).join("\n")).toContain("Unzip");
  // Slack shares a file a moment after it has taken it.
  const files = async () => (await thread.messages()).flatMap((message) => message.files ?? []);
  await expect.poll(files, { timeout: 30_000, interval: 2000 }).toMatchObject([{ name: "ci-digest.zip" }]);
});

it("drafts a recipe with the model, and shows its card", async () => {
  const { db } = await live.draft("When I ask for it, write a two-line greeting for a new colleague");
  await vi.waitUntil(async () => (await unfinishedThreads(db)).length === 0, { timeout: 150_000, interval: 200 });
  const { outcome } = await db.selectFrom("turns").select("outcome").executeTakeFirst();
  expect(JSON.parse(outcome)).toMatchObject({ kind: "revised" });
  const thread = await db.selectFrom("threads").selectAll().executeTakeFirst();
  expect(thread.channel).toBe(channel);
  const [card] = await live.read(channel, thread.root);
  expect(card.text).toMatch(/^Draft: /);
  expect(types(card)).toContain("actions");
});

it("lets the model read the channel with a tool, and sends its thinking back", async () => {
  const [wanted, other] = [crypto.randomUUID(), crypto.randomUUID()];
  await start(notice(`Locker 391 has the code ${wanted}. Locker 381 has the code ${other}.`));
  const prompt = `First work out 17 times 23. Then read the last hour of <#${channel}>, and give the newest code of the locker with that number.`;
  const { state, ending, happenings, costUsd, sent } = await live.tryOut(
    recipeOf([agent("a", prompt, { tools: ["slack.read"] })]),
  );
  expect({ state, ending }).toEqual({ state: "done" });
  expect(happenings.at(-1).text).toContain(wanted);
  expect(costUsd).toBeGreaterThan(0);
  const sentBack = sent
    .at(-1)
    .messages.flatMap(({ content }) => content)
    .map(({ type }) => type);
  expect(sentBack).toEqual(expect.arrayContaining(["tool_use", "tool_result"]));
  expect(sentBack, "the model chose not to think, so nothing is proved: run this again").toContain("thinking");
});

it.skipIf(!repo)("reads a repository on GitHub", async () => {
  const tools = await live.toolbox.toolsOf(["github.read"]);
  const context = { signal: AbortSignal.timeout(60_000), marker: "live", timezone: "UTC" };
  const use = (name, input) =>
    tools
      .find((tool) => tool.name === name)
      .prepare({ repo, ...input })
      .perform(context);
  const [, commit] = /\b([0-9a-f]{7,40})\b/.exec(await use("github_commits")) ?? [];
  expect(commit, "the newest commit").toBeDefined();
  for (const name of ["github_pulls", "github_releases"]) expect(await use(name)).not.toMatch(/^$|\[object Object\]/);
});
