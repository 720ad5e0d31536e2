import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { frontmatterOf } from "../../src/catalog/frontmatter.ts";
import { readWritten } from "../../src/catalog/read-written.ts";
import { exportRecipe } from "../../src/export/index.ts";
import { checkRecipe } from "../../src/recipe/checks/index.ts";
import { diffRecipes, linesOf, wholeDiff } from "../../src/recipe/diff.ts";
import { changedLines, mergeLines, splitLines } from "../../src/recipe/line-changes.ts";
import { redactLongText } from "../../src/recipe/long-secrets.ts";
import { replaceExactly } from "../../src/recipe/replacements.ts";
import { DEFAULT_TEAM } from "../../src/recipe/team.ts";

const context = { team: DEFAULT_TEAM, catalog: { find() {}, withTrigger: () => [] }, now: new Date() };
const playbook = (body) => readWritten(body, { name: "logs", description: "Rotate logs" });
const numbered = (count) => Array.from({ length: count }, (_, at) => `Step ${at + 1} of the runbook.\n`).join("");
const text = fc
  .array(fc.constantFrom("a\n", "b\n", "\n", "c\r\n", "d", "```\n"), { maxLength: 30 })
  .map((x) => x.join(""));
const seeded = { seed: 7, numRuns: 300 };

describe("changes by line", () => {
  it("lead from one text to the other", () => {
    const property = fc.property(text, text, (before, after) => {
      const lines = splitLines(before);
      for (const hunk of changedLines(splitLines(before), splitLines(after)).toReversed())
        lines.splice(hunk.start, hunk.end - hunk.start, ...hunk.lines);
      expect([lines.join(""), mergeLines(before, after, before), mergeLines(before, before, after)]).toEqual(
        Array(3).fill(after),
      );
    });
    fc.assert(property, seeded);
  });

  it("merge far apart, on neighbouring lines and within one, and are ours in a clash", () => {
    const base = numbered(30_000);
    const edit = (text, ...steps) => steps.reduce((all, [at, to]) => all.replace(`Step ${at} of`, `${to} of`), text);
    const ours = [
      [2, "Two"],
      [100, "Ours"],
      [200, "Ours"],
    ];
    const theirs = [
      [101, "Next"],
      [29_999, "Late"],
    ];
    const merged = mergeLines(base, edit(base, ...ours), edit(base, ...theirs, [200, "Theirs"]));
    expect(merged === edit(base, ...ours, ...theirs)).toBe(true);
    expect(
      mergeLines("Stop it, then wait a bit.\n", "Halt it, then wait a bit.\n", "Stop it, then wait a day.\n"),
    ).toBe("Halt it, then wait a day.\n");
  });

  it("are merged by their words for 8,000 characters, and are ours after that", () => {
    const passage = (first, last) => `${first} ${"wait ".repeat(598)}${last}\n`;
    const whole = (...passages) => passages.join(numbered(3));
    const thrice = (one) => whole(one, one, one);
    const [base, ours, theirs, both] = [passage("a", "z"), passage("b", "z"), passage("a", "y"), passage("b", "y")];
    expect(mergeLines(thrice(base), thrice(ours), thrice(theirs))).toBe(whole(both, both, ours));
  });

  it("are told by number, and line endings are not told line by line", () => {
    const base = numbered(40);
    const after = `New\n${base.replace("Step 10 of the runbook.\n", "").replace("Step 30", "Phase 30")}`;
    expect(wholeDiff(playbook(base), playbook(after))).toEqual({
      changes: ["Added line 1: “New”", "Text, line 30: “Step 30 of the runbook.” → “Phase 30 of the runbook.”"],
      removals: ["Removed line 10: “Step 10 of the runbook.”"],
    });
    expect(linesOf(diffRecipes(playbook(base), playbook(base.replaceAll("\n", "\r\n"))))).toEqual([
      "Text: only its line endings changed",
    ]);
  });
});

describe("replacements", () => {
  it.each([
    ["a\r\nb\r\nc", [{ old: "a\nb", new: "a\n$&\nb" }], { text: "a\r\n$&\r\nb\r\nc" }],
    ["x y x", [{ old: "x", new: "z", all: true }], { text: "z y z" }],
    ["x y x", [{ old: "x", new: "z" }], { fault: "“x” is in the text 2 times." }],
    [
      "x y",
      [
        { old: "x", new: "z" },
        { old: "q", new: "" },
      ],
      { fault: "“q” is not in the text." },
    ],
  ])("in %j", (before, replacements, expected) => {
    expect(replaceExactly(before, replacements)).toEqual(expected);
  });
});

it("finds a credential wherever it lies in a long text", async () => {
  const key = `-----BEGIN PGP PRIVATE KEY BLOCK-----\nVersion: 1\n\n${"QUJD".repeat(4000)}\n-----END PGP PRIVATE KEY BLOCK-----`;
  for (const at of [0, 43_990, 60_000, 87_990, 130_000]) {
    const { text, found } = await redactLongText(`${" ".repeat(at)}${key} end`);
    expect([text.trim(), found]).toEqual(["[credential removed] end", ["a private key"]]);
  }
});

describe("a written playbook", () => {
  const body = "\r\n# Logs\r\n\r\nRotate them.  ";
  const file = `<!-- ours -->\n---\nname: Logs\ndescription: >\n  Rotate\n  logs\nallowed-tools:\n- Bash\nmetadata:\n    author: ops\n    version: 9\n---\n${body}`;

  it.each([
    ["playbook", "logs/RECIPE.md"],
    ["skill", "logs/SKILL.md"],
  ])("is exported as a %s that loads, with its text and its other fields", (format, path) => {
    const exported = exportRecipe(readWritten(file), format, { ...context, version: 2 }).files[path];
    expect(frontmatterOf(exported)).toMatchObject({
      body,
      fields: { description: { value: "Rotate logs" }, version: { value: "2" } },
    });
    expect(exported).toMatch(/\nmetadata:\n(?: {2}.*\n)* {2}author: ops\nallowed-tools:\n- Bash\n---/);
  });

  it("is no recipe", () => {
    expect(checkRecipe(readWritten(file), context).validationErrors).not.toEqual([]);
    expect(exportRecipe(readWritten(file), "actions", context).ok).toBe(false);
  });
});
