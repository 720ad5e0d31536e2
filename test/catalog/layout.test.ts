import { renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { checkFolder } from "../../src/catalog/check-folder.ts";
import { folderWith, playbook, write } from "./playbooks.ts";

/** Each file is a skill whose body is its own path. */
const skills = (...paths) => Object.fromEntries(paths.map((path) => [path, `---\ndescription: Do it\n---\n${path}`]));
const names = (catalog) => catalog.list().map(({ name }) => name);
const places = (catalog) => catalog.problems().map(({ folder }) => folder);

function open(dir) {
  const catalog = openCatalog({ dir });
  expect(checkFolder(dir, dir).problems).toEqual(catalog.problems());
  return catalog;
}

const CLUTTER = [
  ".git/skills/old/SKILL.md",
  ".github/PULL_REQUEST_TEMPLATE.md",
  "README.md",
  "README.zh-CN.md",
  "install.md",
  "docs/guide.md",
  "scripts/build.sh",
  "website/index.html",
  "node_modules/dep/SKILL.md",
];

it.each([
  "skills/rotate-logs/SKILL.md",
  ".claude/skills/rotate-logs/SKILL.md",
  "skills/.curated/rotate-logs/SKILL.md",
  "plugins/ops/skills/linux/rotate-logs/SKILL.md",
  "ops-skills/skills/rotate-logs/SKILL.md",
  "skills/skills/rotate-logs/SKILL.md",
  "ops/Rotate_Logs/skill.md",
  "rotate-logs/skill/SKILL.md",
])("loads %s from a clone, in the folder or as the folder, and nothing else", (path) => {
  for (const prefix of ["clone/", ""]) {
    const files = skills(...[path, ...CLUTTER].map((file) => prefix + file));
    const catalog = open(folderWith({ ...files, [`${prefix}docs/api/recipe.md`]: "# The recipe format" }));
    expect([names(catalog), catalog.problems()]).toEqual([["rotate-logs"], []]);
    expect(catalog.read("rotate-logs")).toBe(prefix + path);
  }
});

it("takes a skill's subfolders for its files, and fixtures for nothing", () => {
  const catalog = open(
    folderWith(skills("Weekly_Digest/SKILL.md", "Weekly_Digest/skills/inner/SKILL.md", "tests/fixtures/a/SKILL.md")),
  );
  expect([names(catalog), catalog.problems()]).toEqual([["weekly-digest"], []]);
  expect(catalog.files("weekly-digest")).toEqual(["skills/inner/SKILL.md"]);
});

it("looks eight levels down", () => {
  const catalog = open(folderWith(skills("a/2/3/4/5/6/7/eight/SKILL.md", "b/2/3/4/5/6/7/8/nine/SKILL.md")));
  expect(names(catalog)).toEqual(["eight"]);
  expect(catalog.problems()).toEqual([{ folder: "b", message: expect.stringContaining("8 levels") }]);
});

it("gives a name to the folder nearest the top, and lists the others", () => {
  const others = [".claude/skills/pdf", "a/pdf", "PDF"];
  const catalog = open(folderWith(skills(...[...others, "pdf"].map((place) => `${place}/SKILL.md`))));
  expect([catalog.read("pdf"), places(catalog)]).toEqual(["pdf/SKILL.md", others]);
  expect(catalog.problems()[0].message).toContain("pdf has the same name");
  expect([catalog.whyBroken("pdf"), catalog.brokenMatches("pdf")]).toEqual([undefined, []]);
});

it("lists a loose file at the top or beside playbooks, and explains it by name", () => {
  const catalog = open(folderWith(skills("On Call.md", "ops/a/SKILL.md", "ops/restart.md", "ops/README.md")));
  expect(places(catalog)).toEqual(["On Call.md", "ops/restart.md"]);
  expect(() => catalog.read("restart")).toThrow("Move this file to restart/SKILL.md");
});

it.each(["clone/", ""])("tells a loose playbook from the documents of the repository at /%s", (prefix) => {
  const files = skills(
    ...[".git/HEAD", "setup.md", prefix ? "a/SKILL.md" : "skills/a/SKILL.md"].map((file) => prefix + file),
  );
  const catalog = open(folderWith({ ...files, [`${prefix}restart.md`]: playbook("restart") }));
  expect(places(catalog)).toEqual([`${prefix}restart.md`]);
});

it("follows a link at the top, and none that loops, mirrors or leads out of a clone", () => {
  const outside = folderWith(skills("private/SKILL.md", "shared/skills/linked/SKILL.md"));
  const dir = folderWith({ ...skills("clone/skills/a/SKILL.md"), "clone/.codex/skills/a/.keep": "", "clone/.x/y": "" });
  const links = {
    shared: join(outside, "shared"),
    up: "..",
    "clone/loop": ".",
    "clone/self": "self",
    "clone/all": outside,
    "clone/.x/skills": outside,
    "clone/skills/out": join(outside, "private"),
    "clone/skills/again": "a",
    "clone/.codex/skills/a/SKILL.md": "../../../skills/a/SKILL.md",
  };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(dir, path));
  const catalog = open(dir);
  expect(names(catalog)).toEqual(["a", "linked"]);
  expect(places(catalog)).toEqual(["clone/skills/out", "up"]);
});

it("reports a SKILL.md that lies in the served folder itself", () => {
  expect(open(folderWith(skills("SKILL.md", "a/SKILL.md"))).problems()[0].message).toContain("lies directly");
});

it("follows changes deep in a clone within two seconds", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const dir = folderWith(skills("a/SKILL.md", "clone/skills/a/SKILL.md", "clone/skills/b/SKILL.md", "loose.md"));
  const catalog = openCatalog({ dir, watch: true });
  const later = () => vi.advanceTimersByTime(2000) && catalog.sync();
  const { revision } = catalog;
  await later();
  expect(catalog.revision).toBe(revision);
  rmSync(join(dir, "a"), { recursive: true });
  renameSync(join(dir, "clone/skills/b"), join(dir, "clone/skills/c"));
  write(dir, skills("clone/plugins/x/skills/d/SKILL.md"));
  await later();
  expect([names(catalog), places(catalog)]).toEqual([["a", "c", "d"], ["loose.md"]]);
  expect(catalog.read("a")).toBe("clone/skills/a/SKILL.md");
});
