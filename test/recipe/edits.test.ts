import fc from "fast-check";
import { expect, it } from "vitest";
import { applyEdits, editSchema } from "../../src/recipe/edits.ts";
import { allSteps } from "../../src/recipe/steps.ts";
import { anyRecipe, ciDigest } from "../support/recipes.ts";
import { digestWith, edit, insert, move, remove, set } from "./fixtures.ts";

const note = { id: "note", kind: "notify", title: "Note", to: "#ops", message: "Hi" };
const outline = (recipe) =>
  allSteps(recipe)
    .map(({ step, lane }) => (lane ? `>${step.id}` : step.id))
    .join(" ");
const replace = (path, old, text) => editSchema.parse({ op: "replace", path, old, new: text });

it.each(["steps.check.prompt", "steps.repos.steps.check.prompt", "steps.0.steps.0.prompt", "steps[0].steps[0].prompt"])(
  "reaches into a lane by %s",
  (path) => expect(digestWith(set(path, "New")).steps[0].steps[0].prompt).toBe("New"),
);

it("creates parents, inputs and list entries", () => {
  const edits = [
    set("budget.costUsd", 20),
    set("inputs.a.default", "1"),
    set("inputs.b", { default: "2" }),
    set("triggers.0", "x"),
  ];
  expect(edit({}, ...edits)).toEqual({
    budget: { costUsd: 20 },
    inputs: [
      { name: "a", default: "1" },
      { name: "b", default: "2" },
    ],
    triggers: ["x"],
  });
  expect(edit({ steps: [{ id: "a" }] }, set("steps.a.inputs.since", "1")).steps).toEqual([
    { id: "a", inputs: { since: "1" } },
  ]);
});

it("takes null for none", () => {
  expect(digestWith(set("budget", null))).toStrictEqual(digestWith(remove("budget")));
  expect(digestWith(set("project", null), set("steps.digest.when", null))).toStrictEqual(ciDigest);
});

it.each([
  [insert(note, { after: "repos" }), "repos >check note digest send"],
  [insert(note, { before: "check" }), "repos >note >check digest send"],
  [move("send", { after: "check" }), "repos >check >send digest"],
  [move("check", { after: "digest" }), "repos digest check send"],
  [move("repos", { before: "send" }), "digest repos >check send"],
  [remove("steps.check"), "repos digest send"],
])("places steps by id (%#)", (one, expected) => expect(outline(digestWith(one))).toBe(expected));

it("replaces part of a text literally", () => {
  expect(digestWith(replace("steps.digest.prompt", "Merge", "$& $1")).steps[1].prompt).toBe("$& $1 {{steps.repos}}.");
});

it.each([
  [set("steps.chek.prompt", "x"), "there is no step “chek”. Use “repos”, “check”, “digest” or “send”."],
  [set("triggers.5", "x"), "has no position “5”"],
  [set("triggers.length", 0), "has no position “length”"],
  [set("title.text", "x"), "“title” has no fields"],
  [set("budget..costUsd", 1), "empty part"],
  [remove("project"), "nothing at its path"],
  [remove("constructor"), "nothing at its path"],
  [remove("inputs.nope"), "there is no input “nope”"],
  [replace("steps.check.prompt", "pipeline", "x"), "does not hold “pipeline”"],
  [replace("steps.check.prompt", " in ", "x"), "more than once"],
  [replace("budget", "5", "6"), "no text at its path"],
  [insert(note, {}), "either `after` or `before`"],
  [insert(note, { after: "send", before: "send" }), "either `after` or `before`"],
  [insert("note", { after: "send" }), "it has no step"],
  [move("repos", { after: "check" }), "itself or inside it"],
])("says which edit failed and why (%#)", (bad, words) => {
  const { finding } = applyEdits(ciDigest, [set("title", "Changed"), bad]);
  expect(finding.code).toBe("EDIT_FAILED");
  expect(finding.message).toContain("Edit 2 ");
  expect(`${finding.message} ${finding.fix}`).toContain(words);
});

it("does not guess between steps with one id", () => {
  const twins = digestWith(set("steps.send.id", "digest"));
  expect(applyEdits(twins, [remove("steps.digest")]).finding.fix).toContain("steps.2");
});

it("treats __proto__ and constructor as plain keys", () => {
  const value = edit({}, set("__proto__.polluted", 1), set("constructor.prototype.polluted", 1));
  expect(JSON.stringify(value)).toBe('{"__proto__":{"polluted":1},"constructor":{"prototype":{"polluted":1}}}');
  expect({}).not.toHaveProperty("polluted");
});

it("leaves what no edit addresses byte for byte", () => {
  const property = fc.property(anyRecipe, fc.nat(), (recipe, at) => {
    const expected = structuredClone(recipe);
    const steps = allSteps(expected);
    const { step } = steps[at % steps.length];
    step.title = "New";
    const edits = [insert(note, { after: step.id }), set(`steps.${step.id}.title`, "New"), remove("steps.note")];
    expect(JSON.stringify(edit(recipe, ...edits))).toBe(JSON.stringify(expected));
  });
  fc.assert(property);
});

it("changes neither its input nor its edits, and a failing list gives nothing", () => {
  const segment = fc.constantFrom("steps", "inputs", "s0", "s1", "0", "1", "title", "budget", "since", "__proto__");
  const path = fc.array(segment, { minLength: 1, maxLength: 4 }).map((parts) => parts.join("."));
  const anyEdit = fc.oneof(
    fc.tuple(path, fc.jsonValue({ maxDepth: 1 })).map(([at, value]) => set(at, value)),
    path.map(remove),
    fc.tuple(segment, segment).map(([id, after]) => move(id, { after })),
  );
  const property = fc.property(
    fc.oneof(anyRecipe, fc.jsonValue()),
    fc.array(anyEdit, { maxLength: 4 }),
    (value, edits) => {
      const before = JSON.stringify([value, edits]);
      expect(Object.keys(applyEdits(value, [...edits, remove("absent")]))).toEqual(["ok", "finding"]);
      expect(JSON.stringify([value, edits])).toBe(before);
    },
  );
  fc.assert(property, { numRuns: 400 });
});
