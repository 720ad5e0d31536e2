import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { backUp, restore } from "../../src/store/backup.ts";
import { SCHEMA_VERSION, tablesOf } from "../../src/store/migrations.ts";
import { openAsFound, openStore } from "../../src/store/open.ts";
import { openTerminal } from "../support/cli.ts";
import { contentsOf, OLD_BACKUP, olderStore, place, versionOf } from "./format-1.ts";

async function opened({ settings }, open = openStore) {
  const engine = await open(settings);
  onTestFinished(engine.close);
  return engine;
}

async function textOf(engine, onLine = () => {}) {
  let text = "";
  await backUp(engine, async (line) => {
    text += `${line}\n`;
    await onLine(line);
  });
  return text;
}

async function* linesOf(text) {
  yield* text.split("\n");
}

/** Counters other than the catalog's are not data. */
const dataOf = async ({ settings }) => ({ ...(await contentsOf(settings)), recipebot: undefined });

describe("a backup", () => {
  it("knows every table that the migrations make", async () => {
    const made = await place();
    await opened(made);
    expect(tablesOf(SCHEMA_VERSION).sort()).toEqual(Object.keys(await contentsOf(made.settings)).sort());
  });

  it.each([
    ["this format", openStore],
    ["an older store", openAsFound],
  ])("of %s restores nothing once any character is changed", async (_, open) => {
    const text = await textOf(await opened(await olderStore(), open));
    const target = await place();
    const engine = await opened(target, openAsFound);
    const lastLine = text.lastIndexOf("{");
    const anywhere = fc.oneof(fc.nat(text.length - 1), fc.nat(42), fc.integer({ min: lastLine, max: text.length - 1 }));
    async function isRefused(at, character) {
      fc.pre(text[at] !== character);
      const changed = text.slice(0, at) + character + text.slice(at + 1);
      await expect(restore(engine, linesOf(changed))).rejects.toMatchObject({ name: "Fault" });
    }
    const examples = [[text.indexOf("0 9 * * 1") + 2, "8"], ...[..."012"].map((digit) => [39, digit])];
    await fc.assert(fc.asyncProperty(anywhere, fc.constantFrom(...'018a"'), isRefused), { numRuns: 30, examples });
    await expect(restore(engine, linesOf(text + text))).rejects.toThrow("goes on after");
    expect(await contentsOf(target.settings)).toEqual({});
    const rows = text
      .trim()
      .split("\n")
      .flatMap((line) => JSON.parse(line).rows ?? []);
    expect(rows.length).toBeGreaterThanOrEqual(25);
    expect(await restore(engine, linesOf(text))).toBe(rows.length);
  });

  it("of this format must have its checksum", async () => {
    const text = await textOf(await opened(await olderStore()));
    const stripped = linesOf(text.replace(/,"sha256":"\w+"/, ""));
    await expect(restore(await opened(await place()), stripped)).rejects.toMatchObject({ code: "BACKUP_INVALID" });
  });

  it("keeps its lines short among large rows, and leaves out what is written meanwhile", async () => {
    const [source, target] = [await place(), await place()];
    const [engine, other] = [await opened(source), await opened(source)];
    const post = (index) => ({ key: `${index}`, channel: "é\u2028".repeat(index % 10 ? 5 : 25_000), at: "" });
    const add = (on, posts) => on.write((tx) => tx.insertInto("posts").values(posts).execute());
    await add(
      engine,
      Array.from({ length: 500 }, (_, index) => post(index)),
    );
    const before = await dataOf(source);
    const text = await textOf(engine, (line) => line.includes('"format"') && add(other, [post(501)]));
    expect(Math.max(...text.split("\n").map((line) => line.length))).toBeLessThan(100_000);
    const { run, write } = await openTerminal(target.env);
    expect((await run("restore", write("in.jsonl", text.replaceAll("\n", "\r\n")))).stderr).toContain("Restored 500");
    expect(await dataOf(target)).toEqual(before);
  });

  it("is whole when two are written to one name at once", async () => {
    const source = await olderStore();
    const { run, cwd } = await openTerminal(source.env);
    await Promise.all([run("backup", "all.jsonl"), run("backup", "all.jsonl")]);
    expect(readdirSync(cwd)).toEqual(["all.jsonl"]);
    expect(readFileSync(join(cwd, "all.jsonl"), "utf8")).toBe(await textOf(await opened(source, openAsFound)));
  });
});

describe("a backup of format 1", () => {
  const text = readFileSync(OLD_BACKUP, "utf8");
  async function madeByServer() {
    const made = await place();
    await opened(made);
    return made;
  }

  describe.each([
    ["no store", place],
    ["an empty store of this format", madeByServer],
    ["an empty store of format 1", () => olderStore({ empty: true })],
  ])("restored into %s", (_, makeTarget) => {
    it("gives what upgrading its store would, or changes nothing", async () => {
      const target = await makeTarget();
      const engine = await opened(target, openAsFound);
      const before = await contentsOf(target.settings);
      await expect(restore(engine, linesOf(text.replace(/.*\n$/, "").trim()))).rejects.toThrow("incomplete");
      expect(await contentsOf(target.settings)).toEqual(before);

      await restore(engine, linesOf(text));
      const upgraded = await olderStore();
      await opened(upgraded);
      expect(await versionOf(target.settings)).toBe(SCHEMA_VERSION);
      expect(await dataOf(target)).toEqual(await dataOf(upgraded));
      expect((await dataOf(target)).versions.join()).toMatch(/"editors":"\[\\"U0/);
    });
  });
});
