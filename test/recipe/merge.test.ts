import fc from "fast-check";
import { expect, it } from "vitest";
import { mergeRecipes } from "../../src/recipe/merge.ts";
import { recipeSchema } from "../../src/recipe/schema.ts";
import { allSteps } from "../../src/recipe/steps.ts";
import { anyRecipe, ciDigest } from "../support/recipes.ts";
import { digestWith, insert, move, remove, set } from "./fixtures.ts";

const note = (id, after) => insert({ id, kind: "notify", title: "Note", to: "#ops", message: "Hi" }, { after });
const input = (name) => set(`inputs.${name}`, { description: name });
const merged = (ours, theirs) => mergeRecipes(ciDigest, digestWith(...ours), digestWith(...theirs));

it.each([
  [set("budget.costUsd", 20), set("budget.minutes", 10)],
  [set("start.cron", "0 8 * * 1"), set("start.timezone", "UTC")],
  [set("steps.check.prompt", "New"), set("steps.check.tools", [])],
  [set("steps.check.prompt", "New"), remove("steps.send.when")],
  [note("a", "check"), note("b", "digest")],
  [remove("steps.send"), note("a", "repos")],
  [move("send", { before: "repos" }), set("steps.send.to", "#ops")],
  [move("check", { after: "digest" }), set("steps.check.prompt", "New")],
  [move("digest", { after: "check" }), set("steps.digest.prompt", "New")],
  [input("repo"), set("inputs.since.default", "1 day")],
  [remove("maxConcurrent"), set("project", "platform")],
])("keeps what each side alone changed (%#)", (one, other) => {
  expect(merged([one], [other])).toStrictEqual(digestWith(one, other));
  expect(merged([other], [one])).toStrictEqual(digestWith(one, other));
});

it.each([
  [set("budget.costUsd", 20), set("budget.costUsd", 1)],
  [set("start.cron", "0 8 * * 1"), set("start", { kind: "manual" })],
  [set("steps.repos.over", { glob: "*" }), set("steps.repos.over", { input: "since" })],
  [set("steps.send.to", "#ops"), remove("steps.send")],
  [set("steps.check.prompt", "New"), remove("steps.repos")],
  [set("inputs.since.default", "1 day"), remove("inputs.since")],
])("takes ours where both changed the same thing (%#)", (one, other) => {
  expect(merged([one], [other])).toStrictEqual(digestWith(one));
  expect(merged([other], [one])).toStrictEqual(digestWith(other));
});

it("keeps both steps when each side adds one in the same place", () => {
  expect(merged([note("a", "send")], [note("b", "send")]).steps.map(({ id }) => id)).toEqual([
    "repos",
    "digest",
    "send",
    "a",
    "b",
  ]);
});

it("keeps a step that they moved into a lane that we removed", () => {
  expect(merged([remove("steps.repos")], [move("digest", { after: "check" })])).toEqual(
    digestWith(remove("steps.repos")),
  );
});

it("gives one side when the other changed nothing, or the same", () => {
  const property = fc.property(anyRecipe, anyRecipe, (base, changed) => {
    expect(mergeRecipes(base, base, changed)).toEqual(changed);
    expect(mergeRecipes(base, changed, base)).toEqual(changed);
    expect(mergeRecipes(base, changed, changed)).toEqual(changed);
  });
  fc.assert(property);
});

it("gives well-formed steps, each once, and loses none that we added", () => {
  const ids = (recipe) => allSteps(recipe).map(({ step }) => step.id);
  const property = fc.property(anyRecipe, anyRecipe, anyRecipe, (base, ours, theirs) => {
    const result = mergeRecipes(base, ours, theirs);
    expect(recipeSchema.safeParse(result).error).toBeUndefined();
    expect(ids(result)).toEqual([...new Set(ids(result))]);
    expect(ids(result)).toEqual(expect.arrayContaining(ids(ours).filter((id) => !ids(base).includes(id))));
  });
  fc.assert(property, { numRuns: 500 });
});
