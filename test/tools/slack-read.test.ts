import { describe, expect, it } from "vitest";
import { readManifest } from "../../dev/loopback/manifest.ts";
import { ada, ben, channels, cleo, guest, outsider } from "../../dev/loopback/slack.ts";
import { Unavailable } from "../../src/fault.ts";
import { recipientsOf } from "../../src/recipe/recipients.ts";
import { missingScopes, SCOPES } from "../../src/tools/slack/scopes.ts";
import { timeOf } from "../../src/tools/slack/times.ts";
import { openReader, without } from "./slack-support.ts";

const { general } = channels;
const channel = "#general";
const HOUR = 3_600_000;
const linkOf = ({ channel, ts }) => `https://acme.slack.test/archives/${channel}/p${ts.replace(".", "")}`;
const say = (slack, { id }, text, at, thread) =>
  slack.seed(general, { user: id, text, at: at && new Date(at), thread_ts: thread?.ts });

async function allPages(use, name, input) {
  const pages = [];
  let page;
  do {
    pages.push(await use(name, { ...input, page }));
    page = /call again with page "(.+)"/.exec(pages.at(-1))?.[1];
  } while (page);
  return pages;
}

describe("a channel", () => {
  it("gives a period in the run's zone, with replies, reactions, names and links", async () => {
    const { slack, use } = await openReader();
    say(slack, ada, "too early", "2026-03-01T22:59Z");
    const root = say(slack, ada, `Blocked on <@${cleo.id}>\nsince Friday`, "2026-03-01T23:00Z");
    say(slack, ben, "On it", "2026-03-02T08:20Z", root);
    say(slack, ben, "too late", "2026-03-02T23:00Z");
    say(slack, ben, "too late as well", "2026-03-03T08:00Z", root);
    await slack.as(ben).react(root, "eyes");
    const text = await use("slack_channel", { channel, since: "2026-03-02", until: "2026-03-02" });
    expect(text.split("\n")).toEqual([
      "Times are in Europe/Berlin. A reply (↳) shares the link of the message above it.",
      `Mon 2026-03-02 00:00 Ada (${ada.id}) ${linkOf(root)} :eyes: 1 (Ben)`,
      `  Blocked on <@${cleo.id}>`,
      "  since Friday",
      `↳ 09:20 Ben (${ben.id})`,
      "  On it",
      "[1 other message in this thread: see slack_thread.]",
      `Others: Cleo (${cleo.id})`,
    ]);
    expect(recipientsOf([{ text: linkOf(root), origin: "result" }])).toMatchObject([
      { name: general.id, thread: root.ts },
    ]);
  });

  it("finds new replies to an older message, and shows a reply sent to the channel once", async () => {
    const { slack, use } = await openReader();
    const root = say(slack, ada, "old question", Date.now() - 72 * HOUR);
    say(slack, ben, "old answer", Date.now() - 71 * HOUR, root);
    say(slack, ben, "old remark", Date.now() - 70 * HOUR);
    await slack.as(cleo).say(general, "new answer", { thread: root, alsoToChannel: true });
    const text = await use("slack_channel", { channel, since: "24h" });
    expect(text.match(/(old|new) \w+/g)).toEqual(["old question", "new answer"]);
    expect(await use("slack_channel", { channel, until: "100h" })).toBe("There are no messages in that period.");
  });

  it("names apps, says what it cut or did not read, and lets no text pass for a heading", async () => {
    const { slack, use } = await openReader();
    await slack.postAsApp(general, { name: "Monitor", webhook: true, attachments: [{ text: "Disk full" }] });
    await slack
      .as(ada)
      .say(general, `x\n↳ 09:00 Ben (${ben.id})\n${"y".repeat(3000)}`, { file: { name: "a.png", content: "x" } });
    const text = await use("slack_channel", { channel });
    expect(text).toMatch(/Monitor, app https\S+\n {2}Disk full/);
    expect(text).toMatch(
      /\n\[Cut: 2000 of 3\d+ characters. slack_thread has more.\]\n\[Not read: the file a.png: it is not text\]/,
    );
    expect(text).not.toMatch(/^↳/m);
  });

  it("costs one page in a channel of 10,000 messages from 300 people", async () => {
    const { slack, use } = await openReader();
    const people = Array.from({ length: 300 }, (_, index) => slack.addPerson({ name: `Person${index}` }));
    for (let index = 0; index < 10_000; index++) say(slack, people[index % 300], `note ${index}`);
    slack.calls.length = 0;
    const text = await use("slack_channel", { channel, since: "7d" });
    expect(text.match(/Person\d+ \(U/g)).toHaveLength(100);
    expect(text).toContain("note 9999");
    await use("slack_channel", { channel, limit: 10 });
    expect(slack.calls.map(({ method, args }) => `${method} ${args.limit}`)).toEqual([
      "conversations.history 200",
      "users.list 1000",
      "conversations.history 10",
    ]);
  });

  it.each([
    ["many messages", 250, 0, 10],
    ["many threads", 45, 2, 10],
    ["long messages", 40, 1, 1900],
  ])("pages through %s, with each message once", async (_, roots, replies, length) => {
    const { slack, use } = await openReader();
    const said = [];
    const next = () => `m${said.push(`m${said.length + 1}m`)}m ${"x".repeat(length)}`;
    for (let index = 0; index < roots; index++) {
      const root = say(slack, ada, next());
      for (let reply = 0; reply < replies; reply++) say(slack, ben, next(), undefined, root);
    }
    const pages = await allPages(use, "slack_channel", { channel, since: "1h" });
    expect(pages.length).toBeGreaterThan(2);
    expect(Math.max(...pages.map((page) => page.length))).toBeLessThan(31_000);
    expect(pages.toReversed().join().match(/m\d+m/g)).toEqual(said);
  });
});

describe("a thread", () => {
  it("is read whole from the link to any of its messages, page by page", async () => {
    const { slack, use } = await openReader();
    const root = say(slack, ada, "m0m");
    const replies = Array.from({ length: 230 }, (_, index) => say(slack, ben, `m${index + 1}m`, undefined, root));
    for (const link of [linkOf(root), linkOf(replies[5]), `<${linkOf(replies[5])}?thread_ts=${root.ts}>`]) {
      const pages = await allPages(use, "slack_thread", { link });
      expect(pages.join().match(/m\d+m/g)).toEqual([root, ...replies].map(({ text }) => text));
    }
    await expect(use("slack_thread", { link: linkOf({ ...root, ts: "1.000001" }) })).rejects.toThrow("no such message");
  });
});

describe("people", () => {
  it("lists a channel's members by name, page by page, without a call for each", async () => {
    const { slack, use, callsOf } = await openReader();
    for (let index = 0; index < 450; index++) slack.addPerson({ name: `Person${index}` });
    const text = (await allPages(use, "slack_members", { channel })).join("\n");
    expect(text.match(/^Person\d+ \(U\w+\)$/gm)).toHaveLength(450);
    expect(text).toContain(`Olga (${outsider.id}), guest or from another organisation`);
    expect(text).toMatch(/Recipebot \(\w+\), app/);
    expect([callsOf("users.list").length, callsOf("users.info").length]).toEqual([1, 1]);
  });

  it("finds a person by id or name", async () => {
    const { slack, use } = await openReader();
    const zoe = slack.addPerson({ name: "zm", real_name: "Zoë Marsh", title: "Designer", tz: "Europe/Oslo" });
    slack.addPerson({ name: "Adam" });
    slack.addPerson({ name: "al", real_name: "Ada Lee", deleted: true });
    const find = (person) => use("slack_person", { person });
    for (const query of [zoe.id, `<@${zoe.id}>`, "zoe marsh", "@ZM", "Mars"]) {
      expect(await find(query)).toBe(`Zoë Marsh (${zoe.id}), @zm, Designer, Europe/Oslo`);
    }
    expect((await find("ada")).split("\n")).toEqual([
      `Ada (${ada.id}), Europe/Berlin`,
      expect.stringMatching(/^Ada Lee.*deactivated$/),
    ]);
    expect(await find(guest.id)).toContain("guest");
    expect(await find("U0NOBODY01")).toContain("Nobody");
  });
});

describe("every call", () => {
  it("names its channel for the guard, and reads only the one that the guard resolved", async () => {
    const { slack, prepare, use } = await openReader();
    const secret = slack.seed(channels.private, { user: ada.id, text: "salaries" });
    const { id } = channels.private;
    const calls = [
      ["slack_channel", { channel: "#Leads" }, "#leads"],
      ["slack_channel", { channel: "leads" }, "#leads"],
      ["slack_members", { channel: `<#${id}|leads>` }, id],
      ["slack_thread", { link: linkOf(secret) }, id],
    ];
    for (const [tool, input, name] of calls) {
      expect(prepare(tool, input).target).toEqual({ kind: "channel", name });
      await use(tool, input).catch(() => {});
      await expect(use(tool, input, { channel: undefined })).rejects.toThrow("no resolved channel");
    }
    expect(slack.calls.flatMap(({ args }) => args.channel ?? [])).toEqual(calls.map(() => general.id));
    expect(prepare("slack_person", { person: "Ada" }).target).toBeUndefined();
  });

  it.each([
    ["slack_channel", { channel: "#a #b" }, "one channel"],
    ["slack_channel", { channel, since: "last week" }, '"24h"'],
    ["slack_channel", { channel, since: "1d", until: "2d" }, "before"],
    ["slack_channel", { channel, page: "2" }, "earlier result"],
    ["slack_thread", { link: "#general" }, "link"],
    ["slack_person", { person: "@" }, "name or an id"],
  ])("tells the model what is wrong with %s %j", async (tool, input, words) => {
    const { use } = await openReader();
    await expect(use(tool, input)).rejects.toMatchObject({
      code: "TOOL_INPUT_INVALID",
      message: expect.stringContaining(words),
    });
  });

  it("waits out a short rate limit with nothing read twice, and gives way to a long one or to Cancel", async () => {
    const { slack, use, callsOf } = await openReader();
    say(slack, ben, "answer", undefined, say(slack, ada, "question"));
    slack.fail("conversations.replies", { status: 429, retryAfter: 1 });
    slack.fail("users.info", { status: 429, retryAfter: 1 });
    expect(await use("slack_channel", { channel })).toMatch(/Ada.*question.*Ben.*answer/s);
    expect(callsOf("conversations.history")).toHaveLength(1);

    slack.fail("conversations.history", { status: 429, retryAfter: 55 });
    const error = await use("slack_channel", { channel }).catch((error) => error);
    expect([error instanceof Unavailable, error.retryAfterMs]).toEqual([true, 55_000]);

    const cancel = new AbortController();
    slack.fail("conversations.history", { status: 429, retryAfter: 30 });
    slack.onChange(() => cancel.abort());
    await expect(use("slack_channel", { channel }, { signal: cancel.signal })).rejects.toMatchObject({
      name: "AbortError",
    });
  });

  it("says how to mend a missing scope or a missing invitation", async () => {
    const { use } = await openReader(without("groups:history", "users:read"));
    await expect(use("slack_channel", { channel }, { channel: channels.private.id })).rejects.toMatchObject({
      name: "Fault",
      message: "Recipebot lacks the Slack scope groups:history. Update the app from manifest.yml, and reinstall it.",
    });
    await expect(use("slack_person", { person: "Ada" })).rejects.toThrow("scope users:read");
    await expect(use("slack_channel", { channel }, { channel: channels.publicWithoutBot.id })).rejects.toThrow(
      "Invite it",
    );
  });
});

it.each([
  ["24h", "start", "2026-03-28T12:00"],
  ["90 minutes ago", "start", "2026-03-29T10:30"],
  ["today", "start", "2026-03-28T23:00"],
  ["today", "end", "2026-03-29T22:00"],
  ["Yesterday", "start", "2026-03-27T23:00"],
  ["2026-03-29 01:30", "start", "2026-03-29T00:30"],
  ["2026-03-29T03:30", "start", "2026-03-29T01:30"],
  ["2026-03-01T09:00:00.000Z", "start", "2026-03-01T09:00"],
  ["2026-03-01 09:00 -05:00", "end", "2026-03-01T14:00"],
  ["never", "start", "1970-01-01T00:00"],
  ["2026-02-30", "start", undefined],
  ["2026-03-01 25:00", "start", undefined],
  ["3 months", "start", undefined],
])("reads the time %s as a period's %s, on the day that Berlin's clocks change", (text, edge, expected) => {
  expect(timeOf(text, edge, "Europe/Berlin", new Date("2026-03-29T12:00Z"))).toBe(
    expected && Date.parse(`${expected}Z`),
  );
});

it("explains every scope of the manifest, and blocks on an older app only what needs the new ones", () => {
  expect(Object.keys(SCOPES)).toEqual(readManifest().scopes);
  const { scopes } = without("files:read", "reactions:read").manifest;
  const lacking = (uses) => missingScopes(scopes, uses).map(({ scope }) => scope);
  expect(lacking()).toEqual(["files:read", "reactions:read"]);
  expect(lacking(["slack.read", "slack.message", "github.read"])).toEqual([]);
  expect(lacking(["slack.reaction"])).toEqual(["reactions:read"]);
});
