import { describe, expect, it, onTestFinished, vi } from "vitest";
import { bot, channels, guest, textOf } from "../../dev/loopback/slack.ts";
import { drafted, edited, openWorkspace, set } from "../support/workspace.ts";

const here = channels.general;
const cap = (usd) => edited(set("budget.costUsd", usd));
const APPLY = "Apply as a change";
const NEW = "Start a new draft";

describe("a reply under a saved card", () => {
  it("is offered to its writer alone, is not stored, and is applied once", async () => {
    const { ada, ben, model, rows, slack, settled } = await openWorkspace();
    const thread = await ada.saved();
    await thread.reply("cap it at $6", undefined, ben);
    const offer = structuredClone(ben.whisper(here, thread.root));
    expect(offer).toShow("“Weekly CI digest” is saved");
    expect(ada.whisper(here, thread.root)).toBeUndefined();
    expect(JSON.stringify([await rows("turns"), model.requests])).not.toContain("cap it at");

    model.replies(cap(6));
    await Promise.all([ben.quickly.click(offer, APPLY), ben.quickly.click(offer, APPLY)]);
    await settled();
    await slack.eventually(() => expect(textOf(ben.sees(here, thread.root))).toContain("already taken"));
    expect(thread.card()).toShow(/Unsaved draft, from version 1.*\$6 a run/s);
    expect(model.requests).toHaveLength(2);
  });

  it("gets no offer for thanks, from a guest, or when it is only delivered again", async () => {
    const { ada, person, slack } = await openWorkspace();
    const [thread, gus] = [await ada.draft(), person(guest)];
    await thread.reply("cap it", cap(6));
    await thread.save();
    await slack.redeliver();
    for (const thanks of ["Thanks! :tada:", "Thank you so much", "thanks, @Ben!", "Looks good", "+1"])
      await thread.reply(thanks);
    await thread.reply("make it 3pm", undefined, gus);
    expect([ada, gus].map((who) => who.whisper(here, thread.root))).toEqual([undefined, undefined]);
  });

  it("is not applied once it has been deleted", async () => {
    const { ada, slack, model } = await openWorkspace();
    const thread = await ada.saved();
    slack.deleteMessage(await thread.reply("make it 3pm"));
    await ada.click(ada.whisper(here, thread.root), APPLY);
    await slack.eventually(() => expect(ada.whisper(here, thread.root)).toShow("not there any more"));
    expect(model.requests).toHaveLength(1);
  });
});

describe("a DM right after a card", () => {
  async function afterCard() {
    const workspace = await openWorkspace({ replies: [drafted()] });
    const { ada } = workspace;
    await ada.dm("a CI digest");
    return { ...workspace, thread: ada.thread(ada.appDm) };
  }

  it("can be applied to that card, and then no longer starts a draft", async () => {
    const { ada, model, thread, rows } = await afterCard();
    await ada.dm("cap it at $6");
    const offer = structuredClone(ada.lastDm());
    expect([textOf(offer).includes("Is that a change"), model.requests.length]).toEqual([true, 1]);
    model.replies(cap(6));
    await ada.click(offer, APPLY);
    await ada.click(offer, NEW);
    expect(thread.last()).toShow(/cap it at \$6.*Revision 2/s);
    expect([(await rows("threads")).length, model.requests.length]).toEqual([1, 2]);
  });

  it("can start a new draft, with what it carried", async () => {
    const { ada, model, rows } = await afterCard();
    await ada.dm("automate this", { table: [["Fridays", "backups"]] });
    model.replies(drafted());
    await ada.click(ada.lastDm(), NEW);
    expect(model.requests[1].user).toContain("Fridays | backups");
    expect(await rows("threads")).toHaveLength(2);
  });

  it("is a new request after half an hour, or after small talk", async () => {
    const { ada, model } = await afterCard();
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 31 * 60_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    model.replies({ source: "refused", chatter: true, explanation: "Good morning." }, drafted());
    await ada.dm("good morning");
    await ada.dm("another digest");
    expect(model.requests).toHaveLength(3);
  });
});

describe("only at its writer's word", () => {
  it("is an edited request applied, in its newest wording", async () => {
    const { ada, model } = await openWorkspace({ replies: [drafted()] });
    const request = await ada.say(here, "@Recipebot a digest for $5");
    await ada.reword(request, "@Recipebot a digest for $5");
    expect(ada.whisper()).toBeUndefined();
    await ada.reword(request, "@Recipebot a digest for $7");
    const offer = ada.whisper();
    expect(offer).toShow("You edited your message");
    expect(offer).not.toShow(NEW);
    await ada.reword(request, "@Recipebot a digest for $6");
    model.replies(cap(6));
    await ada.click(offer, APPLY);
    expect(model.requests.map(({ user }) => /digest for (\S+)/.exec(user)[1])).toEqual(["$5", "$6"]);
    expect(ada.thread().card()).toShow("$6 a run");
  });

  it("is a message drafted that got its mention by an edit", async () => {
    const { ada } = await openWorkspace({ replies: [drafted()] });
    const said = await ada.say(here, "a digest");
    await ada.reword(said, "a CI digest");
    expect(ada.whisper()).toBeUndefined();
    await ada.reword(said, "@Recipebot a CI digest");
    await ada.click(ada.whisper(), NEW);
    expect(ada.thread().card()).toShow("Weekly CI digest");
  });

  it("is a post through another app drafted, and an app's own never", async () => {
    const { ada, slack, model } = await openWorkspace({ replies: [drafted()] });
    await slack.postAsApp(here, { text: `<@${bot.id}> a digest` });
    await ada.say(here, "@Recipebot a digest", { through: "Zapier" });
    expect([slack.calls.filter(({ method }) => method.startsWith("chat.")).length, model.requests]).toEqual([1, []]);
    await ada.click(ada.whisper(), NEW);
    expect(ada.thread().card()).toShow("Started by @Ada");
  });

  it.each(["ok", "why did this fail?", "@Recipebot stop"])("is “%s” under a run's message drafted", async (text) => {
    const { ada, slack, model } = await openWorkspace();
    const root = slack.seed(ada.appDm, { user: bot.id, text: "May ci-digest go on?" });
    await ada.dm(text, { thread: root });
    expect(ada.whisper(ada.appDm, root)).toShow(/A reply here does nothing.*Start a new draft/s);
    expect(model.requests).toEqual([]);
  });

  it("is a second draft made from a colleague's thread, but not from another", async () => {
    const { ada, ben, model } = await openWorkspace({ replies: [drafted(), drafted()] });
    const [root, other] = [await ben.say(here, "CI is red again"), await ben.say(here, "Backups failed")];
    await ada.say(here, "@Recipebot automate this", { thread: root });
    await ben.say(here, "@Recipebot make it 3pm", { thread: root });
    expect(ben.whisper(here, root)).toShow("Is that a change to “Weekly CI digest”");
    await ada.say(here, "@Recipebot automate this", { thread: other });
    expect(model.requests.map(({ user }) => user.includes("Backups failed"))).toEqual([false, true]);
  });

  it("is a second draft made under the mention that made the first", async () => {
    const { ada, model } = await openWorkspace({ replies: [drafted()] });
    const request = await ada.say(here, "@Recipebot a digest");
    await ada.say(here, "@Recipebot make it 3pm", { thread: request });
    expect(ada.whisper(here, request)).toShow(/Apply as a change.*Start a new draft/s);
    expect(model.requests).toHaveLength(1);
  });
});

describe("words that ask for no draft", () => {
  it("show what was meant in the DM, and cost nothing", async () => {
    const { ada, model, rows } = await openWorkspace();
    for (const [text, shown] of [
      ["help", /Describe an automation.*\/recipe list/s],
      ["What can you do?", "/recipe list"],
      ["list", /incident-review.*video-explainer/s],
      ["Show me all recipes, please", /incident-review.*video-explainer/s],
      ["/recipe list", /incident-review.*video-explainer/s],
      ["search outage", "incident-review"],
      ["show Incident Review", "incident-review"],
    ]) {
      const before = ada.lastDm();
      await ada.dm(text);
      expect(ada.lastDm(), text).not.toBe(before);
      expect(ada.lastDm(), text).toShow(shown);
    }
    expect([model.requests, await rows("turns")]).toEqual([[], []]);
  });

  it.each(["list open pull requests every Monday", "help new people on their first day"])(
    "do not include “%s”",
    async (text) => {
      const { ada } = await openWorkspace({ replies: [drafted()] });
      await ada.dm(text);
      expect(ada.lastDm()).toShow("Weekly CI digest");
    },
  );
});

it.each([1000, 3000])("a /draft of %i words is given back whole, without its credentials", async (count) => {
  const { ada, slack } = await openWorkspace();
  const words = Array.from({ length: count }, (_, index) => `wording${index}`);
  const token = ["ghp", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"].join("_");
  await ada.command(`/draft ${token} ${words.join(" ")}`);
  await slack.eventually(() => expect(textOf(ada.sees(here)).match(/wording\d+/g)).toEqual(words));
  expect(textOf(ada.sees(here))).toContain("a request can have 8,000");
  expect(textOf(ada.sees(here))).not.toContain(token);
});
