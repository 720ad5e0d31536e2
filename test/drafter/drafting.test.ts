import { describe, expect, it, onTestFinished, vi } from "vitest";
import { estimateTokens } from "../../dev/loopback/model-usage.ts";
import { DEFAULT_TEAM } from "../../src/recipe/team.ts";
import { ciDigest } from "../support/recipes.ts";
import { codes, patterns, set, setUp, writes } from "./harness.ts";

const audit = patterns.find(({ id }) => id === "audit-pipeline");
const usesAudit = (parameters = {}, more = {}) => ({
  source: "pattern",
  patternId: audit.id,
  parameters: { ...audit.example, ...parameters },
  explanation: "Each file goes through both stages.",
  ...more,
});

describe("a first draft", () => {
  it("returns the recipe, the model's notes and what it cost", async () => {
    const { draft, model } = setUp([writes(ciDigest, { assumptions: ["09:00"], questions: "Which branch?" })]);
    const stages = [];
    const result = await draft({}, { onProgress: ({ stage }) => stages.push(stage) });
    const {
      input_tokens: input,
      cache_creation_input_tokens: written,
      output_tokens: output,
    } = model.requests[0].usage;
    expect(result).toEqual({
      ok: true,
      recipe: ciDigest,
      source: "synthesized",
      reasoning: "One lane each.",
      assumptions: ["09:00"],
      questions: ["Which branch?"],
      warnings: [],
      validationErrors: [],
      drafterCostUsd: expect.closeTo((input * 2 + written * 4 + output * 10) / 1e6, 7),
      drafterTokensUsed: input + written + output,
    });
    expect(result.drafterCostUsd).toBeLessThan(0.025);
    expect(stages).toEqual(["thinking", "writing"]);
  });

  it("fills in a pattern and applies the edits that come with it", async () => {
    const result = await setUp([usesAudit({}, { edits: [set("steps.send.when", "there are findings")] })]).draft();
    expect(result).toMatchObject({ source: "pattern", patternId: "audit-pipeline", validationErrors: [] });
    expect(result.recipe.steps.at(-1)).toMatchObject({ to: "#docs", when: "there are findings" });
  });

  it("passes on a refusal, under either key", async () => {
    const result = await setUp([{ source: "refused", reasoning: "I draft automations." }]).draft();
    expect(result).toMatchObject({ ok: true, recipe: null, source: "refused", reasoning: "I draft automations." });
  });

  it("puts right without a second call what needs no model", async () => {
    const [lanes, digest, send] = ciDigest.steps;
    const sloppy = {
      ...ciDigest,
      name: "CI Digest",
      triggers: "ci digest",
      project: null,
      start: { kind: "schedule", cron: "0 9 * * 1" },
      steps: [lanes, { ...digest, when: null }, { ...send, to: "<@U012ABCDEF|ann>" }],
    };
    const { draft, model } = setUp([writes(sloppy)]);
    expect((await draft()).recipe).toEqual(ciDigest);
    expect(model.requests).toHaveLength(1);
  });

  it("warns of an id that nobody gave, and of no other", async () => {
    const { draft } = setUp([writes(), writes(), writes()]);
    expect(codes((await draft({ requester: undefined })).warnings)).toEqual(["ID_NOT_GIVEN"]);
    expect((await draft({ requester: undefined, description: "digest for <@U012ABCDEF>" })).warnings).toEqual([]);
    expect((await draft()).warnings).toEqual([]);
  });
});

describe("repairs", () => {
  const broken = (...projects) => writes({ ...ciDigest, project: projects[0], ...projects[1] });

  it("sends the draft and its errors in a fresh message, and keeps the source and the notes", async () => {
    const first = usesAudit({ project: "nowhere" }, { assumptions: ["Markdown only"] });
    const { draft, model } = setUp([first, { source: "synthesized", edits: [{ op: "remove", path: "project" }] }]);
    expect(await draft()).toMatchObject({
      source: "pattern",
      patternId: "audit-pipeline",
      reasoning: first.explanation,
      assumptions: ["Markdown only"],
      validationErrors: [],
    });
    expect(model.requests[1].body.messages).toHaveLength(1);
    expect(model.requests[1].user).toMatch(/"project":"nowhere".*PROJECT_NOT_FOUND.*Monday CI digest/s);
  });

  const tooMany = Array.from({ length: 51 }, (_, n) => ({
    id: `s${n}`,
    kind: "notify",
    title: "Hi",
    to: "#a",
    message: "Hi",
  }));
  const runsGhost = [{ id: "run", kind: "recipe", title: "Run it", recipe: "ghost" }];
  const noRecipe = [
    ["DRAFTER_OUTPUT_PARSE_FAILED", "Sure! What shall it be called?"],
    ["PATTERN_NOT_FOUND", { source: "pattern", patternId: "constructor", parameters: {} }],
    ["SYNTHESIZED_RECIPE_MISSING", { source: "synthesized", edits: [] }],
    ["PATTERN_INSTANTIATION_FAILED", usesAudit({ stages: 4 })],
    ["SCHEMA_INVALID", writes({ name: "half" })],
  ];

  it.each([
    ...noRecipe,
    ["STEP_CAP_EXCEEDED", writes({ ...ciDigest, steps: tooMany })],
    ["SUBRECIPE_NOT_FOUND", writes({ ...ciDigest, steps: runsGhost })],
  ])("repairs %s", async (code, reply) => {
    const { draft, model } = setUp([reply, writes()]);
    expect(await draft()).toMatchObject({ ok: true, recipe: ciDigest, source: "synthesized", validationErrors: [] });
    expect(model.requests[1].user).toContain(code);
  });

  it.each(noRecipe)("fails with %s when it recurs, without using the other repairs", async (code, reply) => {
    const { draft, model } = setUp([reply, reply, reply, reply]);
    const result = await draft();
    expect(result).toMatchObject({ ok: false, error: { code } });
    expect(result.drafterCostUsd).toBeGreaterThan(0);
    expect(model.requests).toHaveLength(2);
  });

  it("stops after three and returns the best attempt, not the last", async () => {
    const worse = { budget: { costUsd: 900 } };
    const { draft, model } = setUp([broken("a", worse), broken("b"), broken("c", worse), "no idea", writes()]);
    const result = await draft();
    expect(result.recipe.project).toBe("b");
    expect(codes(result.validationErrors)).toEqual(["PROJECT_NOT_FOUND"]);
    expect(model.requests).toHaveLength(4);
  });

  it("keeps the draft, and says why, when a repair call fails", async () => {
    const result = await setUp([broken("a"), { fault: "billing" }]).draft();
    expect(result).toMatchObject({ ok: true, recipe: { project: "a" } });
    expect(result.warnings).toMatchObject([{ code: "REPAIR_STOPPED", message: expect.stringContaining("billed") }]);
  });

  it("keeps the draft when a repair is refused", async () => {
    const result = await setUp([broken("a"), { source: "refused" }]).draft();
    expect(codes(result.validationErrors)).toEqual(["PROJECT_NOT_FOUND"]);
  });
});

describe("what the model is sent", () => {
  it("is one small cached system prompt, whoever asks and whenever", async () => {
    vi.useFakeTimers({ toFake: ["Date"], now: new Date("2027-03-07T23:30:00Z") });
    onTestFinished(() => vi.useRealTimers());
    const { draft, model } = setUp([writes(), writes()]);
    const related = [{ name: "triage", description: "Sorts issues" }];
    await draft({ hints: { expectedStepCount: 3 } }, { related });
    const result = await draft({ requester: { timezone: "America/Denver" } });
    const [first, second] = model.requests;
    expect(second.usage.cache_read_input_tokens).toBe(estimateTokens(first.system));
    expect(estimateTokens(first.system)).toBeLessThan(5000);
    expect(first.user).toMatch(
      /U012ABCDEF.*Europe\/Berlin.*Monday 2027-03-08.*expectedStepCount.*triage: Sorts issues/s,
    );
    expect(second.user).toContain("Sunday 2027-03-07");
    expect(JSON.stringify(result)).not.toContain(first.system.slice(0, 40));
  });

  it("finds the cache warm after a pause of fifty minutes, and cold after seventy", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => vi.useRealTimers());
    const { draft, model } = setUp([writes(), writes(), writes()]);
    for (const minutes of [0, 50, 70]) {
      vi.setSystemTime(Date.now() + minutes * 60_000);
      await draft();
    }
    expect(model.requests.map(({ usage }) => usage.cache_read_input_tokens > 0)).toEqual([false, true, false]);
  });

  it("says which tools are connected, and only in the request for whom they are not", async () => {
    const team = { ...DEFAULT_TEAM, connections: { github: { users: ["U012ABCDEF"] } } };
    const [limited, without] = [setUp([writes(), writes()], { team }), setUp([writes()])];
    await limited.draft();
    await limited.draft({ requester: { id: "U099OTHER1" } });
    await without.draft();
    const [allowed, other] = limited.model.requests;
    expect(other.system).toBe(allowed.system);
    expect(allowed.system).toContain("github.read (read):");
    expect(allowed.user).not.toContain("Not connected");
    expect(other.user).toContain("Not connected for this requester: files.read, github.read, github.write\n");
    expect(without.model.requests[0].system).toMatch(/github.read \(read, not connected\).*slack.read \(read\)/s);
  });

  it("names the team's tools and projects and every pattern's parameters", async () => {
    const team = {
      ...DEFAULT_TEAM,
      projects: { platform: { description: "Core services", repos: ["acme/api"] } },
      tools: { "jira.write": { description: "Create tickets", access: "write" } },
    };
    const { draft, model } = setUp([{ source: "refused" }], { team });
    await draft();
    const parameters = patterns.flatMap(({ id, ownParameters }) => [id, ...Object.keys(ownParameters.properties)]);
    for (const part of [
      "jira.write (write, not connected)",
      "platform: Core services (acme/api)",
      "github.check_failed",
      ...parameters,
    ]) {
      expect(model.requests[0].system).toContain(part);
    }
  });

  it("holds no credential from the request or the draft", async () => {
    const [token, key] = [`ghp_${"a1B2".repeat(9)}`, `xoxb-${"12ab".repeat(6)}`];
    const { edit, model } = setUp([{ edits: [set("maxConcurrent", 2)] }]);
    const result = await edit(`two at once, with ${token}`, {}, { ...ciDigest, description: `Posts with ${key}` });
    expect(JSON.stringify([model.requests, result])).not.toMatch(/ghp_|xoxb-/);
    expect(result.warnings).toMatchObject([
      { code: "CREDENTIAL_REDACTED" },
      { code: "PLACEHOLDER_LEFT", path: "description" },
    ]);
  });

  it("is well-formed when the request was cut inside an emoji", async () => {
    expect((await setUp([writes()]).draft({ description: "digest 🙂".slice(0, -1) })).ok).toBe(true);
  });
});

describe("input", () => {
  it.each([
    [{ description: " \n" }, "blank"],
    [{ description: "x".repeat(8001) }, "8,000"],
    [{ maxDrafterCostUsd: Number.NaN }, "maxDrafterCostUsd"],
    [{ existingDraft: "ci-digest" }, "existingDraft"],
    [{ hints: { project: "a" } }, "project"],
    [{ requester: { timezone: "Mars/Olympus" } }, "IANA"],
  ])("refuses bad input before any spend (%#)", async (input, cause) => {
    const { draft, model } = setUp([writes()]);
    expect(await draft(input)).toEqual({
      ok: false,
      error: { code: "INVALID_INPUT", message: expect.stringContaining(cause) },
      drafterCostUsd: 0,
      drafterTokensUsed: 0,
    });
    expect(model.requests).toEqual([]);
  });

  it("takes 8,000 characters and a null draft, and only warns of an unknown pattern", async () => {
    const input = { description: "x".repeat(8000), existingDraft: null, hints: { preferredPatternId: "ghost" } };
    expect((await setUp([writes()]).draft(input)).warnings).toMatchObject([
      { code: "PATTERN_HINT_IGNORED", fix: expect.stringContaining("audit-pipeline") },
    ]);
  });
});
