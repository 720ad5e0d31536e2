import { expect, it } from "vitest";
import { ada, ben, channels, guest, outsider } from "../../dev/loopback/slack.ts";
import { recipientsOf } from "../../src/recipe/recipients.ts";
import { completeEvent, latestEvent } from "../../src/tools/slack/complete-event.ts";
import { eventOf } from "../../src/tools/slack/events.ts";
import { openReader, without } from "./slack-support.ts";

const { general } = channels;
const threadOf = (link) => recipientsOf([{ text: link, origin: "event" }])[0].thread;

async function listening(options) {
  const opened = await openReader(options);
  const events = () => opened.payloads.flatMap((payload) => eventOf(payload, opened.reader.bot) ?? []);
  return { ...opened, events, last: () => completeEvent(opened.reader, events().at(-1)) };
}

it("makes one key of a message, though it is a mention and is delivered again", async () => {
  const { slack, events, payloads } = await listening();
  const { ts } = await slack.as(ada).say(general, "@Recipebot hello");
  await slack.redeliver();
  expect(payloads).toHaveLength(4);
  const event = { on: "slack.message", channel: general.id, key: `message:${general.id}:${ts}`, user: ada.id, ts };
  expect(events()).toEqual([event, event]);
});

it("makes nothing of edits, deletions, leaving, or what Recipebot does", async () => {
  const { slack, client, events, payloads, reader } = await listening();
  const { ts } = await client.chat.postMessage({ channel: general.id, text: "mine" });
  await client.chat.update({ channel: general.id, ts, text: "changed" });
  slack.deleteMessage(slack.seed(general, { user: ada.id, text: "oops" }));
  await client.conversations.join({ channel: channels.publicWithoutBot.id });
  await slack.as(ben).leave(general);
  await slack.until(() => payloads.length === 5);
  expect(events()).toEqual([]);
  const onFile = { type: "reaction_added", user: ada.id, reaction: "eyes", item: { type: "file", file: "F1" } };
  for (const payload of [onFile, null, { type: "message" }]) expect(eventOf(payload, reader.bot)).toBeUndefined();
});

it("gives one key to one emoji on one message, whoever adds it and in whatever tone", async () => {
  const { slack, events } = await listening();
  const [one, other] = ["one", "other"].map((text) => slack.seed(general, { user: ada.id, text }));
  await slack.as(ada).react(one, "+1");
  await slack.as(ben).react(one, "+1::skin-tone-3");
  await slack.as(ben).react(one, "thumbsup");
  await slack.as(ben).react(one, "eyes");
  await slack.as(ben).react(other, "+1");
  const keys = events().map(({ key }) => key);
  expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 0, 3, 4]);
  expect(events()[1]).toMatchObject({ on: "slack.reaction", emoji: "+1", user: ben.id, ts: one.ts });
});

it("gives a join one key for each person, channel and day", async () => {
  const { slack, events, last, payloads, reader } = await listening();
  await slack.as(ben).join(general);
  expect(events()).toHaveLength(1);
  expect(await last()).toMatchObject({
    on: "slack.member_joined",
    user: ben.id,
    from: "members",
    text: "",
    link: undefined,
  });
  const join = { ...payloads.find(({ type }) => type === "member_joined_channel"), event_ts: "86400.000001" };
  const changes = [
    {},
    { event_ts: "172799.000001" },
    { event_ts: "172800.000001" },
    { user: ada.id },
    { channel: "C0OTHER001" },
  ];
  const keys = changes.map((change) => eventOf({ ...join, ...change }, reader.bot).key);
  expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 2, 3, 4]);
});

it("completes a reaction with the reply that it is on, and with nothing once that is deleted", async () => {
  const { slack, last } = await listening();
  const root = await slack.as(ada).say(general, "question");
  const reply = await slack.as(guest).say(general, "it broke", { thread: root, table: [["code", "500"]] });
  await slack.as(ben).react(reply, "ticket");
  const event = await last();
  expect(event).toMatchObject({
    user: ben.id,
    from: "members",
    text: "it broke\ncode | 500",
    ts: reply.ts,
    threadTs: root.ts,
  });
  expect(threadOf(event.link)).toBe(root.ts);

  await slack.as(ben).react(root, "ticket");
  expect(await last()).toMatchObject({ text: "question", threadTs: undefined });
  slack.deleteMessage(root);
  expect(await last()).toBeUndefined();
  await slack.as(ben).react(reply, "eyes");
  slack.deleteMessage(reply);
  expect(await last()).toBeUndefined();
});

it("tells members, guests and apps apart", async () => {
  const { slack, last } = await listening();
  const blocks = [{ type: "section", text: { type: "mrkdwn", text: "hi" } }];
  const cases = [
    [() => slack.as(ada).say(general, "hi"), "members"],
    [() => slack.as(ada).say(general, "hi", { through: "Zapier" }), "members"],
    [() => slack.as(guest).say(general, "hi", { through: "Zapier" }), "guests"],
    [() => slack.as(outsider).say(channels.shared, "hi"), "guests"],
    [() => slack.postAsApp(general, { blocks }), "apps"],
    [() => slack.postAsApp(general, { webhook: true, attachments: [{ text: "hi" }] }), "apps"],
  ];
  for (const [post, from] of cases) {
    await post();
    expect(await last()).toMatchObject({ from, text: "hi" });
  }
});

it("completes messages from their payloads with one call for each author", async () => {
  const { slack, reader, payloads } = await listening();
  slack.calls.length = 0;
  for (const text of ["one", "two"]) {
    const { ts } = await slack.as(ada).say(general, text);
    const payload = payloads.at(-1);
    const event = await completeEvent(reader, eventOf(payload, reader.bot), { payload });
    expect([event.text, threadOf(event.link)]).toEqual([text, ts]);
  }
  expect(slack.calls.map(({ method }) => method)).toEqual(["users.info"]);
});

it("finds the latest event of each kind in the history, as it was delivered", async () => {
  const { slack, client, reader, last } = await listening();
  const latest = (on, more) => latestEvent(reader, { on, channel: general.id, ...more });
  expect(await latest("slack.message")).toBeUndefined();
  await slack.as(ben).join(general);
  const joined = await last();
  const message = await slack.as(ada).say(general, "help");
  const said = await last();
  await slack.as(ben).react(message, "ticket");
  const reacted = await last();
  await slack.as(ada).react(await slack.postAsApp(general, { text: "alert" }), "eyes");
  await client.chat.postMessage({ channel: general.id, text: "mine" });

  expect(await latest("slack.member_joined")).toEqual(joined);
  expect(await latest("slack.message", { from: ["members"] })).toEqual(said);
  expect(await latest("slack.message")).toMatchObject({ text: "alert", from: "apps" });
  expect(await latest("slack.reaction", { emoji: ":ticket:" })).toEqual(reacted);
  expect(await latest("slack.reaction", { from: ["guests"] })).toBeUndefined();
});

it("hears of no reaction without reactions:read", async () => {
  const { slack, events } = await listening(without("reactions:read"));
  await slack.as(ben).react(await slack.as(ada).say(general, "help"), "ticket");
  expect(events().map(({ on }) => on)).toEqual(["slack.message"]);
});
