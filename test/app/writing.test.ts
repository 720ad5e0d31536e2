import { readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { describe, expect, it } from "vitest";
import * as cast from "../../dev/loopback/slack.ts";
import { getRecipe } from "../../src/catalog/get-recipe.ts";
import { readSettings } from "../../src/config.ts";
import { openServices } from "../../src/services.ts";
import { openTerminal } from "../support/cli.ts";
import { drafted, openWorkspace } from "../support/workspace.ts";

const { channels, textOf } = cast;
const FRONT = "---\nname: rotate-logs\ndescription: Use when: the disk fills\ntriggers: disk full\n---\n";
const BODY =
  "\n# Rotate the logs\n\n1. Stop <the> service & wait.  \n\n\n\n2. Move {{steps.x}} away.\n\n\n\n3. Tell @here";
const md = (content, name = "logs.md") => ({ file: { name, content } });
const replace = (old, fresh) => ({ edits: [{ old, new: fresh }], explanation: "Done as asked." });
const long = (count, word = "Check") =>
  Array.from(
    { length: count },
    (_, at) => `## Part ${at}\n\n${word} the queue on host${at}. ${"Then wait. ".repeat(16)}\n\n`,
  ).join("");

async function openWriting(options) {
  const workspace = await openWorkspace(options);
  const { ada, env, store } = workspace;
  return {
    ...workspace,
    async upload(content = FRONT + BODY, name = undefined, who = ada) {
      await who.dm("", md(content, name));
      return who.thread(who.appDm);
    },
    /** What an agent is given. */
    async served(recipe = "rotate-logs") {
      const { catalog } = openServices(readSettings(env), { opened: store() });
      const text = await getRecipe(catalog, { recipe });
      expect(catalog.find(recipe)).toEqual({ recipe: undefined });
      catalog.close();
      return text;
    },
  };
}

describe("a Markdown file in the DM", () => {
  it("is saved, served, shown and downloaded word for word, with no model", async () => {
    const { ada, ben, upload, served, model, slack } = await openWriting({ env: { ANTHROPIC_API_KEY: undefined } });
    const thread = await upload();
    expect(thread.card()).toShow(/Rotate the logs.*rotate-logs.*Use when: the disk fills.*disk full/s);
    expect(await ada.open(thread.card(), "View as playbook")).toShow("Move {{steps.x}} away");
    await thread.save();
    expect(await served()).toBe(BODY);
    for (const shown of [thread.card(), await ben.command("/recipe show rotate-logs")]) {
      expect(JSON.stringify(shown).match(/"Run now"/g)).toHaveLength(1);
      expect(shown).not.toShow("Turn on");
    }
    await ada.click(thread.card(), "Download");
    const zip = slack.download(thread.replies().find(({ files }) => files).files[0].id);
    expect(strFromU8(unzipSync(zip)[".claude/skills/rotate-logs/SKILL.md"]).endsWith(`---\n${BODY}`)).toBe(true);
    expect(model.requests).toEqual([]);
  });

  it("runs as a playbook, from its card and by command, and cannot be turned on", async () => {
    const { ada, upload, model } = await openWriting();
    model.respondToSteps(() => ({ result: "The logs are moved." }));
    const thread = await upload();
    await thread.save();
    await ada.open(thread.card(), "Run now");
    await ada.submit();
    await ada.command("/recipe run rotate-logs on host7");
    expect(textOf(ada.sees(ada.appDm)).split("The logs are moved.")).toHaveLength(3);
    await ada.command("/recipe on rotate-logs");
    await expect.poll(() => textOf(ada.modal())).toContain("no schedule");
  });

  it("comes back from a backup, and is exported from there", async () => {
    const { upload, env } = await openWriting();
    await (await upload()).save();
    const [old, fresh] = [await openTerminal(env), await openTerminal()];
    await old.run("backup", "all.jsonl");
    await fresh.run("restore", join(old.cwd, "all.jsonl"));
    expect(await fresh.run("export", "--all", "--to", "out")).toMatchObject({ code: 0 });
    expect(readFileSync(join(fresh.cwd, "out/rotate-logs/RECIPE.md"), "utf8").split("---\n")[2]).toBe(BODY);
  });

  it("without frontmatter is named and described in a form", async () => {
    const { ada, upload, served } = await openWriting();
    const thread = await upload(BODY, "Rotate_Logs.md");
    await thread.save();
    expect(ada.whisper(ada.appDm)).toShow("no description");
    await ada.open(thread.card(), "Name and describe it");
    await ada.submit({ Description: "For a full disk", Triggers: "disk full\nlogs" });
    expect(thread.card()).not.toShow("Name and describe it");
    await thread.save();
    expect(await served()).toBe(BODY);
    expect(await ada.command("/recipe search disk")).toShow("rotate-logs");
  });

  it.each([
    ["broken frontmatter", "---\nname: x\n# Title", /logs\.md, line 1: The frontmatter never ends/],
    ["code as frontmatter", "---js\n{}\n---\nText", /never run as code/],
    ["no text", FRONT, /no text/],
    ["another encoding", Buffer.from("\ufeff# Logs", "utf16le"), /not UTF-8/],
    ["over 1 MB", "x".repeat(1024 * 1024 + 1), /over 1 MB/],
  ])("is refused for %s", async (_, content, why) => {
    const { ada, rows } = await openWriting();
    await ada.dm("", md(content));
    expect(ada.lastDm()).toShow(why);
    expect(await rows("revisions")).toEqual([]);
  });

  it("loses its credentials before it is stored, and the card says where", async () => {
    const { upload, rows } = await openWriting();
    const token = `ghp_${"a1B2".repeat(9)}`;
    const thread = await upload(`${FRONT}# Logs\n\nUse ${token} here`);
    expect(thread.card()).toShow("taken out of the text, on line 8");
    expect(JSON.stringify([await rows("revisions"), await rows("turns"), await rows("threads")])).not.toContain(token);
  });

  it("that names a saved playbook makes its next version, and cannot take a recipe's name", async () => {
    const { ada, ben, upload, served } = await openWriting();
    await (await upload()).save();
    const thread = await upload(FRONT + BODY.replace("Stop", "Halt"), "other.md", ben);
    expect(thread.card()).toShow("from version 1");
    expect(thread.last()).toShow(/line 9.*Stop.*→.*Halt/s);
    await thread.save(ben);
    const history = await ada.command("/recipe history rotate-logs");
    expect(history).toShow(/Version 2.*Halt/s);
    await ada.click(history, "Restore version 1");
    expect(await served()).toBe(BODY);

    await ada.saved();
    await (await upload(FRONT.replace("rotate-logs", "ci-digest") + BODY, "third.md")).save();
    expect(ada.whisper(ada.appDm)).toShow("already in the catalog");
  });

  it("is offered in place of the one that was just sent under its name", async () => {
    const { ada, upload, rows } = await openWriting();
    const thread = await upload(BODY);
    await ada.dm("", md(`${BODY} again`));
    await ada.click(ada.lastDm(), "Replace the text");
    expect(thread.card()).toShow("Revision 2");
    expect(await rows("threads")).toHaveLength(1);
  });
});

describe("what may also be material", () => {
  it.each([
    ["a snippet", (ada) => ada.dm("", md(BODY, "logs.txt")), "Rotate the logs"],
    ["a long text", (ada) => ada.dm(long(45)), "host44"],
  ])("%s is offered as both, and taken once", async (_, send, words) => {
    const { ada, ben, model, rows } = await openWriting({ replies: [drafted()] });
    await send(ada);
    expect([await rows("turns"), model.requests]).toEqual([[], []]);
    const offer = structuredClone(ada.lastDm());
    await ada.click(offer, "Keep as a playbook");
    await ada.click(offer, "Draft a recipe from it");
    expect((await rows("revisions")).map(({ revision }) => revision.includes(words))).toEqual([true]);
    expect(model.requests).toEqual([]);

    await send(ben);
    await ben.click(ben.lastDm(), "Draft a recipe from it");
    expect(model.requests[0].user).toContain(words);
  });

  it("is material when the words ask for a draft, and a playbook when they ask for one", async () => {
    const { ada, ben, model } = await openWriting({ replies: [drafted()] });
    await ada.dm("automate this", md(FRONT + BODY));
    await ben.say(channels.general, "@Recipebot save this as a playbook", md(FRONT + BODY, "logs.txt"));
    expect(model.requests).toHaveLength(1);
    expect(ben.thread().card()).toShow("kept word for word");
  });
});

describe("/recipe new", () => {
  it("asks for what is missing, and puts the draft where it was typed", async () => {
    const { ada, served } = await openWriting();
    await ada.command("/recipe new");
    expect(JSON.stringify(await ada.submit({ Name: "release notes", Text: "Do it" }))).toMatch(/no description/);
    await ada.submit({ Name: "", Text: FRONT + BODY });
    await ada.thread().save();
    expect(await served()).toBe(BODY);
    await ada.command("/recipe new rotate-logs");
    expect(JSON.stringify(await ada.submit({ Description: "x", Text: "y" }))).toMatch(/already in the catalog/);
    expect(await ada.command("/recipe new hire")).toShow("new hire");
  });
});

describe("changing a playbook", () => {
  it("by Refine touches only what is replaced, after one repair at most", async () => {
    const { upload, served, model } = await openWriting();
    const body = BODY.replaceAll("\n", "\r\n");
    const thread = await upload(FRONT + body);
    model.replies(replace("absent", "x"), replace("absent", "x"));
    await thread.reply("halt it");
    expect(thread.last()).toShow(/not in the text.*still at revision 1/s);
    model.replies(replace("e", "x"));
    await thread.refine("halt it", replace("logs\n\n1. Stop", "logs\n\n1. Halt"));
    await thread.reply("what does it do?", { edits: [], explanation: "It rotates logs." });
    expect(thread.last()).toShow(/It rotates logs.*still at revision 2/s);
    await thread.save();
    expect(await served()).toBe(body.replace("Stop", "Halt"));
    expect(model.requests).toHaveLength(5);
  });

  it("by an upload is for those who work on it, and two people's versions merge", async () => {
    const { ada, ben, upload, served } = await openWriting();
    await (await upload()).save();
    const ours = await ada.edit("rotate-logs");
    await ben.say(channels.general, "", { ...md("Mine"), thread: ours.root });
    expect(ours.card()).toShow("Revision 1");
    await ada.say(channels.general, "", { ...md(FRONT + BODY.replace("Stop", "Halt")), thread: ours.root });
    const theirs = await ben.edit("rotate-logs");
    await theirs.reply("ask", replace("Tell", "Ask"));
    await theirs.save();
    await ours.save();
    await ada.click(ada.whisper(), "Redo my edits on top of it");
    await ours.save();
    expect(await served()).toBe(BODY.replace("Stop", "Halt").replace("Tell", "Ask"));
    await ada.say(channels.general, "", { ...md("Late"), thread: ours.root });
    expect(ada.whisper(channels.general, ours.root)).toShow("replace the whole text");
  });

  it("of 1 MB is approved, read, refined on its passages, replaced and archived", { timeout: 120_000 }, async () => {
    const { ben, upload, served, model } = await openWriting({ teamFile: { approvers: [cast.ben.id] } });
    const body = long(4600);
    expect(body.length).toBeGreaterThan(1_000_000);
    const thread = await upload(FRONT + body);
    await thread.reply("zzz");
    expect(thread.last()).toShow("nothing was spent");
    await thread.reply("skip host3210", replace("Check the queue on host3210.", "Skip it."));
    expect(model.requests.map(({ user }) => [user.includes("host3210."), user.length < 20_000])).toEqual([
      [true, true],
    ]);
    await thread.save();
    const request = ben.lastDm();
    expect(request).toShow(/10 further parts.*only the start/s);
    await ben.click(request, "Read in full");
    await expect.poll(() => textOf(ben.modal()), { timeout: 60_000 }).toMatch(/Page 1 of \d{3}/);
    await ben.click(request, "Accept");
    expect((await served()) === body.replace("Check the queue on host3210.", "Skip it.")).toBe(true);

    await (await upload(FRONT + long(4600, "Drain"), "new.md", ben)).save(ben);
    const history = await ben.command("/recipe history rotate-logs");
    expect(history).toShow(/Version 2.*Drain/s);
    await ben.click(history, "Archive");
    await expect(served()).rejects.toThrow("not in the catalog");
  });
});

it("says how to write a playbook when it is asked to keep what it cannot, and drafts nothing instead", async () => {
  const { ada, ben, model } = await openWriting();
  const runbook = await ben.say(channels.general, "1. Stop it. 2. Move the logs. 3. Start it again.");
  for (const extras of [{}, md("%PDF", "Runbook.pdf"), { forward: runbook }]) {
    const { ts } = await ada.dm("Please save this as a playbook", extras);
    expect(ada.sees(ada.appDm).filter((answer) => answer.ts > ts)).toShow("as a Markdown or text file");
  }
  await ada.say(channels.general, "@Recipebot save this as a playbook", { thread: runbook });
  expect(ada.whisper(channels.general, runbook)).toShow("/recipe new");
  expect(model.requests).toEqual([]);
});
