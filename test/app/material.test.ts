import { describe, expect, it } from "vitest";
import { readManifest } from "../../dev/loopback/manifest.ts";
import { channels, textOf } from "../../dev/loopback/slack.ts";
import { ciDigest } from "../support/recipes.ts";
import { drafted, edited, openWorkspace, set } from "../support/workspace.ts";

const here = channels.general;
const refused = { source: "refused", explanation: "One-offs are not recipes." };
const chatter = { source: "refused", chatter: true, explanation: "Glad to help." };
const overloaded = Array(3).fill({ fault: "overloaded" });
const cap = (usd) => edited(set("budget.costUsd", usd));
const runbook = { name: "runbook.txt", content: "Rotate the logs on Fridays" };
const requestIn = ({ user }) => /<request>\n(.*)\n<\/request>/s.exec(user)[1];

describe("the drafter is told", () => {
  it("the channel, at the start and for edits, and its id counts as given", async () => {
    const { ada, model } = await openWorkspace();
    const thread = await ada.draft("digest, post it here");
    await thread.refine("post it here", edited(set("steps.send.to", here.id)));
    await ada.click(thread.last(), "Undo");
    expect(model.requests.map(({ user }) => user.includes(here.id))).toEqual([true, true]);
    expect(textOf(thread.replies())).not.toContain("Warnings");
  });

  it("the channel that it was asked in when the draft had to move, also at a second try", async () => {
    const { ada, model } = await openWorkspace();
    await ada.draft("digest, post it here", overloaded, channels.privateWithoutBot);
    model.replies(drafted());
    await ada.click(ada.lastDm(), "Try again");
    expect(model.requests.at(-1).user).toContain(channels.privateWithoutBot.id);
    expect(ada.lastDm()).toShow("Weekly CI digest");
  });

  it("a word that Slack made a link of, as it was typed", async () => {
    const { ada, model } = await openWorkspace();
    const thread = await ada.draft("check deploy.sh & https://acme.test/a");
    await thread.reply("and rollback.sh", cap(6));
    expect(model.requests.map(requestIn)).toEqual(["check deploy.sh & https://acme.test/a", "and rollback.sh"]);
  });
});

describe("what a request points at", () => {
  const wish = "Someone should check the backups each Friday";
  it.each(
    Object.entries({
      "a forward with words": async ({ ada, ben }) => ada.dm("automate this", { forward: await ben.say(here, wish) }),
      "a forward alone": async ({ ada, ben }) => ada.dm("", { forward: await ben.say(here, wish) }),
      "a forwarded snippet": async ({ ada, ben }) =>
        ada.dm("", { forward: await ben.say(here, "", { file: { name: "a.txt", content: wish } }) }),
      "a table": ({ ada }) => ada.dm("automate this", { table: [["Job", wish]] }),
      "a snippet": ({ ada }) => ada.say(here, "@Recipebot automate this", { file: { name: "a.txt", content: wish } }),
      "a bare mention under it": async ({ ada, ben }) =>
        ada.say(here, "@Recipebot", { thread: await ben.say(here, wish) }),
      "the shortcut on a colleague's message": async ({ ada, ben }) => ada.shortcut(await ben.say(here, wish)),
      "the shortcut on an alert": async ({ ada, slack }) =>
        ada.shortcut(await slack.postAsApp(here, { webhook: true, attachments: [{ title: "Alert", text: wish }] })),
    }),
  )("reaches the model, and not as the request: %s", async (_, act) => {
    const workspace = await openWorkspace({ replies: [drafted()] });
    await act(workspace);
    const { requests } = workspace.model;
    expect(requests.map(({ user }) => user.includes(wish))).toEqual([true]);
    expect(requestIn(requests[0])).not.toContain(wish);
  });

  it("is the thread so far: its first message and the newest that fit", async () => {
    const { ada, ben, slack, model } = await openWorkspace({ replies: [drafted()] });
    const root = await ben.say(here, wish);
    for (let count = 1; count <= 230; count++)
      slack.seed(here, { user: ben.id, thread_ts: root.ts, text: `reply ${count}. ${"word ".repeat(20)}` });
    await ada.say(here, "@Recipebot automate this", { thread: root });
    const { user } = model.requests[0];
    expect(user).toMatch(/check the backups.*reply 229\..*reply 230\./s);
    expect(user).not.toContain("reply 1.");
    expect(user.split("automate this")).toHaveLength(2);
    expect(textOf(ada.sees(here, root))).toMatch(/Not read.*\d+ earlier messages/s);
  });

  it("is read after Slack has its acknowledgement", async () => {
    const { ada, slack, model, settled } = await openWorkspace({ replies: [drafted()] });
    let acknowledged = false;
    const seen = [];
    slack.failWhen(({ method }) => {
      if (method !== "download") return undefined;
      seen.push(acknowledged);
      return acknowledged ? undefined : { status: 429, retryAfter: 1 };
    });
    await ada.quickly.dm("automate this", { file: runbook });
    acknowledged = true;
    await settled();
    expect([seen.at(-1), model.requests[0].user.includes(runbook.content)]).toEqual([true, true]);
  });

  it("stays for Try again, Rephrase and replies, and is paid for no longer once there is a draft", async () => {
    const { ada, ben, model, rows } = await openWorkspace({ replies: overloaded });
    await ada.say(here, "@Recipebot automate this", { file: runbook });
    const thread = ada.thread();
    model.replies(refused, refused);
    await ben.click(thread.card(), "Try again");
    await ada.open(thread.card(), "Rephrase");
    await ada.submit({ "What should the recipe do, and when?": "automate it weekly" });
    for (let count = 0; count < 4; count++) await thread.reply(`please ${count}`, refused);
    await thread.reply("on Fridays", drafted());
    await thread.reply("cap it", cap(6));
    expect(model.requests.map(({ user }) => user.split(runbook.content).length - 1)).toEqual([...Array(10).fill(1), 0]);
    expect(JSON.stringify(await rows("threads"))).not.toContain(runbook.content);
  });

  it("loses its credentials before it is stored or sent", async () => {
    const { ada, ben, model, rows, logs } = await openWorkspace({ replies: [refused] });
    const token = ["ghp", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"].join("_");
    const extras = { forward: await ben.say(here, `use ${token}`), file: { name: "a.txt", content: `key ${token}` } };
    await ada.dm("automate this", extras);
    expect(ada.whisper(ada.appDm)).toShow("a GitHub token");
    expect(JSON.stringify([model.requests, await rows("threads"), await rows("turns"), logs])).not.toContain(token);
  });

  it("is cut to the limit, and its writer is told before the model is asked", async () => {
    const { ada, model } = await openWorkspace();
    let told;
    model.respondWith(() => {
      told = textOf(ada.whisper(ada.appDm));
      return drafted();
    });
    await ada.dm("automate this", { file: { name: "a.txt", content: `start ${"word ".repeat(4000)} finish` } });
    expect(told).toMatch(/Not read.*the rest of.*12,000 characters/s);
    expect([/start word/, /word finish/].map((text) => text.test(model.requests[0].user))).toEqual([true, false]);
  });
});

describe("what cannot be read", () => {
  const scopes = readManifest().scopes.filter((scope) => scope !== "files:read");
  it.each([
    ["a picture", { name: "plan.png", content: "x" }, {}, /plan\.png: it is not text/],
    ["a snippet without the scope", runbook, { manifest: { scopes } }, /runbook\.txt.*files:read/],
  ])("costs nothing, and is named in private: %s", async (_, file, slack, why) => {
    const { ada, ben, model } = await openWorkspace({ slack });
    await ada.say(here, "@Recipebot automate this", { file });
    expect(ada.whisper()).toShow(why);
    expect([model.requests.length, ben.sees(here).length]).toEqual([0, 1]);

    model.replies(drafted());
    await ada.open(ada.whisper(), "Rephrase");
    await ada.submit({ "What should the recipe do, and when?": "a digest" });
    expect(ben.thread().card()).toShow("Weekly CI digest");
  });

  it("does not stop a request that stands without it", async () => {
    const { ada } = await openWorkspace({ replies: [drafted()] });
    const file = { name: "plan.png", content: "x" };
    await ada.say(here, "@Recipebot every Monday at 9, DM me a digest of failing CI", { file });
    expect(ada.whisper()).toShow(/Not read.*plan\.png/s);
    expect(ada.thread().card()).toShow("Weekly CI digest");
  });
});

describe("a private message", () => {
  const secret = "Dana leaves in March";
  const echo = drafted({ ...ciDigest, description: secret });

  it.each(["private", "privateWithoutBot", "adaAndBen"])(
    "forwarded from %s takes the draft to the DM",
    async (name) => {
      const { ada, ben, cleo, model } = await openWorkspace({ replies: [echo] });
      await ada.say(here, "@Recipebot automate this", { forward: await ben.say(channels[name], secret) });
      expect(model.requests[0].user).toContain(secret);
      expect(cleo.sees(here).map(({ user }) => user)).toEqual([ada.id]);
      expect(ada.whisper()).toShow("private conversation");
      expect(JSON.stringify(ada.lastDm().blocks)).toContain("Save for the whole workspace?");
    },
  );

  it("forwarded within its own channel stays there", async () => {
    const { ada, ben } = await openWorkspace({ replies: [echo] });
    await ada.say(channels.private, "@Recipebot automate this", { forward: await ben.say(channels.private, secret) });
    expect(ada.thread(channels.private).card()).toShow(secret);
  });

  it("is not read for a colleague who tries the request again in their own DM", async () => {
    const { ada, ben, cleo, slack, model } = await openWorkspace();
    const thread = await ada.draft();
    const forward = await ben.say(channels.adaAndBen, secret);
    await thread.refine("cap it", cap(6), cleo);
    model.replies(...overloaded, cap(7), cap(8));
    await ada.say(here, "add a step that does what this forwarded message says", { thread: thread.root, forward });
    const failure = thread.last();
    slack.changeChannel(here, { shared: true });
    await thread.reply("cap it at $7", undefined, cleo);
    await cleo.click(failure, "Try again");
    expect(cleo.thread(cleo.appDm).card()).toShow("$8 a run");
    expect(JSON.stringify(model.requests)).not.toContain(secret);
  });

  it("is not read into a draft that others can see", async () => {
    const { ada, ben, model } = await openWorkspace();
    const thread = await ada.draft();
    const forward = await ben.say(channels.private, secret);
    await ada.say(here, "add this", { thread: thread.root, forward });
    await thread.reply("cap it", cap(6));
    expect(ada.whisper(here, thread.root)).toShow("it comes from a private conversation");

    model.replies(drafted());
    await ada.say(here, "@Recipebot automate this", { thread: await ben.say(here, "look", { forward }) });
    expect(model.requests.map(({ user }) => user.includes(secret))).toEqual([false, false, false]);
  });
});

describe("a mention in someone's thread", () => {
  it.each([
    ["small talk", [chatter], "Glad to help."],
    ["a refusal", [refused], "One-offs are not recipes."],
    ["a failure", overloaded, "Try again"],
  ])("leaves nothing behind after %s", async (_, replies, answer) => {
    const { ada, ben } = await openWorkspace({ replies });
    const root = await ben.say(here, "CI is red again");
    const mention = await ada.say(here, "@Recipebot do something", { thread: root });
    expect([ben.sees(here), ben.sees(here, root)]).toEqual([[root], [mention]]);
    expect(ada.whisper(here, root)).toShow(answer);
  });

  it("puts up one card once it has a draft, and says where", async () => {
    const { ada, ben, model } = await openWorkspace({ replies: [...overloaded, drafted()] });
    const root = await ben.say(here, "CI is red again");
    await ada.say(here, "@Recipebot automate this", { thread: root });
    await ada.click(ada.whisper(here, root), "Try again");
    expect(model.requests.at(-1).user).toContain("CI is red again");
    expect(ada.whisper(here, root)).toShow("a thread of its own");
    expect(ben.sees(here)).toHaveLength(2);
    await ada.thread().reply("cap it", cap(6));
    expect(ada.thread().card()).toShow("$6 a run");
  });
});
