import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { draftInputSchema } from "../../src/drafter/input.ts";
import { loadPatterns } from "../../src/drafter/pattern-files.ts";
import { checkRecipe } from "../../src/recipe/checks/index.ts";
import { diffRecipes } from "../../src/recipe/diff.ts";
import { applyEdits } from "../../src/recipe/edits.ts";
import { mergeRecipes } from "../../src/recipe/merge.ts";
import { textsIn } from "../../src/recipe/paths.ts";
import { instantiatePattern } from "../../src/recipe/patterns.ts";
import { renderPlaybook } from "../../src/recipe/playbook.ts";
import { mostRunsPerMonth, nextRuns } from "../../src/recipe/schedule.ts";
import { recipeSchema } from "../../src/recipe/schema.ts";
import { anyRecipe, ciDigest } from "../support/recipes.ts";
import { contextWith, digestWith, edit, githubToken, now, set } from "./fixtures.ts";

const check = (value) => checkRecipe(value, contextWith());

it.each([
  [set("name", "CI Digest"), "“ci-digest” would do", true],
  [set("steps.check.promt", "x"), "The fields here are id, title, when, kind, prompt and tools", true],
  [set("steps.check.prompt", "x".repeat(8001)), "has 8,001 characters. Shorten it to 8,000", true],
  [set("steps.check.title", " "), "is blank", true],
  [set("maxConcurrent", 1.5), "must be a whole number, not 1.5", true],
  [set("budget.costUsd", 0), "Make it more than 0", true],
  [set("triggers", []), "at least 1 item", true],
  [set("inputs.since.default", 7), "must be text, not 7", false],
  [set("title", null), "“title” is missing", false],
  [set("steps.check.kind", "each"), "inside another each", false],
  [set("steps.digest.kind", "llm"), "Use agent, each, gate, approval, notify or recipe", false],
  [set("start.kind", "cron"), "Use manual, schedule or event", false],
  [set("steps.repos.over", { glob: "*", items: ["a"] }), "exactly one of", true],
  [set("steps.repos.over", ["a"]), "exactly one of", false],
])("explains a schema fault at the path that repairs it (%#)", (fault, words, isShown) => {
  const value = digestWith(fault);
  const { validationErrors, recipe } = check(value);
  expect(validationErrors).toMatchObject([{ code: "SCHEMA_INVALID", path: fault.path }]);
  expect(`${validationErrors[0].message} ${validationErrors[0].fix}`).toContain(words);
  expect(recipe).toBe(isShown ? value : undefined);
});

it("does not pass off a stray key of the wrong type as a recipe", () => {
  expect(check(digestWith(set("steps.repos.over", { glob: "*", items: 5 }))).recipe).toBeUndefined();
  const step = JSON.parse(
    '{"id":"send","kind":"recipe","title":"T","recipe":"from-a-folder","inputs":{"__proto__":5}}',
  );
  const result = check(digestWith(set("steps.send", step)));
  expect(result.recipe).toBeUndefined();
  expect(result.validationErrors).toMatchObject([{ path: "steps.send.inputs.__proto__" }]);
});

it("addresses a step by position when its id cannot be used", () => {
  const broken = digestWith(set("steps.check.id", "1. check"));
  const [{ path }] = check(broken).validationErrors;
  expect(path).toBe("steps.0.steps.0.id");
  expect(edit(broken, set(path, "check"))).toEqual(ciDigest);
});

it("refuses any JSON without throwing", () => {
  const deep = JSON.parse(`${"[".repeat(50_000)}${"]".repeat(50_000)}`);
  expect(check({ ...ciDigest, deep }).validationErrors).toMatchObject([{ path: "deep" }]);
  fc.assert(fc.property(fc.jsonValue(), (value) => check(value).validationErrors.length > 0));
});

describe("size", () => {
  const circular = { ...ciDigest, budget: {} };
  circular.budget = circular;
  const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

  const TOO_LARGE = [
    ["steps", "20,000 values", Array(1_000_000).fill({})],
    ["triggers", "20,000 values", Array(2 ** 32 - 1)],
    ["budget", "20,000 values", Object.fromEntries(many(20_000, (index) => [`k${index}`, 1]))],
    ["budget", "32 levels", circular],
    ["start", "32 levels", JSON.parse(`${'{"a":'.repeat(50_000)}1${"}".repeat(50_000)}`)],
    ["title", "a text of 100,001 characters", "x".repeat(100_001)],
    ["start", "a text of 100,001 characters", { ["x".repeat(100_001)]: 1 }],
    ["triggers", "10,000,000 characters", Array(101).fill("x".repeat(100_000))],
  ].map(([path, words, value]) => ({ path, words, make: (base) => ({ ...base, [path]: value }) }));

  it.each(TOO_LARGE)("refuses $words in $path with one finding, wherever it comes in", ({ path, words, make }) => {
    const message = expect.stringContaining(words);
    expect(check(make(ciDigest))).toEqual({
      validationErrors: [{ code: "SCHEMA_INVALID", path, message, fix: expect.any(String) }],
      warnings: [],
    });
    const { error } = draftInputSchema.safeParse({ description: "At 8", existingDraft: make(ciDigest) });
    expect(error.issues).toMatchObject([{ path: ["existingDraft"], message }]);
    const [pattern] = loadPatterns();
    expect(instantiatePattern(pattern, make(pattern.example)).findings).toMatchObject([{ path, message }]);
  });

  it("passes the longest recipe and the one with most values that the limits allow", () => {
    const text = (length) => "x ".repeat(length / 2);
    const step = (id, more) => ({ id, title: text(150), when: text(1000), ...more });
    const inputs = Object.fromEntries(many(20, (index) => [`in${index}`, text(8000)]));
    const call = (index) => step(`call${index}`, { kind: "recipe", recipe: "from-a-folder", inputs });
    const lanes = (index) =>
      step(`each${index}`, { kind: "each", over: { items: many(200, () => text(500)) }, steps: [call(index)] });
    for (const steps of [many(50, call), many(25, lanes)]) {
      expect(check({ ...ciDigest, steps }).validationErrors).toEqual([]);
    }
  });
});

it("reports at most twenty of a kind", () => {
  const { validationErrors } = check({
    ...ciDigest,
    steps: Array.from({ length: 2000 }, () => ({ ...ciDigest.steps[2], message: "Hi" })),
  });
  expect(validationErrors.map(({ code }) => code)).toEqual(["STEP_CAP_EXCEEDED", ...Array(20).fill("DUPLICATE_ID")]);
});

it("can show, compare and merge whatever it hands back as a recipe", () => {
  const keys = fc.constantFrom("steps", "tools", "items", "onFail", "retry", "inputs", "to", "id", "kind", "__proto__");
  const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom("", "s0", "each", { toString: 1 }, [5]));
  const property = fc.property(anyRecipe, fc.nat(), fc.nat(2), fc.option(keys), junk, (base, at, up, key, value) => {
    const texts = textsIn(base);
    const { trail } = texts[at % texts.length];
    const result = applyEdits(base, [
      set([...trail.slice(0, trail.length - up), ...(key ? [key] : [])].join("."), value),
    ]);
    if (!result.ok) return;
    const { recipe, validationErrors } = check(result.value);
    if (!recipeSchema.safeParse(result.value).success) expect(validationErrors).not.toEqual([]);
    // Zod passes over `__proto__` in a record, and the checks do not.
    else if (key !== "__proto__") expect(recipe).toBe(result.value);
    if (!recipe) return;
    expect(renderPlaybook(recipe)).toContain("## Finish");
    diffRecipes(base, recipe);
    diffRecipes(recipe, base);
    nextRuns(recipe.start, now, 1);
    mostRunsPerMonth(recipe.start, now);
    expect(check(mergeRecipes(base, recipe, ciDigest)).recipe).toBeDefined();
  });
  fc.assert(property, { numRuns: 600 });
});

it("finds a credential wherever it is, and never quotes it", () => {
  const paths = textsIn(ciDigest).map(({ trail }) => trail.join("."));
  for (const text of [
    githubToken,
    `${"x ".repeat(32)}${githubToken}`,
    `{{${githubToken}}}`,
    `your-org/${githubToken}`,
  ]) {
    for (const path of paths) {
      const { validationErrors, warnings } = check(digestWith(set(path, text)));
      expect(validationErrors.map(({ code }) => code)).toContain("CREDENTIAL_FOUND");
      expect(JSON.stringify([validationErrors, warnings])).not.toMatch(/a1b2/i);
    }
  }
  expect(JSON.stringify(check({ [githubToken]: 1 }))).not.toMatch(/a1b2/i);
});

it("takes the default of an input called password for one", () => {
  const recipe = digestWith(set("inputs.db_password", { description: "For the database", default: "hunter2go" }));
  expect(check(recipe).validationErrors).toMatchObject([
    { code: "CREDENTIAL_FOUND", path: "inputs.db_password.default" },
  ]);
});
