import { appendFileSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { API_KEY, createFakeModel } from "../../dev/loopback/model.ts";
import { SCRIPT } from "../../src/export/actions/script.ts";
import { withHashes } from "../../src/export/hashes.ts";
import { agent, call, recipeOf, writeFiles } from "../export/support.ts";
import { openTerminal } from "../support/cli.ts";
import { ciDigest } from "../support/recipes.ts";
import { edited, openWorkspace, set } from "../support/workspace.ts";

const costly = { ...ciDigest, budget: { costUsd: 9 } };

async function withModel() {
  const model = createFakeModel();
  onTestFinished(model.close);
  return { model, ...(await openTerminal({ ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: await model.listen() })) };
}

describe("the commands that read", () => {
  it("work on the bundled catalog, and create no files", async () => {
    const { run, json, cwd } = await openTerminal();
    expect(await json("list")).toMatchObject({
      recipes: { length: 5, 4: { name: "video-explainer", version: "1" } },
      problems: [],
    });
    const file = readFileSync("recipes/video-explainer/references/prompts.md", "utf8");
    expect((await run("show", "Video Explainer", "references/prompts.md")).stdout).toBe(file);
    expect(readFileSync("recipes/video-explainer/RECIPE.md", "utf8")).toContain(
      `---\n${(await run("show", "video-explainer")).stdout}`,
    );
    expect((await json("patterns")).map(Object.keys)).toEqual(
      Array(7).fill(["id", "title", "description", "parameters", "example"]),
    );
    expect(await run("show", "nothing")).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("video-explainer"),
    });
    expect(await json("draft", "anything")).toMatchObject({ ok: false, error: { code: "API_KEY_MISSING" } });
    expect(readdirSync(cwd)).toEqual([]);
  });

  it("check a recipe file", async () => {
    const { run, json, write } = await openTerminal();
    expect(
      await json("check", write("good.json", `\ufeff// Mine\r\n${JSON.stringify(ciDigest).replace(/}$/, ",}")}\r\n`)),
    ).toEqual({
      validationErrors: [],
      warnings: [],
    });
    const bad = await run("check", write("bad.json", { ...ciDigest, project: "nowhere" }));
    expect(bad).toMatchObject({ code: 1, stdout: expect.stringContaining("PROJECT_NOT_FOUND at project") });
    expect((await run("check", write("comma.json", '{\n"name": "x"\n"title": "y"}'))).stdout).toContain(
      "comma.json, line 3",
    );
    expect(await run("check", "missing.json")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("does not exist"),
    });
  });

  it("check a folder of playbooks, with line numbers", async () => {
    const { run, write, cwd } = await openTerminal();
    for (const name of ["linked", "open"]) mkdirSync(join(cwd, "books", name), { recursive: true });
    write("books/linked/SKILL.md", "---\nname: linked\ndescription: Fine\n---\n\nSee [notes](references/gone.md).\n");
    expect(await run("check", "books/linked/SKILL.md")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/SKILL.md:6: note.*gone.md/),
    });
    write("books/open/RECIPE.md", "---\nname: open\n");
    expect(await run("check", "books")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("open/RECIPE.md:1: error"),
    });
  });
});

describe("recipebot draft", () => {
  it("passes on its hints, and prints what draft --from and save take", async () => {
    const { model, run, json, write } = await withModel();
    model.replies(
      { source: "synthesized", recipe: ciDigest, explanation: "A digest." },
      edited(set("budget.costUsd", 20)),
    );
    const first = await json(
      "draft",
      "a",
      "digest",
      "--user",
      "U012ABCDEF",
      "--timezone",
      "Asia/Tokyo",
      "--budget",
      "5",
    );
    expect(first).toMatchObject({ ok: true, recipe: ciDigest, reasoning: "A digest.", warnings: [] });
    expect(model.requests[0].user).toMatch(/U012ABCDEF.*Asia\/Tokyo/s);
    const second = await run("draft", "cap it", "--from", write("first.json", first));
    expect(second).toMatchObject({ code: 0, stdout: expect.stringMatching(/# Weekly CI digest.*Budget: \$5 → \$20/s) });
    expect((await run("save", "first.json")).stderr).toContain("Saved ci-digest as version 1");
  });

  it("keeps to --max-cost and to the daily cap", async () => {
    const { model, json, write } = await withModel();
    expect(await json("draft", "a digest", "--max-cost", "0.001")).toMatchObject({
      error: { code: "COST_CAP_REACHED" },
    });
    write("recipebot.yml", "drafting: { perWorkspaceDayUsd: 0 }");
    expect((await json("draft", "a digest")).error.message).toContain("perWorkspaceDayUsd");
    expect(model.requests).toEqual([]);
  });
});

describe("recipebot save", () => {
  it("checks as the button does", async () => {
    const { run, write, json } = await openTerminal();
    const save = async (recipe, ...flags) => (await run("save", write("recipe.json", recipe), ...flags)).stderr;
    expect(await save({ ...ciDigest, project: "nowhere" })).toMatch(/PROJECT_NOT_FOUND.*Nothing was saved/s);
    expect(await save({ ...ciDigest, name: "video-explainer" })).toContain("as a playbook folder");
    expect(await save(ciDigest)).toContain("version 1");
    expect(await save(costly)).toContain("add --replace");
    write("recipebot.yml", "approvers: [U0BEN00001]");
    expect(await save(costly, "--replace")).toContain("need an approver");
    expect(await save(costly, "--replace", "--by", "U0BEN00001")).toContain("version 2");
    expect((await json("list")).recipes[0]).toMatchObject({ name: "ci-digest", version: "2" });
  });

  it("works beside a running server, which sees the recipe at once", async () => {
    const { ada, env } = await openWorkspace();
    const { run, write } = await openTerminal(env);
    await run("save", write("recipe.json", ciDigest));
    expect(await ada.command("/recipe history ci-digest")).toShow("Saved by the command line");
  });
});

describe("recipebot export", () => {
  it("writes a folder that loads, and whose JSON saves back unchanged", async () => {
    const { run, write, cwd } = await openTerminal();
    await run("save", write("recipe.json", ciDigest));
    expect((await run("export", "ci-digest", "--to", "out")).stdout).toBe(
      "out/ci-digest/RECIPE.md\nout/ci-digest/recipe.json\nout/ci-digest/.playbook-hashes.json\n",
    );
    expect((await run("save", "out/ci-digest/recipe.json")).stderr).toContain("unchanged");
    const elsewhere = await openTerminal({ RECIPEBOT_RECIPES_DIR: join(cwd, "out") });
    expect(await elsewhere.json("list")).toMatchObject({ recipes: [{ name: "ci-digest" }], problems: [] });
  });

  it("updates its own files, and never a changed one unasked", async () => {
    const { run, write, cwd } = await openTerminal();
    const again = (...flags) => run("export", "ci-digest", "--to", "out", "--format", "skill", ...flags);
    const skill = join(cwd, "out/ci-digest/SKILL.md");
    await run("save", write("recipe.json", ciDigest));
    await again();
    await run("save", write("recipe.json", costly), "--replace");
    await again();
    expect(readFileSync(skill, "utf8")).toContain("$9");
    appendFileSync(skill, "My own note");
    expect(await again()).toMatchObject({ code: 1, stderr: expect.stringContaining("--force") });
    expect(readFileSync(skill, "utf8")).toContain("My own note");
    await again("--force");
    expect(readFileSync(skill, "utf8")).not.toContain("My own note");
  });

  it("removes the files of steps that are gone, unless someone changed them", async () => {
    const { run, write, cwd } = await openTerminal();
    const prompts = join(cwd, ".github/recipebot/chores/prompts");
    async function exportWith(...ids) {
      const steps = ids.map((id) => ({ id, kind: "agent", title: id, prompt: "Tell a joke." }));
      await run("save", write("recipe.json", { ...ciDigest, name: "chores", steps }), "--replace");
      return run("export", "chores", "--to", ".", "--format", "actions", "--force");
    }
    await exportWith("stays", "gone", "changed");
    appendFileSync(join(prompts, "changed.md"), "My own note");
    const { code, stderr } = await exportWith("stays");
    expect([code, readdirSync(prompts).sort()]).toEqual([0, ["changed.md", "stays.md"]]);
    expect(stderr).toMatch(/gone\.md is no longer needed, and was removed.*changed\.md .* it was kept/s);
  });

  async function withTrial(steps = [agent("a", "Tidy up.", { tools: ["files.write"] })]) {
    const terminal = await openTerminal();
    const save = (recipe) => terminal.run("save", terminal.write("recipe.json", recipe), "--replace");
    await save(recipeOf([agent("first")], { name: "sub" }));
    await save(recipeOf(steps));
    return {
      ...terminal,
      save,
      again: (...flags) => terminal.run("export", "trial", "--to", ".", "--format", "actions", ...flags),
      inFolder: (file) => join(terminal.cwd, ".github/recipebot/trial", file),
    };
  }

  it("takes a new sub-recipe, a new default budget and Windows line ends for no change by a person", async () => {
    const { cwd, write, save, again, inFolder } = await withTrial([call("run", "sub")]);
    for (const path of (await again()).stdout.trim().split("\n"))
      write(path, readFileSync(join(cwd, path), "utf8").replaceAll("\n", "\r\n"));
    await save(recipeOf([agent("second")], { name: "sub" }));
    write("recipebot.yml", "runs: { defaultUsd: 7 }");
    expect([(await again()).code, readdirSync(inFolder("prompts"))]).toEqual([0, ["run-second.md"]]);
    expect(readFileSync(join(cwd, ".github/workflows/trial.yml"), "utf8")).toContain("--max-budget-usd 7\n");
    appendFileSync(inFolder("plan.json"), " ");
    expect((await again()).stderr).toContain("would overwrite changes in .github/recipebot/trial/plan.json. Add");
  });

  it("removes nothing of another's that the hashes list, and writes damaged hashes afresh", async () => {
    const { write, cwd, again, inFolder } = await withTrial();
    await again();
    const hashes = readFileSync(inFolder(".actions-hashes.json"), "utf8");
    const own = JSON.parse(hashes);
    const hash = own[".github/recipebot/trial/prompts/a.md"];
    write("notes.md", "Tidy up.\n");
    const more = { ...own, "notes.md": hash, ".github/recipebot/trial/../../../notes.md": hash };
    for (const text of [JSON.stringify(more), `<<<<<<< HEAD\n${hashes.slice(0, 20)}`]) {
      write(".github/recipebot/trial/.actions-hashes.json", text);
      expect((await again()).code).toBe(0);
      expect(readFileSync(inFolder(".actions-hashes.json"), "utf8")).toBe(hashes);
    }
    expect(readdirSync(cwd)).toContain("notes.md");
  });

  it("replaces the scripts of an earlier release, and removes those that it no longer has", async () => {
    const { cwd, again, inFolder } = await withTrial();
    const files = { ".github/recipebot/trial/main.mjs": "// Old", ".github/recipebot/trial/state.mjs": "// Old" };
    writeFiles(cwd, withHashes("trial", "actions", { files }).files);
    expect((await again()).code).toBe(0);
    expect(readdirSync(inFolder(".")).sort()).toEqual([".actions-hashes.json", "main.mjs", "plan.json", "prompts"]);
    expect(readFileSync(inFolder("main.mjs"), "utf8")).toBe(SCRIPT);
  });

  it("overwrites files that have no hashes only with --force", async () => {
    const { cwd, again } = await withTrial();
    writeFiles(cwd, { ".github/recipebot/trial/main.mjs": "// Mine" });
    expect((await again()).stderr).toMatch(/may overwrite changes in \S+main.mjs: without the hashes.*--force/);
    expect((await again("--force")).code).toBe(0);
  });

  it("exports all that can run, and names what cannot", async () => {
    const { run, write } = await openTerminal();
    await run("save", write("one.json", ciDigest));
    await run(
      "save",
      write("two.json", { ...ciDigest, name: "by-emoji", start: { kind: "event", on: "slack.reaction" } }),
    );
    const { code, stdout, stderr } = await run("export", "--all", "--to", ".", "--format", "actions");
    expect([code, stdout.includes(".github/workflows/ci-digest.yml"), stdout.includes("by-emoji")]).toEqual([
      1,
      true,
      false,
    ]);
    expect(stderr).toMatch(/by-emoji cannot be exported as actions.*slack.reaction.*secret ANTHROPIC_API_KEY/s);
  });
});

describe("recipebot serve", () => {
  it("says everything that is missing or wrong, and points to the playground", async () => {
    const { run, write } = await openTerminal({ SLACK_APP_TOKEN: " " });
    write(".env", "PORT=many\r\nSLACK_BOT_TOKEN=\r\n");
    write("recipebot.yml", "aprovers: [U0BEN00001]");
    const { code, stderr } = await run("serve");
    expect(code).toBe(1);
    expect(stderr).toMatch(/PORT.*line 1.*aprovers.*SLACK_BOT_TOKEN.*SLACK_APP_TOKEN.*npm run playground/s);
  });
});
