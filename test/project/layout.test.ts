import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, it } from "vitest";

const CORE = ["recipe", "model", "drafter", "store", "catalog", "threads", "export"];

const LEAVES = ["deadline.ts", "fault.ts", "network.ts", "package.ts"];

/** Besides itself and the leaves. */
const MAY_IMPORT = {
  recipe: [],
  model: ["recipe"],
  drafter: ["recipe", "model"],
  store: ["recipe"],
  catalog: ["recipe", "store"],
  threads: ["recipe", "model", "drafter", "store", "catalog"],
  export: ["recipe"],
  slack: CORE,
  mcp: [...CORE, "services.ts"],
  cli: [...CORE, "mcp", "services.ts", "config.ts", "app.ts", "doctor.ts", "log.ts"],
};

function importsOf(folder) {
  return readdirSync(join("src", folder), { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .flatMap((file) => {
      const path = join("src", folder, file);
      return Array.from(readFileSync(path, "utf8").matchAll(/(?:from |import\()"([^"]+)"/g), ([, target]) =>
        target.startsWith(".") ? `./${relative("src", join(dirname(path), target)).split("/")[0]}` : target,
      );
    });
}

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

it("keeps recipe/ off the disk and the network", () => {
  expect(importsOf("recipe").filter((target) => /^node:(fs|http|net|child_process)/.test(target))).toEqual([]);
});
