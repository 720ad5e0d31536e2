import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";

const CORE = ["recipe", "model", "drafter", "store", "catalog", "work", "drafts", "runs", "export"];

const LEAVES = ["deadline.ts", "dollars.ts", "durations.ts", "fault.ts", "network.ts", "package.ts"];

/** Besides itself and the leaves. */
const MAY_IMPORT = {
  recipe: [],
  model: ["recipe"],
  drafter: ["recipe", "model"],
  store: ["recipe"],
  catalog: ["recipe", "store"],
  work: ["store"],
  drafts: ["recipe", "model", "store", "work", "catalog", "drafter"],
  tools: ["recipe"],
  runs: ["recipe", "model", "store", "work", "catalog", "tools"],
  export: ["recipe"],
  slack: [...CORE, "tools"],
  mcp: [...CORE, "services.ts"],
  cli: [...CORE, "tools", "mcp", "services.ts", "config.ts", "app.ts", "doctor.ts", "log.ts", "team-values.ts"],
};

const filesOf = (folder) =>
  readdirSync(join("src", folder), { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => join("src", folder, file));

/** Packages by name, and our own files by their path from the project's root. */
const targetsOf = (file) =>
  Array.from(readFileSync(file, "utf8").matchAll(/(?:from |import\()"([^"]+)"/g), ([, target]) =>
    target.startsWith(".") ? join(dirname(file), target) : target,
  );

const importsOf = (folder) =>
  filesOf(folder)
    .flatMap(targetsOf)
    .map((target) => (target.startsWith("src/") ? `./${target.split("/")[1]}` : target));

it("has a rule for every folder", () => {
  const folders = readdirSync("src", { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(folders.map(({ name }) => name).sort()).toEqual(Object.keys(MAY_IMPORT).sort());
});

it.each(Object.entries(MAY_IMPORT))("lets %s import only %j", (folder, allowed) => {
  const permitted = [folder, ...LEAVES, ...allowed].map((name) => `./${name}`);
  expect(importsOf(folder).filter((target) => target.startsWith("./") && !permitted.includes(target))).toEqual([]);
});

it.each(CORE)("keeps Slack's libraries out of %s", (folder) => {
  expect(importsOf(folder).filter((target) => target.startsWith("@slack"))).toEqual([]);
});

it.each(["store", "work", "drafts", "runs"])("has no circle of imports in %s", (folder) => {
  const reaches = (file, path = []) => {
    if (path.includes(file)) return [[...path, file].join(" → ")];
    const own = targetsOf(file).filter((target) => target.startsWith(join("src", folder)));
    return own.flatMap((target) => reaches(target, [...path, file]));
  };
  expect(filesOf(folder).flatMap((file) => reaches(file))).toEqual([]);
});

it("keeps recipe/ off the disk and the network", () => {
  expect(importsOf("recipe").filter((target) => /^node:(fs|http|net|child_process)/.test(target))).toEqual([]);
});
