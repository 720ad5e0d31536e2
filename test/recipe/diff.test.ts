import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, it } from "vitest";
import { diffRecipes, linesOf, wholeDiff } from "../../src/recipe/diff.ts";
import { textsIn } from "../../src/recipe/paths.ts";
import { anyRecipe, ciDigest } from "../support/recipes.ts";
import { digestWith, edit, insert, move, remove, set } from "./fixtures.ts";

const note = { id: "note", kind: "notify", title: "Note", to: "#ops", message: "Hi" };
const lines = (before, after) => Object.values(diffRecipes(before, after)).flat();
const promptDiff = (...texts) => lines(...texts.map((text) => digestWith(set("steps.digest.prompt", text))));

it.each([
  [
    set("start.cron", "15 8 * * 1-5"),
    "Schedule: Mondays at 09:00 (Europe/Berlin) → Monday to Friday at 08:15 (Europe/Berlin)",
  ],
  [set("start.cron", "0 9 * * MON"), "Schedule, cron: “0 9 * * 1” → “0 9 * * MON”"],
  [set("start", { kind: "manual" }), "Start: Mondays at 09:00 (Europe/Berlin) → On demand"],
  [set("budget.minutes", 1), "Time limit: 30 minutes → 1 minute"],
  [set("steps.send.to", "#ops"), "Step “Send it”, recipient: “U012ABCDEF” → “#ops”"],
  [set("steps.repos.over.items.2", "acme/app"), "Step “Check each repository”, items: added “acme/app”"],
  [set("steps.repos.over.items", ["acme/web", "acme/api"]), "Step “Check each repository”, items: reordered"],
  [set("inputs.since.default", "14 days"), "Input “since”, default: “7 days” → “14 days”"],
  [insert(note, { after: "digest" }), "Added step “Note” after “Write the digest”, to #ops: “Hi”"],
  [move("send", { before: "repos" }), "Moved step “Send it”: now at the start"],
  [
    move("digest", { after: "check" }),
    "Moved step “Write the digest”: now after “Find failures” in “Check each repository”",
  ],
  [set("colour", "red"), "colour: none → “red”"],
])("words one change as one line (%#)", (one, line) => {
  expect(diffRecipes(ciDigest, digestWith(one))).toEqual({ changes: [line], removals: [] });
});

it("words a new budget", () => {
  expect(lines(digestWith(remove("budget")), digestWith(set("budget", { costUsd: 20 })))).toEqual([
    "Budget: none → $20",
  ]);
});

it("sets removals apart", () => {
  const after = digestWith(
    remove("steps.send"),
    remove("inputs.since"),
    remove("budget.costUsd"),
    remove("steps.check.tools"),
  );
  expect(diffRecipes(ciDigest, after)).toEqual({
    changes: [],
    removals: [
      "Budget: $5 → none",
      "Removed input “since” (default “7 days”): “How far back”",
      "Step “Find failures”, tools: removed “github.read”",
      "Removed step “Send it”, to U012ABCDEF, only when “there is at least one failure”: “{{steps.digest}}”",
    ],
  });
});

it("shows each changed part of a long text", () => {
  const long =
    "Read every failed run of the last week and group the failures by cause. Leave out flaky tests that passed on a retry. Keep it under 200 words.";
  expect(promptDiff(long, long.replace("week", "month").replace("200", "300"))).toEqual([
    "Step “Write the digest”, prompt: “…failed run of the last week and group the failures…” → “…failed run of the last month and group the failures…”",
    "Step “Write the digest”, prompt: “…a retry. Keep it under 200 words.” → “…a retry. Keep it under 300 words.”",
  ]);
  const chinese = "总结今天群里聊的内容。".repeat(30);
  expect(promptDiff(`${chinese}十点发送`, `${chinese}九点发送`)).toEqual([
    expect.stringMatching(/十点发送” → “….*九点发送”$/),
  ]);
});

it("keeps every line short, and is empty only for equal recipes", () => {
  const property = fc.property(
    anyRecipe,
    anyRecipe,
    fc.nat(),
    fc.string({ maxLength: 900, size: "max" }),
    (recipe, other, at, more) => {
      const texts = textsIn(recipe).filter(({ trail }) => trail.at(-1) !== "kind");
      const { trail, text } = texts[at % texts.length];
      const variants = [
        other,
        edit(recipe, set(trail.join("."), text + more)),
        { budget: {}, ...recipe },
        { inputs: [], ...recipe },
        Object.fromEntries(Object.entries(recipe).reverse()),
      ];
      for (const after of variants) {
        const all = lines(recipe, after);
        expect(all.length === 0).toBe(isDeepStrictEqual(recipe, after));
        expect(all.filter((line) => line.length > 400 || line.includes("\n"))).toEqual([]);
      }
      expect(lines(recipe, variants[1]).join()).not.toContain("An empty setting");
    },
  );
  fc.assert(property, { numRuns: 200 });
});

it("leaves no added word out of a whole diff, wherever it is", () => {
  const property = fc.property(anyRecipe, fc.nat(), fc.integer({ min: 1, max: 300 }), (recipe, at, length) => {
    const texts = textsIn(recipe).filter(
      ({ trail }) => !["kind", "id", "name", "on", "cron"].includes(trail.at(-1)) && trail[1] !== "from",
    );
    const { trail, text } = texts[at % texts.length];
    const added = Array.from({ length }, (_, index) => `w${index}`).join(" ");
    const after = edit(recipe, set(trail.join("."), `${text} ${added}`));
    const others =
      trail[0] === "steps" ? [{ ...recipe, steps: [] }] : trail[0] === "inputs" ? [{ ...recipe, inputs: [] }] : [];
    for (const before of [recipe, ...others]) expect(linesOf(wholeDiff(before, after)).join()).toContain(added);
  });
  fc.assert(property, { numRuns: 300 });
});

it("words how long an approval waits", () => {
  const ask = { id: "ask", kind: "approval", title: "Ask", approvers: ["U01AAAA01"], question: "Go?", hours: 1 };
  const asking = digestWith(insert(ask, { after: "digest" }));
  expect(diffRecipes(ciDigest, asking).changes).toEqual([expect.stringContaining("waiting 1 hour")]);
  expect(diffRecipes(asking, edit(asking, set("steps.ask.hours", 48))).changes).toEqual([
    "Step “Ask”, time to answer: 1 hour → 48 hours",
  ]);
});

it("names a step to retry by its title, and a limit as the form does", () => {
  const write = { id: "w", kind: "agent", title: "Write", prompt: "Write." };
  const gate = { id: "g", kind: "gate", title: "Check", check: "Good?", retry: { step: "w", times: 2 } };
  const before = {
    name: "a",
    title: "A",
    description: "A",
    triggers: ["a"],
    start: { kind: "manual" },
    steps: [write],
  };
  expect(diffRecipes(before, { ...before, maxConcurrent: 2, steps: [write, gate] }).changes).toEqual([
    "Most items at a time: none → 2",
    "Added step “Check” after “Write”, retrying “Write” 2 times: “Good?”",
  ]);
});
