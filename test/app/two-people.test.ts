import { describe, expect, it } from "vitest";
import { digestWith } from "../recipe/fixtures.ts";
import { drafted, edited, gate, openWorkspace, set } from "../support/workspace.ts";

const PROMPT = "Merge {{steps.repos}}. Keep it under 200 words. Write in English.";
const prompt = (old, replacement) => set("steps.digest.prompt", PROMPT.replace(old, replacement));
const newest = async ({ rows }) =>
  JSON.parse((await rows("versions")).toSorted((a, b) => a.version - b.version).at(-1).recipe);

/** Ada saves her edits first, and Ben redoes his on top of them. */
async function redone(hers, his) {
  const workspace = await openWorkspace();
  const { ada, ben } = workspace;
  await ada.saved(digestWith(set("steps.digest.prompt", PROMPT)));
  const [first, second] = [await ada.edit("ci-digest"), await ben.edit("ci-digest")];
  await first.reply("hers", edited(...hers));
  await second.reply("his", edited(...his));
  await first.save();
  await second.save();
  await ben.click(ben.whisper(), "Redo my edits on top of it");
  return { ...workspace, thread: second };
}

describe("Redo", () => {
  it("keeps both people's triggers and sentences", async () => {
    const { thread, ...workspace } = await redone(
      [set("triggers.1", "build report"), prompt("200", "300")],
      [set("triggers.1", "red builds"), prompt("English", "German")],
    );
    expect(thread.card()).not.toShow("both sides");
    await thread.save();
    const { triggers, steps } = await newest(workspace);
    expect(triggers).toEqual(["ci digest", "build report", "red builds"]);
    expect(steps[1].prompt).toBe("Merge {{steps.repos}}. Keep it under 300 words. Write in German.");
  });

  it("shows both sides of a clash before Save, and can take the colleague's", async () => {
    const { thread, ben, ...workspace } = await redone(
      [prompt("200", "300")],
      [prompt("200", "50"), set("title", "News")],
    );
    for (const shown of [thread.card(), thread.last()]) {
      expect(shown).toShow(/both sides \(version 2 → this draft\).*under 300 words.*→.*under 50 words/s);
    }
    await ben.click(thread.card(), "Use version 2 for these");
    expect(thread.card()).not.toShow("both sides");
    await thread.save();
    expect(await newest(workspace)).toMatchObject({
      title: "News",
      steps: { 1: { prompt: PROMPT.replace("200", "300") } },
    });
  });

  it("keeps showing a clash through other edits, until it is settled", async () => {
    const { thread, ben } = await redone([prompt("200", "300")], [prompt("200", "50")]);
    await thread.reply("cap it", edited(set("budget.costUsd", 9)));
    await ben.open(thread.card(), "Edit by hand");
    await ben.submit({ Title: "News" });
    expect(thread.card()).toShow(/both sides.*under 300 words/s);
    await ben.click(thread.card(), "Use version 2 for these");
    expect(thread.card()).toShow(/News.*\$9 a run/s);
    await ben.click(thread.last(), "Undo");
    await thread.reply("a hundred", edited(prompt("200", "100")));
    expect(thread.card()).not.toShow("both sides");
  });

  it("shows the colleague's words in a step that this thread removed", async () => {
    const { thread } = await redone(
      [set("steps.send.message", "Hers: {{steps.digest}}")],
      [{ op: "remove", path: "steps.send" }],
    );
    expect(thread.card()).toShow(/both sides.*Removed step “Send it”.*Hers: /s);
  });

  it.each([false, true])("can go back to revision 1 and save it (saved the merge first: %s)", async (savesFirst) => {
    const { thread, ben, ...workspace } = await redone([prompt("200", "300")], [set("title", "News")]);
    if (savesFirst) await thread.save();
    await ben.click(await ben.open(thread.card(), "Revisions"), "Go back to 1");
    for (const shown of [thread.last(), thread.card()])
      expect(shown).toShow("Saving it undoes what that version changed");
    await thread.save();
    expect(await newest(workspace)).toMatchObject({ title: "Weekly CI digest", steps: { 1: { prompt: PROMPT } } });
  });
});

describe("two open forms", () => {
  async function bothOpen(recipe = digestWith(set("steps.digest.prompt", PROMPT))) {
    const workspace = await openWorkspace();
    const thread = await workspace.ada.draft("digest", drafted(recipe));
    for (const who of [workspace.ada, workspace.ben]) await who.open(thread.card(), "Edit by hand");
    return { ...workspace, thread };
  }

  it("keep one's schedule and the other's zone", async () => {
    const { ada, ben, thread } = await bothOpen();
    await ada.submit({ Days: ["Tuesday"], Time: "07:00" });
    expect(await ben.submit({ "Time zone": "Asia/Tokyo" })).toEqual({});
    expect(thread.card()).toShow("Tuesdays at 07:00 (Asia/Tokyo)");
  });

  it("say that a zone clashes when both add a schedule", async () => {
    const { ada, ben, thread } = await bothOpen(digestWith(set("start", { kind: "manual" })));
    for (const who of [ada, ben]) await who.choose("When", "Daily or weekly");
    await ada.submit({ Days: ["Tuesday"], Time: "07:00" });
    // With no schedule, each form offers its own person's zone, so Ada's is news to Ben.
    expect(Object.keys(await ben.submit({ "Time zone": "Asia/Tokyo" }))).toEqual(["Time zone"]);
    await ben.submit();
    expect(thread.card()).toShow("Tuesdays at 07:00 (Asia/Tokyo)");
  });

  it("name the person in a picker that clashes", async () => {
    const { ada, ben, thread } = await bothOpen();
    await ada.submit({ "Send it: to": "@Cleo" });
    expect(await ben.submit({ "Send it: to": "#random" })).toEqual({
      "Send it: to": expect.stringContaining("changed this to “@Cleo”"),
    });
    await ben.submit();
    expect(thread.card()).toShow("to #random");
  });

  it("merge a list and a text", async () => {
    const { ada, ben, thread } = await bothOpen();
    await ada.submit({ Triggers: "ci digest\nhers", "Write the digest: prompt": PROMPT.replace("200", "300") });
    await ben.submit({ Triggers: "ci digest\nhis", "Write the digest: prompt": `${PROMPT} Be kind.` });
    expect(await ada.open(thread.card(), "View as JSON")).toShow(
      /"hers",\s+"his".*under 300 words\. Write in English\. Be kind\./s,
    );
  });

  it("say which box clashes, keep what was typed, and replace only when told again", async () => {
    const { ada, ben, thread } = await bothOpen();
    await ada.submit({ Title: "Hers", Days: ["Tuesday"], Time: "07:00" });
    expect(await ben.submit({ Title: "His", "Most dollars a run": "9" })).toEqual({
      Title: expect.stringContaining("changed this to “Hers”"),
    });
    expect(thread.card()).toShow(/Hers.*Revision 2/s);
    expect(await ben.submit()).toEqual({});
    expect(thread.card()).toShow(/His.*Tuesdays at 07:00.*\$9 a run/s);
  });

  it("quote the words that clash, wherever they are in a long text", async () => {
    const long = `Merge {{steps.repos}}. ${"Be exact. ".repeat(60)}Use 200 words.`;
    const { ada, ben } = await bothOpen(digestWith(set("steps.digest.prompt", long)));
    const box = "Write the digest: prompt";
    await ada.submit({ [box]: long.replace("200", "300") });
    expect(await ben.submit({ [box]: long.replace("200", "50") })).toEqual({
      [box]: expect.stringContaining("Use 300 words"),
    });
  });

  it("give back a zone once the schedule is gone", async () => {
    const { ada, ben } = await bothOpen();
    await ada.submit({ When: "On demand" });
    expect(await ben.submit({ "Time zone": "Asia/Tokyo" })).toEqual({});
    await ben.closeModal();
    expect(ben.modal()).toShow(/which you typed:.*Asia\/Tokyo/s);
  });

  it("give back what was typed for a step that is gone", async () => {
    const { ada, ben, thread } = await bothOpen();
    await thread.reply("no message", edited({ op: "remove", path: "steps.send" }));
    await ben.submit({ "Send it: message": "My careful words", Title: "His" });
    expect(ben.modal()).toShow("no longer has a box that you changed");
    await ben.closeModal();
    expect(ben.modal()).toShow("My careful words");
    await ben.submit();
    expect(ada.thread().card()).toShow("His");
  });

  it("show a clash with a change that was still in the queue", async () => {
    const { ada, ben, thread, model, settled, slack } = await bothOpen();
    const answer = gate();
    model.respondWith(() => answer.opened.then(() => edited(set("title", "Hers"), set("start.cron", "0 7 * * 2"))));
    await ada.quickly.say(thread.root.channel, "rename it", { thread: thread.root });
    await slack.until(() => model.requests.length === 2);
    await ben.quickly.submit({ Title: "His", "Time zone": "UTC" });
    answer.open();
    await settled();
    expect(thread.card()).toShow(/Tuesdays at 07:00 \(UTC\).*both sides \(revision 2 → this draft\).*“Hers” → “His”/s);
  });
});
