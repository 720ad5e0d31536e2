import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import * as z from "zod";
import { loadPatterns } from "../../src/drafter/pattern-files.ts";
import { checkRecipe } from "../../src/recipe/checks/index.ts";
import { instantiatePattern, parsePattern } from "../../src/recipe/patterns.ts";
import { DEFAULT_TEAM } from "../../src/recipe/team.ts";
import { needsModel } from "../../src/runs/pin.ts";
import { catalog, patterns } from "./harness.ts";

const byId = Object.fromEntries(patterns.map((pattern) => [pattern.id, pattern]));
const make = (id, changes = {}) => instantiatePattern(byId[id], { ...byId[id].example, ...changes });
const check = ({ value }) => checkRecipe(value, { team: DEFAULT_TEAM, catalog, now: new Date() });
const startOf = ({ example: { start } }) => (start.kind === "event" ? start : { kind: "manual" });
const CLEAN = { validationErrors: [], warnings: [] };

describe("the bundled patterns", () => {
  it.each(patterns.map(({ id }) => id))("%s has a clean example", (id) => {
    expect(check(make(id))).toMatchObject(CLEAN);
    expect(z.fromJSONSchema({ ...byId[id].parameters, oneOf: undefined }).safeParse(byId[id].example).success).toBe(
      true,
    );
  });

  it.each(patterns)("$id is clean with only its required parameters", (pattern) => {
    const needed = [...pattern.parameters.required, "items", "inputs"];
    const given = Object.fromEntries(Object.entries(pattern.example).filter(([name]) => needed.includes(name)));
    expect(check(instantiatePattern(pattern, { ...given, start: startOf(pattern) }))).toMatchObject(CLEAN);
  });

  it.each([
    [
      "fan-out-consolidate",
      { items: undefined, find: "List the labels.", sendWhen: "any is late" },
      "find items report send",
    ],
    ["red-team-gate", { approvers: ["U012ABCDEF"], revisions: 4 }, "write attack approve send"],
    ["reminder", { approvers: ["U012ABCDEF"] }, "approve send"],
    ["validate-then-act", { approvers: ["U012ABCDEF"] }, "plan verify approve act send"],
  ])("%s is clean with its options", (id, options, steps) => {
    const checked = check(make(id, options));
    expect(checked).toMatchObject(CLEAN);
    expect(checked.recipe.steps.map((step) => step.id).join(" ")).toBe(steps);
  });

  it.each(patterns)("$id is clean in every combination of its optional parameters", (pattern) => {
    const more = { report: "Be brief.", find: "List them.", sendWhen: "any is late", approvers: ["U012ABCDEF"] };
    const values = { ...more, revisions: 5, tools: ["github.read"], ...pattern.example };
    const { properties, required, oneOf } = pattern.ownParameters;
    const optional = Object.keys(properties).filter((name) => !required.includes(name));
    const subsets = optional.reduce((all, name) => all.flatMap((names) => [names, [...names, name]]), [[]]);
    expect(Object.keys(values)).toEqual(expect.arrayContaining(optional));
    for (const names of subsets) {
      if (oneOf && oneOf.filter((choice) => names.includes(choice.required[0])).length !== 1) continue;
      const chosen = optional.map((name) => [name, names.includes(name) ? values[name] : undefined]);
      const made = make(pattern.id, { ...Object.fromEntries(chosen), start: startOf(pattern) });
      expect(check(made), names.join()).toMatchObject(CLEAN);
    }
  });

  it.each(["reminder", "welcome-message"])("%s runs with no model", (id) => {
    expect(needsModel({ recipe: make(id).value, called: [] })).toBe(false);
  });

  it.each([
    ["CABCDEFGH", "Read <#CABCDEFGH> and"],
    ["#Chat", "Read #Chat and"],
  ])("names the digest's channel %s so that a run may read it", (channel, words) => {
    expect(make("channel-digest", { channel }).value.steps[0].prompt).toContain(words);
  });

  it("titles a stage from its own words, when they are short enough", () => {
    const { value } = make("audit-pipeline", { stages: ["Links: open each", "Spelling", "word ".repeat(40)] });
    expect(value.steps[0].steps.map(({ title }) => title)).toEqual(["Links", "Spelling", "Stage 3"]);
  });

  it.each([
    [{ task: undefined }, "task"],
    [{ items: ["a", 7] }, "items.1"],
    [{ find: "List them." }, "items"],
    [{ items: undefined }, "items"],
    [{ start: { kind: "schedule", cron: "0 9 * * 1" } }, "start.timezone"],
    [{ constructor: "x" }, "constructor"],
  ])("names the faulty parameter in %j", (changes, path) => {
    expect(make("fan-out-consolidate", changes).findings).toMatchObject([
      { code: "PATTERN_INSTANTIATION_FAILED", path },
    ]);
  });

  it("never evaluates a parameter, and never throws", () => {
    const unit = fc.constantFrom("$", "{", "}", "1+1", "now", "$eval", "'", "\\", "\n", "{{item}}", "运");
    fc.assert(
      fc.property(fc.string({ unit, minLength: 1 }), fc.jsonValue(), (text, junk) => {
        expect(make("audit-pipeline", { stages: [text] }).value.steps[0].steps[0].prompt).toContain(text);
        expect(make("fan-out-consolidate", { items: [text] }).value.steps[0].over.items).toEqual([text]);
        expect(make("validate-then-act", { conditions: [text] }).value.steps[1].check).toContain(text);
        expect(instantiatePattern(byId["red-team-gate"], junk).ok).toBe(false);
      }),
    );
  });
});

describe("a team's patterns", () => {
  const nudge = {
    description: "Sends a reminder",
    parameters: { type: "object", required: ["text"], properties: { text: { type: "string" } } },
    example: { text: "Stand-up" },
    recipe: {
      inputs: [{ name: "who", description: "Who gets it" }],
      steps: [{ id: "send", kind: "notify", title: "Send", to: "{{inputs.who}}", message: { $eval: "text" } }],
    },
  };

  function folder(files) {
    const dir = mkdtempSync(join(tmpdir(), "patterns-"));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
    return dir;
  }

  it("are added to the bundled ones, or replace them", () => {
    const text = JSON.stringify(nudge, null, 2);
    const saved = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    const loaded = loadPatterns(
      folder({ "nudge.yaml": saved, "red-team-gate.json": text, "README.md": "#", "._a.yml": "[" }),
    );
    expect(loaded).toHaveLength(patterns.length + 1);
    expect(loaded.filter(({ description }) => description === nudge.description).map(({ id }) => id)).toEqual([
      "red-team-gate",
      "nudge",
    ]);
  });

  it("get a full example, and keep their own inputs beside the given ones", () => {
    const pattern = parsePattern("nudge", nudge);
    expect(check(instantiatePattern(pattern, pattern.example))).toMatchObject(CLEAN);
    const { value } = instantiatePattern(pattern, {
      ...pattern.example,
      inputs: [{ name: "room", description: "Where" }],
    });
    expect(value.inputs.map(({ name }) => name)).toEqual(["who", "room"]);
  });

  it.each([
    [{ description: undefined }, /description/],
    [{ example: {} }, /`text` is required/],
    [{ parameters: { type: "object", properties: { name: {} } } }, /already has the parameter `name`/],
    [{ parameters: { type: "object", required: ["text"] } }, /requires `text`/],
    [{ recipe: { steps: { $eval: "ghost" } } }, /ghost/],
    [{ recipe: { steps: [] } }, /does not make a recipe: steps/],
  ])("are refused with the cause for %j", (changes, cause) => {
    expect(() => parsePattern("nudge", { ...nudge, ...changes })).toThrow(cause);
  });

  it("name the file or folder that cannot be read", () => {
    const dir = folder({ "bad.yml": "a: [" });
    expect(() => loadPatterns(dir)).toThrow(/bad\.yml/);
    expect(() => loadPatterns(join(dir, "none"))).toThrow(/patternsDir/);
  });
});
