import fc from "fast-check";
import { marked } from "marked";
import { expect, it } from "vitest";
import { renderPlaybook } from "../../src/recipe/playbook.ts";
import { allSteps, mainText } from "../../src/recipe/steps.ts";
import { DEFAULT_TEAM } from "../../src/recipe/team.ts";
import { anyRecipe, ciDigest } from "../support/recipes.ts";
import { digestWith, insert, remove, set } from "./fixtures.ts";

const blocks = (recipe, type) => marked.lexer(renderPlaybook(recipe)).filter((token) => token.type === type);

it("lays out inputs, rules, numbered phases and one finish", () => {
  expect(blocks(ciDigest, "heading").map(({ raw }) => raw.trim())).toEqual([
    "# Weekly CI digest",
    "## Inputs",
    "## Hard rules",
    "## Phases",
    "### 1. Check each repository (`repos`)",
    "#### 1.1. Find failures (`check`)",
    "### 2. Write the digest (`digest`)",
    "### 3. Send it (`send`)",
    "## Finish",
  ]);
});

it.each([
  "Mondays at 09:00 (Europe/Berlin)",
  "Saving a recipe starts nothing by itself",
  "`since` (default `7 days`)",
  "goes over $5 or 30 minutes",
  "at most 3 lanes",
  "`{{item}}` is the item",
  "**Skip this phase unless:** there is at least one failure",
])("says %s", (words) => expect(renderPlaybook(ciDigest)).toContain(words));

it("says what follows a failed gate or a refusal", () => {
  const onFail = { to: "#ops", message: "Tell <@U01AAAA01>" };
  const gate = {
    id: "judge",
    kind: "gate",
    title: "Judge",
    check: "Right?",
    retry: { step: "digest", times: 2 },
    onFail,
  };
  const ask = { id: "ask", kind: "approval", title: "Ask", approvers: ["U01AAAA01", "U01BBBB02"], question: "Go?" };
  const text = renderPlaybook(digestWith(insert(gate, { after: "digest" }), insert(ask, { after: "judge" })));
  expect(text).toMatch(
    /go back to `digest`.*at most 2 times\.\n\nIf it still fails.*`#ops`.*\n\n```text\nTell <@U01AAAA01>\n/,
  );
  expect(text).toMatch(/Ask `U01AAAA01` and `U01BBBB02`.* from each[^#]*Without that yes, stop the run/);
});

it("says how long an approval waits, and what the references to earlier runs mean", () => {
  const question = "At {{run.time}}, again {{previous.digest}}?";
  const ask = { id: "ask", kind: "approval", title: "Ask", approvers: ["U01AAAA01"], question, hours: 4 };
  expect(renderPlaybook(digestWith(insert(ask, { after: "digest" })))).toMatch(
    /`{{previous.ID}}` is that phase's result.*`{{run.time}}` is the local time.*Without that yes within 4 hours, stop/s,
  );
});

it("has a repeated condition judged once", () => {
  const text = renderPlaybook(digestWith(set("steps.digest.when", ciDigest.steps[2].when)));
  expect(text.match(/Do not judge that again.*/g)).toEqual([expect.stringContaining("`digest`")]);
});

it("spells out the team's repositories, default budget and tools", () => {
  const team = { ...DEFAULT_TEAM, projects: { platform: { description: "Core", repos: ["acme/api", "acme/web"] } } };
  const recipe = digestWith(
    set("project", "platform"),
    remove("budget"),
    set("missingTools", ["github.read", "jira.write"]),
  );
  const text = renderPlaybook(recipe, team);
  expect(text).toContain("`platform`: `acme/api` and `acme/web`");
  expect(text).toContain("goes over $5.");
  expect(text).toContain("has not set up `jira.write`.");
});

it.each(["# Finish", "```", "~~~", "1. one", "> quote", "---", "___", "<!-- hidden", "[a]: b", "<script>"])(
  "keeps the description %j a paragraph",
  (description) => {
    const [{ tokens }] = blocks({ ...ciDigest, description }, "paragraph");
    expect(tokens.map(({ text }) => text).join("")).toBe(description);
  },
);

it("carries every text whole, and no text changes the outline", () => {
  const property = fc.property(anyRecipe, (recipe) => {
    const steps = allSteps(recipe);
    // marked adds a newline to a fence that ends in a blank line.
    const texts = steps.flatMap(({ step }) => mainText(step)?.text.trimEnd() ?? []);
    expect(blocks(recipe, "code").map(({ text }) => text.trimEnd())).toEqual(expect.arrayContaining(texts));
    const phases = steps.map(({ lane }) => (lane ? 4 : 3));
    expect(blocks(recipe, "heading").map(({ depth }) => depth)).toEqual([
      1,
      ...(recipe.inputs?.length ? [2] : []),
      2,
      2,
      ...phases,
      2,
    ]);
  });
  fc.assert(property, { numRuns: 200 });
});
