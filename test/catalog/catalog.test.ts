import { execFileSync } from "node:child_process";
import { renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { getRecipe } from "../../src/catalog/get-recipe.ts";
import { readText } from "../../src/catalog/text-file.ts";
import { checkRecipe } from "../../src/recipe/checks/index.ts";
import { DEFAULT_TEAM } from "../../src/recipe/team.ts";
import { folderWith, playbook, recipe, write } from "./playbooks.ts";

const namesIn = (catalog) => catalog.list().map(({ name }) => name);
const fault = (code, text) => expect.objectContaining({ code, message: expect.stringContaining(text) });

describe("getRecipe", () => {
  let dir = "";
  beforeEach(() => {
    dir = folderWith({
      "README.md": "Not a playbook",
      ".git/config": "",
      "ci-digest/RECIPE.md": playbook("another-name", "Post it", ["recap"], "\r\n# Steps\n---\n"),
      "ci-digest/references/tone.md": "Be brief.\n",
      "ci-digest/.env": "SECRET",
      "constructor/skill.md": "---\ndescription: Build it\n---\n",
      "broken/RECIPE.md": "# No frontmatter",
      "Bad 名前/RECIPE.md": playbook("bad-name"),
      "empty/notes.txt": "",
    });
  });
  const get = (input) => getRecipe(openCatalog({ dir }), input);

  it("lists what loads under its folder's name, and says why the rest does not", async () => {
    expect(await get()).toEqual([
      { name: "ci-digest", description: "Post it", triggers: ["recap"] },
      { name: "constructor", description: "Build it", triggers: [] },
    ]);
    expect(openCatalog({ dir }).problems()).toMatchObject([
      { folder: "Bad 名前", message: expect.stringContaining("Rename the folder") },
      { folder: "broken", message: expect.stringContaining("no frontmatter") },
      { folder: "empty", message: expect.stringContaining("no RECIPE.md or SKILL.md") },
    ]);
  });

  it.each(["ci-digest", " CI Digest ", "`ci_digest`", "ciDigest", "ci-digest/"])(
    "gives the body of %j verbatim",
    async (name) => {
      expect(await get({ recipe: name })).toBe("\r\n# Steps\n---\n");
    },
  );

  it.each(["references/tone.md", "./references/tone.md", "references\\tone.md"])("gives the file %s", async (file) => {
    expect(await get({ recipe: "ci-digest", file })).toBe("Be brief.\n");
  });

  it.each(["ci-digets", "../ci-digest", "__proto__", "", "ci digest 日报"])(
    "names the valid recipes for %j",
    async (name) => {
      await expect(get({ recipe: name })).rejects.toEqual(fault("RECIPE_NOT_FOUND", "ci-digest, constructor."));
    },
  );

  it("says why a folder that exists is not served", async () => {
    await expect(get({ recipe: "Broken" })).rejects.toEqual(fault("RECIPE_NOT_FOUND", "no frontmatter"));
  });

  it("says so too of a step that runs it", () => {
    const caller = recipe("caller", { steps: [{ id: "sub", kind: "recipe", title: "Run it", recipe: "broken" }] });
    const context = { team: DEFAULT_TEAM, catalog: openCatalog({ dir }), now: new Date() };
    expect(checkRecipe(caller, context).validationErrors).toEqual([fault("SUBRECIPE_NOT_FOUND", "no frontmatter")]);
  });

  it("needs a recipe for a file", async () => {
    await expect(get({ file: "references/tone.md" })).rejects.toEqual(fault("RECIPE_REQUIRED", "needs `recipe`"));
  });

  it.each([".env", "../README.md", "references", "out.md", "hidden.md", "up/README.md", "a\0b"])(
    "refuses %j",
    async (file) => {
      symlinkSync("../README.md", join(dir, "ci-digest/out.md"));
      symlinkSync(".env", join(dir, "ci-digest/hidden.md"));
      symlinkSync("..", join(dir, "ci-digest/up"));
      await expect(get({ recipe: "ci-digest", file })).rejects.toEqual(
        fault("FILE_NOT_FOUND", "files: references/tone.md."),
      );
    },
  );

  it("refuses a file that became a link out of the folder after it was listed", () => {
    const catalog = openCatalog({ dir });
    const [file] = catalog.files("ci-digest");
    rmSync(join(dir, "ci-digest", file));
    symlinkSync(join(dir, "README.md"), join(dir, "ci-digest", file));
    expect(() => catalog.read("ci-digest", file)).toThrow("out of its folder");
  });

  it("follows a linked folder, and reports a dead link and a playbook linked from outside", () => {
    symlinkSync("ci-digest", join(dir, "alias"));
    symlinkSync("nowhere", join(dir, "dead"));
    symlinkSync("../ci-digest/RECIPE.md", join(dir, "empty/RECIPE.md"));
    const catalog = openCatalog({ dir });
    expect(catalog.read("alias", "references/tone.md")).toBe("Be brief.\n");
    expect(catalog.problems().slice(2)).toMatchObject([
      { folder: "dead", message: expect.stringContaining("does not exist") },
      { folder: "empty", message: expect.stringContaining("out of its folder") },
    ]);
  });

  it("keeps an error short in a large catalog", async () => {
    for (let index = 0; index < 100; index++) write(dir, { [`job-${index}/RECIPE.md`]: playbook("job") });
    await expect(get({ recipe: "x".repeat(5000) })).rejects.toThrow(/^.{0,1000}and 42 more\.$/);
  });
});

describe("saved recipes", () => {
  function store() {
    const log = [];
    const changes = async (cursor) => ({ changed: log.slice(cursor), cursor: log.length });
    const save = (name, version, fields = {}, archived = false) =>
      log.push({ recipe: recipe(name, fields), version, archived });
    return { changes, save };
  }

  it("are listed among the folders, and read as a playbook with their JSON beside it", async () => {
    const { changes, save } = store();
    const catalog = openCatalog({
      dir: folderWith({ "a/RECIPE.md": playbook("a"), "z/RECIPE.md": playbook("z") }),
      saved: changes,
    });
    save("greet", 1);
    expect(await getRecipe(catalog, { recipe: "greet" })).toContain("Greet the newcomer.");
    expect(namesIn(catalog)).toEqual(["a", "greet", "z"]);
    expect(catalog.files("greet")).toEqual(["recipe.json"]);
    expect(JSON.parse(catalog.read("greet", "recipe.json"))).toEqual(recipe("greet"));
    expect([catalog.find("greet"), catalog.find("a"), catalog.find("b")]).toEqual([
      { recipe: recipe("greet") },
      {},
      undefined,
    ]);
  });

  it("change the revision, the body and the triggers only when there is a new version", async () => {
    const { changes, save } = store();
    const catalog = openCatalog({ dir: folderWith() });
    save("greet", 1);
    await catalog.sync({ saved: changes });
    const { revision } = catalog;
    await catalog.sync({ saved: changes });
    expect([catalog.revision, catalog.withTrigger("GREET")]).toEqual([revision, ["greet"]]);
    expect(catalog.read("greet")).not.toContain("Wave");
    save("greet", 2, { title: "Wave", triggers: ["Hi there"] });
    await catalog.sync({ saved: changes });
    expect(catalog.revision).not.toBe(revision);
    expect(catalog.read("greet")).toContain("Wave");
    expect([catalog.withTrigger("greet"), catalog.withTrigger("hi there")]).toEqual([[], ["greet"]]);
  });

  it("win a name from a folder until they are archived", async () => {
    const { changes, save } = store();
    const catalog = openCatalog({ dir: folderWith({ "greet/RECIPE.md": playbook("greet") }), saved: changes });
    save("greet", 1);
    await catalog.sync();
    expect([catalog.isSaved("greet"), catalog.list()[0].version]).toEqual([true, "1"]);
    expect(catalog.problems()).toEqual([{ folder: "greet", message: expect.stringContaining("same name") }]);
    save("greet", 1, {}, true);
    await catalog.sync();
    expect([catalog.isSaved("greet"), catalog.read("greet"), catalog.problems()]).toEqual([false, "# Steps\n", []]);
  });

  it("are not set back by a slow answer from the store", async () => {
    const { changes, save } = store();
    const catalog = openCatalog({ dir: folderWith(), saved: changes });
    save("greet", 1);
    const old = await changes(0);
    save("greet", 2);
    const fresh = catalog.sync();
    await catalog.sync(() => fresh.then(() => old));
    expect(catalog.list()).toMatchObject([{ name: "greet", version: "2" }]);
  });
});

describe("a watching catalog", () => {
  beforeEach(() => vi.useFakeTimers({ toFake: ["performance"] }));
  afterEach(() => vi.useRealTimers());

  async function twoSecondsLater(catalog) {
    vi.advanceTimersByTime(2000);
    await catalog.sync();
    return catalog;
  }

  it("shows folders that are added, mended and removed", async () => {
    const dir = folderWith({ "old/RECIPE.md": playbook("old"), "mended/notes.md": "" });
    const catalog = openCatalog({ dir, watch: true });
    rmSync(join(dir, "old"), { recursive: true });
    write(dir, { "new/RECIPE.md": playbook("new", "Order pizza"), "mended/SKILL.md": playbook("mended") });
    expect(namesIn(await twoSecondsLater(catalog))).toEqual(["mended", "new"]);
    expect([catalog.problems(), await catalog.search("pizza")]).toMatchObject([[], [{ name: "new" }]]);
  });

  it("shows an editor's atomic save, and changes its revision only then", async () => {
    const dir = folderWith({ "a/RECIPE.md": playbook("a", "Same", ["same"], "One") });
    const catalog = openCatalog({ dir, watch: true });
    const { revision } = catalog;
    expect(catalog.read("a")).toBe("One");
    expect((await twoSecondsLater(catalog)).revision).toBe(revision);
    write(dir, { "a/.swap": playbook("a", "Same", ["same"], "Two") });
    renameSync(join(dir, "a/.swap"), join(dir, "a/RECIPE.md"));
    expect((await twoSecondsLater(catalog)).revision).not.toBe(revision);
    expect(catalog.read("a")).toBe("Two");
  });

  it("shows reference files that are edited or added", async () => {
    const dir = folderWith({ "a/RECIPE.md": playbook("a"), "a/references/one.md": "One" });
    const catalog = openCatalog({ dir, watch: true });
    expect(catalog.read("a", "references/one.md")).toBe("One");
    write(dir, { "a/references/one.md": "Edited" });
    expect((await twoSecondsLater(catalog)).read("a", "references/one.md")).toBe("Edited");
    write(dir, { "a/references/deep/two.md": "Two" });
    expect((await twoSecondsLater(catalog)).files("a")).toEqual(["references/deep/two.md", "references/one.md"]);
  });

  it("follows a swap of a link above it", async () => {
    const root = folderWith({
      "v1/recipes/a/RECIPE.md": playbook("a", "One"),
      "v2/recipes/a/RECIPE.md": playbook("a", "Two"),
    });
    symlinkSync("v1", join(root, "current"));
    const catalog = openCatalog({ dir: join(root, "current/recipes"), watch: true });
    symlinkSync("v2", join(root, "next"));
    renameSync(join(root, "next"), join(root, "current"));
    expect((await twoSecondsLater(catalog)).list()).toMatchObject([{ description: "Two" }]);
  });

  it("reports a missing folder, and loads it once it is there", async () => {
    const dir = join(folderWith(), "recipes");
    const catalog = openCatalog({ dir, watch: true });
    expect(catalog.problems()).toEqual([{ folder: "recipes", message: expect.stringContaining("does not exist") }]);
    write(dir, { "a/RECIPE.md": playbook("a") });
    expect([namesIn(await twoSecondsLater(catalog)), catalog.problems()]).toEqual([["a"], []]);
  });

  it("stops once it is closed", async () => {
    const dir = folderWith();
    const catalog = openCatalog({ dir, watch: true });
    catalog.close();
    write(dir, { "a/RECIPE.md": playbook("a") });
    expect(namesIn(await twoSecondsLater(catalog))).toEqual([]);
  });
});

describe("readText", () => {
  it("drops a byte order mark and takes a full megabyte", () => {
    const dir = folderWith({ marked: "\ufeffé\r\n", full: "x".repeat(1024 * 1024) });
    expect(readText(join(dir, "marked"))).toBe("é\r\n");
    expect(readText(join(dir, "full"))).toHaveLength(1024 * 1024);
  });

  it.each([
    ["missing", "FILE_NOT_FOUND"],
    ["folder", "FILE_NOT_REGULAR"],
    ["pipe", "FILE_NOT_REGULAR"],
    ["large", "FILE_TOO_LARGE"],
    ["latin", "FILE_NOT_UTF8"],
    ["wide.csv", "FILE_NOT_UTF8"],
    ["chart.png", "FILE_NOT_TEXT"],
    ["photo.png", "FILE_NOT_TEXT"],
    ["report.pdf", "FILE_NOT_TEXT"],
  ])("names the file and the cause: %s", (name, code) => {
    const png = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
    const dir = folderWith({
      "folder/a": "",
      large: "x".repeat(1024 * 1024 + 1),
      latin: Buffer.from("é", "latin1"),
      "wide.csv": Buffer.from("\ufeffa,b", "utf16le"),
      "chart.png": png,
      "photo.png": Buffer.concat([png], 2_000_000),
      "report.pdf": Buffer.from("%PDF-1.7\n%âãÏÓ\n", "latin1"),
    });
    execFileSync("mkfifo", [join(dir, "pipe")]);
    expect(() => readText(join(dir, name))).toThrow(fault(code, join(dir, name)));
  });
});
