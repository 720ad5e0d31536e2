import { App, LogLevel } from "@slack/bolt";
import { WebClient } from "@slack/web-api";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import {
  APP_TOKEN,
  ada,
  BOT_TOKEN,
  ben,
  bot,
  channels,
  createFakeSlack,
  outsider,
  SIGNING_SECRET,
  textOf,
  Unacknowledged,
} from "../../dev/loopback/slack.ts";

const { general } = channels;
const plain = (text) => ({ type: "plain_text", text });
const section = (text, more = {}) => ({ type: "section", text: { type: "mrkdwn", text, ...more } });
const button = (label) => ({ type: "actions", elements: [{ type: "button", action_id: "go", text: plain(label) }] });
const input = (label, element) => ({
  type: "input",
  block_id: label.toLowerCase(),
  label: plain(label),
  element: { type: "plain_text_input", action_id: "value", ...element },
});
const form = {
  type: "modal",
  callback_id: "form",
  title: plain("Form"),
  submit: plain("Send"),
  blocks: [input("Name"), input("Title", { initial_value: "Digest" })],
};
const logger = {
  debug() {},
  info() {},
  warn() {},
  error() {},
  setLevel() {},
  setName() {},
  getLevel: () => LogLevel.ERROR,
};
const clientOptions = { retryConfig: { retries: 0 }, rejectRateLimitedCalls: true, logger };

async function open(serve, options = {}, timeout = 0) {
  const slack = createFakeSlack(options);
  onTestFinished(slack.close);
  const slackApiUrl = await slack[serve]();
  return { slack, slackApiUrl, client: new WebClient(BOT_TOKEN, { ...clientOptions, slackApiUrl, timeout }) };
}

afterEach(() => vi.useRealTimers());

describe.each(["intercept", "listen"])("the Web API through %s", (serve) => {
  it("posts only where the bot is, and joins only public channels", async () => {
    const { slack, client } = await open(serve);
    const post = ({ id }) => client.chat.postMessage({ channel: id, text: "hi" });
    await expect(post(channels.publicWithoutBot)).rejects.toThrow("not_in_channel");
    await expect(post(channels.privateWithoutBot)).rejects.toThrow("channel_not_found");
    await expect(post(channels.adaAndBen)).rejects.toThrow("channel_not_found");
    await client.conversations.join({ channel: channels.publicWithoutBot.id });
    await post(channels.publicWithoutBot);
    expect((await post(ada)).channel).toBe(slack.as(ada).appDm.id);
    slack.archive(general);
    await expect(post(general)).rejects.toThrow("is_archived");
    expect(slack.refusals).toEqual([]);
  });

  it("refuses bad tokens, missing scopes and bad payloads, and records the app's mistakes", async () => {
    const { slack, client } = await open(serve);
    await expect(client.auth.test({ token: "xoxb-wrong" })).rejects.toThrow("invalid_auth");
    expect((await client.auth.test()).response_metadata.scopes).toEqual(slack.manifest.scopes);
    await expect(client.conversations.info({ channel: slack.as(ada).appDm.id })).rejects.toThrow("missing_scope");
    const { ts } = await client.chat.postMessage({ channel: general.id, text: "hi" });
    const update = (content) => client.chat.update({ channel: general.id, ts, text: "hi", ...content });
    await expect(update({ blocks: [section("")] })).rejects.toThrow("invalid_blocks");
    await expect(update({ text: "x".repeat(4001) })).rejects.toThrow("msg_too_long");
    await expect(client.blocks.validate({ blocks: [section("")] })).rejects.toMatchObject({
      data: { error: "invalid_blocks", errors: [{ pointer: "/0/text/text" }] },
    });
    expect(slack.refusals).toHaveLength(4);
  });

  it("records who would be notified", async () => {
    const { slack, client } = await open(serve);
    const rich = (...elements) => ({ type: "rich_text", elements: [{ type: "rich_text_section", elements }] });
    const post = (text, ...blocks) => client.chat.postMessage({ channel: general.id, text, blocks });
    await post("&lt;!channel&gt;", section("@here", { verbatim: true }), rich({ type: "text", text: "<!here>" }));
    expect(slack.pings).toEqual([]);
    await post("<!channel>", section("@here <!subteam^S1|x>"), rich({ type: "user", user_id: ben.id }));
    expect(slack.pings.map(({ who }) => who)).toEqual(["channel", "S1", "here", ben.id]);
  });

  it("pages through a thread", async () => {
    const { client } = await open(serve);
    const post = (text, thread_ts) => client.chat.postMessage({ channel: general.id, text, thread_ts });
    const { ts } = await post("root");
    const first = await post("1", ts);
    for (const text of ["2", "3", "4"]) await post(text, ts);
    const pages = [];
    for await (const page of client.paginate("conversations.replies", {
      channel: general.id,
      ts,
      oldest: first.ts,
      limit: 2,
    })) {
      pages.push(page.messages.map(({ text }) => text));
    }
    expect(pages).toEqual([
      ["root", "2", "3"],
      ["root", "4"],
    ]);
    expect((await client.conversations.history({ channel: general.id })).messages).toMatchObject([{ reply_count: 4 }]);
  });

  it.each([Buffer.from("näme: x"), Buffer.from([0xff, 0, 0xfe])])("keeps an upload byte for byte", async (file) => {
    const { slack, client } = await open(serve);
    await client.filesUploadV2({ channel_id: general.id, filename: "recipe.zip", file });
    expect(slack.download(slack.as(ada).sees(general)[0].files[0].id)).toEqual(file);
  });

  it.each([
    [{ error: "fatal_error" }, 0],
    [{ status: 429 }, 0],
    [{ status: 503 }, 0],
    ["reset", 0],
    ["hang", 0],
    ["done-then-reset", 1],
    ["done-then-hang", 1],
  ])("fails once with %j, leaving %i posted", async (outage, posted) => {
    const { slack, client, slackApiUrl } = await open(serve, {}, String(outage).endsWith("hang") ? 500 : 0);
    slack.fail("chat.postMessage", outage);
    await expect(client.chat.postMessage({ channel: general.id, text: "hi" })).rejects.toThrow();
    await slack.until(() => slack.calls[0]?.error);
    expect(slack.as(ada).sees(general)).toHaveLength(posted);
    await new WebClient(BOT_TOKEN, { slackApiUrl }).chat.postMessage({ channel: general.id, text: "hi" });
    expect(slack.as(ada).sees(general)).toHaveLength(posted + 1);
  });

  it("serves a file only to the bot's token, with files:read, from where the bot is", async () => {
    const file = { name: "notes.txt", content: "secret" };
    async function fetched({ token = BOT_TOKEN, removed = false, ...options }) {
      const { slack, client } = await open(serve, { manifest: { events: [], ...options } });
      await slack.as(ada).say(general, "", { file });
      const { messages } = await client.conversations.history({ channel: general.id });
      if (removed) slack.removeBot(general);
      const response = await fetch(messages[0].files[0].url_private, { headers: { authorization: `Bearer ${token}` } });
      return [response.status, await response.text()];
    }
    const signIn = [200, expect.stringContaining("<!DOCTYPE html>")];
    expect(await fetched({})).toEqual([200, "secret"]);
    expect(await fetched({ token: "xoxb-other" })).toEqual(signIn);
    expect(await fetched({ scopes: ["channels:history"] })).toEqual(signIn);
    expect(await fetched({ removed: true })).toEqual(signIn);
  });

  it("lets people react, join and leave only as Slack does", async () => {
    const { slack, client } = await open(serve, { manifest: { events: [] } });
    const [me, room] = [slack.as(ada), channels.private];
    const message = await me.say(room, "hello");
    await me.react(message, "eyes");
    await expect(me.react(message, "eyes")).rejects.toThrow("already reacted");
    await expect(me.join(room)).rejects.toThrow("already in");
    await me.leave(room);
    expect((await client.conversations.members({ channel: room.id })).members).not.toContain(ada.id);
    expect(room.members).toContain(ada.id);
    await expect(me.react(message, "+1")).rejects.toThrow("not in");
    await expect(me.join(room)).rejects.toThrow("private");
    await me.join(room, { invitedBy: ben });
    expect((await client.conversations.history({ channel: room.id })).messages).toMatchObject([
      { subtype: "channel_join", user: ada.id },
      { subtype: "channel_leave", user: ada.id },
      { reactions: [{ name: "eyes", users: [ada.id], count: 1 }] },
    ]);
  });

  it("holds posts to Slack's rate in each channel", async () => {
    const { client } = await open(serve, { rates: true });
    vi.useFakeTimers({ toFake: ["Date"] });
    const post = ({ id }) => client.chat.postMessage({ channel: id, text: "hi" });
    for (let i = 0; i < 5; i++) await post(general);
    await expect(post(general)).rejects.toMatchObject({ retryAfter: 5 });
    await post(channels.private);
    vi.setSystemTime(Date.now() + 5000);
    await post(general);
  });
});

describe.each(["socket", "http"])("a Bolt app over %s", (transport) => {
  async function install(options = {}) {
    const { slack, slackApiUrl, client } = await open(transport === "http" ? "intercept" : "listen", options);
    const door = transport === "http" ? { signingSecret: SIGNING_SECRET } : { socketMode: true, appToken: APP_TOKEN };
    const settings = { token: BOT_TOKEN, ignoreSelf: false, logLevel: LogLevel.ERROR };
    const app = new App({ ...door, ...settings, clientOptions: { ...clientOptions, slackApiUrl } });
    const server = await app.start({ port: 0, host: "127.0.0.1" });
    if (transport === "http") slack.deliverTo(`http://127.0.0.1:${server.address().port}/slack/events`);
    onTestFinished(() => app.stop());
    return { slack, app, client, me: slack.as(ada) };
  }

  it("takes no table in an acknowledgement, and on a socket no frame of 20,480 bytes", async () => {
    const { app, me } = await install();
    const table = { type: "table", rows: [[{ type: "raw_text", text: "a" }]] };
    app.command("/recipe", ({ command: { text }, ack }) =>
      ack(text === "table" ? { blocks: [table] } : "字".repeat(text)),
    );
    await expect(me.command(general, "/recipe table")).rejects.toThrow("a table is undocumented");
    expect(await me.command(general, "/recipe 6700")).toBeDefined();
    const large = await me.command(general, "/recipe 6810").catch((error) => error);
    expect(large instanceof Unacknowledged).toBe(transport === "socket");
  });

  it("shows a command's answer only to the asker, and lets a click replace it", async () => {
    const { slack, app, me } = await install();
    app.command("/draft", ({ ack, command }) => ack({ text: "x", blocks: [section(command.text), button("Next")] }));
    app.action("go", async ({ ack, respond }) => {
      await respond("page 2");
      await ack();
    });
    const answer = await me.command(channels.privateWithoutBot, "/draft a < b for @Ben");
    expect(answer.blocks[0].text.text).toBe(`a &lt; b for <@${ben.id}|ben>`);
    expect(textOf(answer)).toBe("a < b for @Ben\n[Next]");
    expect(slack.as(ben).sees(channels.privateWithoutBot)).toEqual([]);
    await expect(me.click(answer, "Previous")).rejects.toThrow('no "Previous"');
    await me.click(answer, "Next");
    expect(textOf(me.sees(channels.privateWithoutBot))).toBe("page 2");
    expect([...slack.used.commands]).toEqual(["/draft"]);
  });

  it("lets a response URL work five times and a trigger id once, and both expire", async () => {
    const { app, client, me } = await install();
    const commands = [];
    app.command("/draft", ({ ack, command }) => ack(void commands.push(command)));
    await me.command(general, "/draft");
    await me.command(general, "/draft");
    const post = { method: "POST", headers: { "content-type": "application/json" }, body: '{"text":"hi"}' };
    const respond = async ({ response_url }) => (await (await fetch(response_url, post)).json()).error;
    const show = ({ trigger_id }) => client.views.open({ trigger_id, view: form });
    await show(commands[0]);
    await expect(show(commands[0])).rejects.toThrow("exchanged_trigger_id");
    for (let i = 0; i < 5; i++) expect(await respond(commands[0])).toBeUndefined();
    expect(await respond(commands[0])).toBe("used_url");
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 31 * 60_000 });
    await expect(show(commands[1])).rejects.toThrow("expired_trigger_id");
    expect(await respond(commands[1])).toBe("expired_url");
  });

  it("keeps a form open, with what was typed, until the app accepts it", async () => {
    const { app, me } = await install();
    app.shortcut("draft_from_message", async ({ ack, client, body }) => {
      await client.views.open({ trigger_id: body.trigger_id, view: form });
      await ack();
    });
    let values = {};
    app.view("form", ({ ack, view }) => {
      values = view.state.values;
      return ack(
        values.title.value.value === "Digest" ? { response_action: "errors", errors: { title: "Taken" } } : {},
      );
    });
    await me.shortcut(await me.say(general, "every Monday"));
    expect(await me.submit()).toEqual({ Name: "Please complete this required field." });
    expect(await me.submit({ Name: "ci" })).toEqual({ Title: "Taken" });
    expect(await me.submit({ Title: "Other" })).toEqual({});
    expect(values.name.value.value).toBe("ci");
    expect(me.modal()).toBeUndefined();
  });

  it("publishes Home and dispatches what is typed there", async () => {
    const { slack, app, client, me } = await install();
    const search = { ...input("Search"), dispatch_action: true };
    const publish = (text) =>
      client.views.publish({ user_id: ada.id, view: { type: "home", blocks: [search, section(text)] } });
    app.event("app_home_opened", () => publish("Welcome"));
    app.action("value", ({ ack, action }) => publish(`Found ${action.value}`).then(() => ack()));
    await me.openHome();
    await me.type(await slack.until(me.home), "Search", "ci");
    expect(textOf(me.home())).toBe("Search\nFound ci");
  });

  it("sends a mention twice, echoes the bot, and can lose or repeat a delivery", async () => {
    const { slack, app, client } = await install();
    const seen = [];
    app.event(/.*/, async ({ body, context }) => void seen.push({ ...body, retry: context.retryNum ?? 0 }));
    const { ts } = await client.chat.postMessage({ channel: channels.shared.id, text: "card" });
    await client.chat.update({ channel: channels.shared.id, ts, text: "card 2" });
    await slack.until(() => seen.length === 2);
    expect(seen.splice(0).map(({ event }) => event.subtype ?? event.user)).toContain("message_changed");
    slack.loseNextEvent();
    await slack.as(outsider).say(channels.shared, "@Recipebot <b>", { thread: ts });
    await slack.redeliver(0);
    await slack.until(() => seen.length === 4);
    expect(seen.map(({ event, retry }) => `${event.type} ${retry}`).sort()).toEqual([
      "app_mention 0",
      "app_mention 1",
      "message 0",
      "message 1",
    ]);
    expect(new Set(seen.map(({ event_id }) => event_id)).size).toBe(2);
    expect(seen[0]).toMatchObject({
      is_ext_shared_channel: true,
      event: { text: `<@${bot.id}> &lt;b&gt;`, parent_user_id: bot.id, user_team: outsider.team_id },
    });
  });

  it("tells the caller of a missing acknowledgement", async () => {
    const { app, me } = await install({ ackMs: 50 });
    let release = () => {};
    app.command("/recipe", ({ ack }) => new Promise((resolve) => (release = resolve)).then(() => ack("late")));
    await expect(me.command(general, "/recipe")).rejects.toThrow(Unacknowledged);
    release();
    expect(me.sees(general)).toEqual([]);
  });

  it("retries an event until the app is back", async () => {
    const { slack, app, me } = await install({ retryMs: Array(100).fill(200) });
    const heard = [];
    app.message(async ({ message }) => void heard.push(message.text));
    await app.stop();
    const said = me.dm("hello");
    await slack.until(() => slack.deliveries.some(({ acknowledged }) => !acknowledged));
    const server = await app.start({ port: 0, host: "127.0.0.1" });
    if (transport === "http") slack.deliverTo(`http://127.0.0.1:${server.address().port}/slack/events`);
    await said;
    await slack.eventually(() => expect(heard).toEqual(["hello"]));
  });
});
