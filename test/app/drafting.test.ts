import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { channels, textOf } from "../../dev/loopback/slack.ts";
import { anyRecipe, ciDigest } from "../support/recipes.ts";
import { drafted, edited, gate, openWorkspace, set } from "../support/workspace.ts";

const chatter = { source: "refused", chatter: true, explanation: "Glad to help." };

describe("/draft", () => {
  it("explains itself when empty, and refuses a long description before any spend", async () => {
    const { ada, model, rows } = await openWorkspace();
    expect(await ada.command("/draft")).toShow("Start from a pattern");
    expect(await ada.command(`/draft ${"x".repeat(8001)}`)).toShow("8,001 characters");
    expect([model.requests, await rows("turns")]).toEqual([[], []]);
  });

  it("puts a root up before the model is called, and says what is happening", async () => {
    const { ada, model, slack, settled } = await openWorkspace();
    const repair = gate();
    let rootAtFirstCall;
    model.respondWith(() => {
      rootAtFirstCall ??= textOf(ada.thread().root);
      return model.requests.length === 1 ? drafted({ ...ciDigest, project: "nowhere" }) : repair.opened;
    });
    await ada.quickly.command(channels.general, "/draft a <b> & c");
    await slack.eventually(() => expect(ada.thread().card()).toShow("Fixing what the checks found"));
    expect(rootAtFirstCall).toMatch(/a <b> & c.*Reading the request/s);
    expect(model.requests[0].user).toContain("Europe/Berlin");
    repair.open(edited({ op: "remove", path: "project" }));
    await settled();
    expect(ada.thread().card()).not.toShow("⏳");
  });

  it("shows all that a person needs on the card", async () => {
    const { ada } = await openWorkspace();
    const notes = { assumptions: ["09:00 is a guess"], questions: ["Which branch?"] };
    const inputs = [...ciDigest.inputs, { name: "unused", description: "Unused", default: "x" }];
    const card = (await ada.draft("digest", drafted({ ...ciDigest, inputs }, notes))).card();
    for (const text of [
      "Weekly CI digest",
      "Find failures",
      "to @Ada",
      "at most $25 a month",
      "Checks each repository",
    ]) {
      expect(card).toShow(text);
    }
    expect(card).toShow(/Assumptions.*09:00 is a guess.*Questions.*Which branch\?.*Warnings.*unused/s);
    expect(card).toShow(/until github.read is connected.*Drafting cost \$0\.0\d/s);
    const dates = JSON.stringify(card.blocks).match(/"timestamp":\d+/g);
    const inBerlin = { timeZone: "Europe/Berlin", weekday: "long", hour: "2-digit", minute: "2-digit" } as const;
    expect(dates.map((date) => new Date(date.slice(12) * 1000).toLocaleString("en-GB", inBerlin))).toEqual(
      Array(3).fill("Monday 09:00"),
    );
  });

  it("points to a recipe that already does the job", async () => {
    const { ada } = await openWorkspace();
    await ada.saved();
    const twin = await ada.draft("again", drafted({ ...ciDigest, name: "ci-failures" }));
    expect(twin.card()).toShow("ci-digest in the catalog may already do this");
    expect(twin.card()).toShow("Run ci-digest");
  });

  it("tells the model of the catalog entries that a request or an edit may mean", async () => {
    const { ada, model } = await openWorkspace();
    const thread = await ada.draft("after each outage, do our usual write-up");
    await thread.reply("then run Release Announcement, and the code review", edited());
    expect(model.requests[0].user).toContain("incident-review");
    expect(model.requests[1].user).toMatch(/release-announcement.*pull-request-review/s);
    expect(model.requests[1].user).not.toContain("video-explainer");
  });

  it("joins a public channel", async () => {
    const { ada } = await openWorkspace();
    const thread = await ada.draft("digest", drafted(), channels.publicWithoutBot);
    await thread.reply("cap it", edited(set("budget.costUsd", 20)));
    expect(thread.card()).toShow("$20 a run");
  });

  it.each([
    ["privateWithoutBot", "is not in that conversation"],
    ["adaAndBen", "is not in that conversation"],
    ["shared", "shared with another organisation"],
  ])("moves to the DM from %s, and says so", async (name, why) => {
    const { ada, ben, model } = await openWorkspace();
    model.replies(drafted());
    await ada.command("/draft digest", channels[name]);
    expect(ada.whisper(channels[name])).toShow(why);
    expect(ben.sees(channels[name])).toEqual([]);
    const thread = ada.thread(ada.appDm);
    await thread.reply("cap it", edited(set("budget.costUsd", 20)));
    expect(thread.card()).toShow("$20 a run");
  });

  it("spends nothing when it has nowhere to post", async () => {
    const { ada, slack, model } = await openWorkspace();
    slack.fail("chat.postMessage", { error: "messages_tab_disabled" }, 5);
    await ada.command("/draft digest", channels.privateWithoutBot);
    expect(ada.whisper(channels.privateWithoutBot)).toShow("Invite it to a channel");
    expect(model.requests).toEqual([]);
  });

  it("says why it refuses, and takes a reply as a follow-up", async () => {
    const { ada, model } = await openWorkspace();
    const thread = await ada.draft("remind me about CI once", {
      source: "refused",
      explanation: "One-offs are not recipes.",
    });
    expect(thread.card()).toShow("One-offs are not recipes.");
    await thread.reply("weekly, then", drafted());
    expect(model.requests[1].user).toMatch(/remind me about CI once.*weekly, then/s);
    expect(thread.card()).toShow("Weekly CI digest");
  });

  it("offers Try again after a failure that can pass, and a double click pays once", async () => {
    const { ada, model, settled } = await openWorkspace();
    const thread = await ada.draft("digest", Array(3).fill({ fault: "overloaded" }));
    const failed = structuredClone(thread.card());
    expect(failed).toShow(/overloaded/i);
    model.replies(drafted());
    await Promise.all([ada.quickly.click(failed, "Try again"), ada.quickly.click(failed, "Try again")]);
    await settled();
    expect(thread.card()).toShow("Weekly CI digest");
    expect(model.requests).toHaveLength(4);
  });

  it("offers no Try again where the words are at fault", async () => {
    const { ada } = await openWorkspace();
    const thread = await ada.draft("digest", { fault: "refusal" });
    expect(thread.card()).toShow(/declined.*Rephrase/s);
    expect(thread.card()).not.toShow("Try again");
  });
});

describe("a thread", () => {
  it("hears its author and refiners, and others only when they mention the bot", async () => {
    const { ada, ben, cleo, model, rows } = await openWorkspace();
    const thread = await ada.draft();
    await thread.reply("looks nice to me", undefined, ben);
    expect(JSON.stringify(await rows("turns"))).not.toContain("looks nice");
    expect(model.requests).toHaveLength(1);

    await thread.reply("@Recipebot cap it at $6", edited(set("budget.costUsd", 6)), ben);
    expect(thread.last()).toShow("Asked for by @Ben");
    await thread.reply("no, $7", edited(set("budget.costUsd", 7)), ben);
    await thread.refine("$8", edited(set("budget.costUsd", 8)), cleo);
    await thread.reply("$9", edited(set("budget.costUsd", 9)), cleo);
    expect(thread.card()).toShow(/Revision 5.*\$9 a run/s);
    expect(model.requests).toHaveLength(5);
  });

  it("hears a reply that was also sent to the channel", async () => {
    const { ada, model } = await openWorkspace();
    const thread = await ada.draft();
    model.replies(edited(set("budget.costUsd", 6)));
    await ada.say(channels.general, "cap it", { thread: thread.root, alsoToChannel: true });
    expect(thread.card()).toShow("$6 a run");
  });

  it("answers chatter only to its writer", async () => {
    const { ada } = await openWorkspace();
    const thread = await ada.draft();
    await thread.reply("thanks!", chatter);
    expect(thread.replies()).toEqual([]);
    expect(ada.whisper(channels.general, thread.root)).toShow("Glad to help.");
    expect(thread.card()).toShow("Revision 1");
  });

  it("makes no revision for a question, or for an edit that changes nothing", async () => {
    const { ada } = await openWorkspace();
    const thread = await ada.draft();
    await thread.reply("when does it run?", { edits: [], explanation: "On Mondays." });
    expect(thread.last()).toShow(/On Mondays.*Nothing changed/s);
    await thread.reply("cap it at $5", edited(set("budget.costUsd", 5)));
    expect(thread.last()).toShow("Nothing changed");
    expect(thread.card()).toShow("Revision 1");
  });

  it("takes yes as an answer to an open question", async () => {
    const { ada, model } = await openWorkspace();
    const thread = await ada.draft("digest", drafted(ciDigest, { questions: ["Is main the only branch?"] }));
    await thread.reply("yes", { edits: [], settled: ["Q1"], explanation: "Noted." });
    expect(model.requests[1].user).toContain("Is main the only branch?");
    expect(thread.card()).not.toShow("Is main the only branch?");
  });

  it("sets removals apart, and keeps warning of an id that nobody gave", async () => {
    const { ada } = await openWorkspace();
    const thread = await ada.draft();
    await thread.reply("send it to the lead", edited(set("steps.send.to", "U0INVENT01")));
    await thread.reply("always send", edited({ op: "remove", path: "steps.send.when" }));
    expect(thread.last()).toShow(/Removed.*at least one failure/s);
    expect(thread.card()).toShow(/Warnings.*U0INVENT01/s);
  });

  it("keeps a credential from the model, the store, the log and its own messages", async () => {
    const { ada, model, slack, rows, logs } = await openWorkspace();
    const token = ["ghp", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"].join("_");
    const thread = await ada.draft(`digest, use ${token}`);
    await thread.refine(`token is ${token}`, edited(set("budget.costUsd", 6)));
    expect(ada.whisper()).toShow("held a GitHub token");
    const stored = await Promise.all(["threads", "turns", "revisions"].map(rows));
    expect(JSON.stringify([model.requests, stored, logs, slack.calls])).not.toContain(token);
  });

  it("lets nothing that a person or the model wrote ping anyone", async () => {
    const { ada, slack } = await openWorkspace();
    const loud = "<!channel> <@U0BEN00001> @here <!subteam^S01PLAT001|@platform> <https://evil.test|bank.test>";
    const steps = [{ id: "say", kind: "notify", title: loud, to: "U0BEN00001", message: loud, when: loud }];
    const recipe = { ...ciDigest, title: loud, description: loud, triggers: [loud.slice(0, 99)], steps };
    const thread = await ada.draft("@Ben @channel look", drafted(recipe, { explanation: loud, questions: [loud] }));
    await thread.refine(loud, { ...edited(set("description", `New ${loud}`)), explanation: loud });
    await thread.reply("why?", { edits: [], explanation: loud });
    await thread.save();
    for (const line of ["list", "show ci-digest", "history ci-digest"]) await ada.command(`/recipe ${line}`);
    expect(thread.card()).toShow("@channel @Ben @here @platform bank.test (https://evil.test)");
    expect(new Set(slack.pings.map((ping) => ping.who))).toEqual(new Set([ada.id]));
    expect(await ada.command("/recipe show ci-digest recipe.json")).toShow(loud);
  });

  it("shows any recipe, however large or faulty, in blocks that Slack takes", async () => {
    const { ada, model } = await openWorkspace({ teamFile: { drafting: { perPersonDayUsd: 50 } } });
    const long = (text) => `${text} ${"wordy & <b> ".repeat(11)}`;
    const steps = Array.from({ length: 55 }, (_, index) => ({
      id: `s${index}`,
      kind: "agent",
      title: long(index),
      when: long(""),
      prompt: "{{nope}}",
    }));
    const notes = {
      explanation: long("").repeat(9),
      assumptions: Array(9).fill(long("")),
      questions: Array(9).fill(long("")),
    };
    const thread = await ada.draft();
    for (const recipe of [{ ...ciDigest, steps }, ...fc.sample(anyRecipe, 12)]) {
      model.respondWith(() => drafted(recipe, notes));
      await thread.reply("start over");
      expect(thread.last()).toShow("Revision");
      expect(await ada.open(thread.card(), "View as playbook")).toShow(recipe.name);
      await ada.closeModal();
      expect(await ada.open(thread.card(), "Edit by hand")).toShow("When");
      await ada.closeModal();
    }
  });
});

describe("other ways in", () => {
  it("starts a draft from a DM", async () => {
    const { ada, model } = await openWorkspace();
    model.replies(drafted());
    await ada.dm("a weekly CI digest");
    expect(ada.lastDm()).toShow("Weekly CI digest");
  });

  it("starts one draft from a mention, which arrives as two events", async () => {
    const { ada, model } = await openWorkspace();
    model.replies(drafted());
    await ada.say(channels.general, "@Recipebot a weekly CI digest");
    expect(ada.sees(channels.general).map(textOf)).toEqual([
      expect.any(String),
      expect.stringContaining("Weekly CI digest"),
    ]);
    expect(model.requests.map(({ user }) => user.includes("U0RECIPE01"))).toEqual([false]);
  });

  it("starts a draft from someone's message, by the shortcut", async () => {
    const { ada, ben, model } = await openWorkspace();
    const wish = await ben.say(channels.general, "I wish we had a CI digest");
    model.replies(drafted());
    await ada.shortcut(wish);
    expect(model.requests[0].user).toContain("I wish we had a CI digest");
    expect(ada.thread().card()).toShow("Started by @Ada");
  });
});

describe("the daily caps", () => {
  it("hold under concurrent requests, and say when they reset", async () => {
    const drafting = { perPersonDayUsd: 0.15, perWorkspaceDayUsd: 0.2 };
    const { ada, ben, model, settled, rows } = await openWorkspace({ teamFile: { drafting } });
    model.respondWith(() => drafted(ciDigest, { padding: "x".repeat(9000) }));
    for (let round = 0; round < 4; round++) {
      await Promise.all(
        [ada, ben, ada, ben, ada, ben].map((who) => who.quickly.command(channels.general, "/draft digest")),
      );
      await settled();
    }
    const price = ({ usage }) =>
      (usage.input_tokens * 2 +
        usage.output_tokens * 10 +
        usage.cache_creation_input_tokens * 4 +
        usage.cache_read_input_tokens * 0.1) /
      1e6;
    const billed = model.requests.map(price).reduce((sum, usd) => sum + usd);
    expect(billed).toBeGreaterThan(0.1);
    expect(billed).toBeLessThanOrEqual(0.2);
    expect((await rows("spend")).find(({ scope }) => scope.startsWith("workspace")).micros / 1e6).toBeCloseTo(
      billed,
      4,
    );
    expect(ada.thread().card()).toShow("resets at midnight UTC");
  });

  it.each([
    ["perPersonDayUsd", "Your drafting budget for today ($0.05)"],
    ["perWorkspaceDayUsd", "The workspace's drafting budget for today ($0.05)"],
    ["perRequestUsd", "may cost at most $0.05"],
  ])("name %s when it is what cut an answer short", async (cap, named) => {
    const { ada, model } = await openWorkspace({ teamFile: { drafting: { [cap]: 0.05 } } });
    const thread = await ada.draft("digest", { fault: "max_tokens" });
    expect(thread.card()).toShow("cut the model off");
    expect(thread.card()).toShow(named);
    expect(model.requests).toHaveLength(1);
  });
});
