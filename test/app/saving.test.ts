import { strFromU8, unzipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { channels } from "../../dev/loopback/slack.ts";
import { ciDigest } from "../support/recipes.ts";
import { cap } from "../support/versions.ts";
import { drafted, edited, openWorkspace, set } from "../support/workspace.ts";

const stored = async ({ rows }) => (await rows("versions")).map((row) => JSON.parse(row.recipe));

describe("Save", () => {
  it("stores exactly the revision on the card, once, and does not claim to start it", async () => {
    const workspace = await openWorkspace();
    const { ada, ben, settled } = workspace;
    const thread = await ada.draft();
    const card = structuredClone(thread.card());
    await Promise.all([ada, ada, ben].map((who) => who.quickly.click(card, "Save")));
    await settled();
    expect(await stored(workspace)).toEqual([drafted().recipe]);
    expect(thread.replies()).toHaveLength(1);
    expect(thread.last()).toShow(/until github.read is connected.*get_recipe/s);
    expect(thread.card()).toShow("Saved as version 1");
    expect(await ben.command("/recipe list")).toShow("ci-digest");
  });

  it("refuses an outdated revision", async () => {
    const workspace = await openWorkspace();
    const thread = await workspace.ada.draft();
    const before = structuredClone(thread.card());
    await thread.reply("cap it", cap(20));
    await workspace.ben.click(before, "Save");
    expect(workspace.ben.whisper()).toShow("now at revision 2");
    expect(thread.card()).toShow("Revision 2");
    expect(await stored(workspace)).toEqual([]);
  });

  it("refuses a draft with errors", async () => {
    const workspace = await openWorkspace();
    const { ada, model } = workspace;
    model.respondWith(() => drafted({ ...ciDigest, project: "nowhere" }));
    const thread = await ada.draft("digest", []);
    expect(thread.card()).toShow(/Errors to fix.*nowhere/s);
    await thread.save();
    expect(ada.whisper()).toShow(/Nothing was saved.*nowhere/s);
    expect(await stored(workspace)).toEqual([]);
  });

  it("refuses a name that a saved recipe or a folder has", async () => {
    const workspace = await openWorkspace();
    const { ada, ben } = workspace;
    await ada.saved();
    await ben.saved({ ...ciDigest, title: "Ben's" });
    expect(ben.whisper()).toShow("/recipe edit ci-digest");
    await ben.saved({ ...ciDigest, name: "video-explainer" });
    expect(ben.whisper()).toShow("as a playbook folder");
    expect(await stored(workspace)).toHaveLength(1);
  });

  it("lets only one of two drafts take a name at the same moment", async () => {
    const workspace = await openWorkspace();
    const { ada, ben, settled } = workspace;
    const [hers, his] = [await ada.draft(), await ben.draft("his", drafted({ ...ciDigest, title: "Ben's" }))];
    await Promise.all([ada.quickly.click(hers.card(), "Save"), ben.quickly.click(his.card(), "Save")]);
    await settled();
    expect(await stored(workspace)).toHaveLength(1);
  });

  it("first says that the whole workspace will see a draft from a private conversation", async () => {
    const { ada } = await openWorkspace();
    const confirmation = async (where) => JSON.stringify((await ada.draft("digest", drafted(), where)).card());
    expect(await confirmation(channels.private)).toContain("Save for the whole workspace?");
    expect(await confirmation(ada.appDm)).toContain("Save for the whole workspace?");
    expect(await confirmation(channels.general)).not.toContain("Save for the whole workspace?");
  });

  it("stops hearing replies, until Refine or a mention starts the next version", async () => {
    const { ada, model } = await openWorkspace();
    const thread = await ada.saved();
    await thread.reply("shipping this today");
    expect(model.requests).toHaveLength(1);
    await thread.reply("@Recipebot cap it", cap(20));
    await thread.reply("no, 30", cap(30));
    await thread.save();
    expect(thread.last()).toShow("version 2");
  });

  it("says that a renamed recipe's old name is still in the catalog", async () => {
    const { ada } = await openWorkspace();
    const thread = await ada.saved();
    await thread.refine("rename it", edited(set("name", "build-digest")));
    await thread.save();
    expect(thread.last()).toShow("ci-digest is still in the catalog");
  });

  it("offers the files to download, and says where they go", async () => {
    const { ada, slack } = await openWorkspace();
    const thread = await ada.saved();
    await ada.click(thread.last(), "Download");
    const [file] = thread.replies().flatMap((message) => message.files ?? []);
    const files = unzipSync(slack.download(file.id));
    expect(strFromU8(files[".github/workflows/ci-digest.yml"])).toContain("Europe/Berlin");
    expect(files).toHaveProperty([".claude/skills/ci-digest/SKILL.md"]);
    expect(thread.last()).toShow(/default branch.*ANTHROPIC_API_KEY/s);
  });

  it("speaks of GitHub Actions only under Download, when a recipe does not need it", async () => {
    const { ada } = await openWorkspace();
    const thread = await ada.draft("digest", drafted({ ...ciDigest, start: { kind: "event", on: "slack.reaction" } }));
    expect(thread.card()).not.toShow("GitHub Actions");
    await thread.save();
    await ada.click(thread.last(), "Download");
    expect(thread.last()).toShow("There is no workflow");
  });

  it("sends a recipe that edits files to GitHub Actions", async () => {
    const { ada } = await openWorkspace();
    const steps = [{ id: "fix", kind: "agent", title: "Fix", prompt: "Fix typos.", tools: ["files.write"] }];
    const thread = await ada.saved({ ...ciDigest, inputs: undefined, steps });
    for (const shown of [thread.card(), thread.last()])
      expect(shown).toShow("it runs on GitHub Actions and not in Recipebot");
  });
});

describe("/recipe edit", () => {
  it("makes the next version", async () => {
    const { ada, ben } = await openWorkspace();
    await ada.saved();
    const thread = await ben.edit("CI Digest");
    await thread.save();
    expect(ben.whisper()).toShow("nothing new to save");
    await thread.reply("cap it", cap(20));
    await thread.save();
    expect(await ada.command("/recipe show ci-digest")).toShow(/version 2.*\$20/s);
  });

  it("explains a folder or an unknown name", async () => {
    const { ada } = await openWorkspace();
    expect(await ada.command("/recipe edit video-explainer")).toShow("edited in its files");
    expect(await ada.command("/recipe edit nothing")).toShow("There is no recipe");
  });

  it("never overwrites a colleague's version, and redoes the edits on top of it", async () => {
    const workspace = await openWorkspace();
    const { ada, ben } = workspace;
    await ada.saved();
    const [hers, his] = [await ada.edit("ci-digest"), await ben.edit("ci-digest")];
    await hers.reply("cap it", cap(20));
    await his.reply("at eight", edited(set("start.cron", "0 8 * * 1")));
    await his.save();
    await hers.save();
    expect(ada.whisper()).toShow("version 2 of ci-digest was saved while");
    await ada.click(ada.whisper(), "Redo my edits on top of it");

    // Undoing the redo brings the conflict back with it.
    await ada.click(hers.last(), "Undo");
    await hers.save();
    expect(await stored(workspace)).toHaveLength(2);
    await ada.click(ada.whisper(), "Redo my edits on top of it");
    await hers.save();
    expect((await stored(workspace)).at(-1)).toMatchObject({ start: { cron: "0 8 * * 1" }, budget: { costUsd: 20 } });
  });
});

describe("a thread's revisions", () => {
  it("can be undone one by one, and a double click undoes one", async () => {
    const { ada } = await openWorkspace();
    const thread = await ada.draft();
    await thread.reply("six", cap(6));
    await thread.reply("seven", cap(7));
    const seven = thread.last();
    await ada.click(seven, "Undo");
    await ada.click(seven, "Undo");
    expect(thread.card()).toShow("$6 a run");
    await ada.click(thread.last(), "Undo");
    expect(thread.card()).toShow(/Revision 5.*\$5 a run/s);
    expect(thread.last().blocks.at(-1)).not.toShow("Undo");
  });

  it("say who asked for each, and any can be gone back to", async () => {
    const { ada, ben } = await openWorkspace();
    const thread = await ada.draft();
    for (const usd of [6, 7, 8, 9, 10, 11]) await thread.refine(`make it ${usd}`, cap(usd), ben);
    const first = await ada.open(thread.card(), "Revisions");
    expect(first).toShow(/Revision 7.*@Ben.*make it 11.*\$10 → \$11/s);
    const second = await ada.open(first, "Next");
    expect(second).toShow(/Revision 1.*@Ada/s);
    await ada.click(second, "Go back to 1");
    expect(thread.card()).toShow(/Revision 8.*\$5 a run/s);
  });

  it("can be read as JSON and as a playbook", async () => {
    const { ada } = await openWorkspace();
    const thread = await ada.draft();
    expect(await ada.open(thread.card(), "View as JSON")).toShow(JSON.stringify(drafted().recipe, null, 2));
    await ada.closeModal();
    expect(await ada.open(thread.card(), "View as playbook")).toShow("List CI failures in {{item}}");
  });

  it("can be discarded by those who worked on them, and reopened", async () => {
    const { ada, ben, model } = await openWorkspace();
    const thread = await ada.draft();
    const before = structuredClone(thread.card());
    await ben.click(thread.card(), "Discard");
    expect(ben.whisper()).toShow("Only someone who wrote or refined");
    await ada.click(thread.card(), "Discard");
    await thread.reply("never mind");
    await ada.click(before, "Save");
    expect(ada.whisper()).toShow("was discarded");
    expect(model.requests).toHaveLength(1);
    await ada.click(thread.card(), "Reopen");
    expect(thread.card()).toShow("Unsaved draft");
  });
});
