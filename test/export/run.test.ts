import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ada, ben } from "../../dev/loopback/slack.ts";
import { ciDigest } from "../support/recipes.ts";
import { runOnGitHub } from "./github.ts";
import { agent, at, call, contextWith, each, gate, notify, recipeOf } from "./support.ts";

const digest = { ...ciDigest, steps: ciDigest.steps.with(2, { ...ciDigest.steps[2], to: ada.id }) };
const spent = ({ calls }) => calls.reduce((sum, { usd }) => sum + usd, 0);
const unquoted = (prompt) => prompt.replace(/<\/?data-[^>]*>/g, "");

describe("the Monday digest", () => {
  it("checks each repository, merges what they found, and sends it", async () => {
    const run = await runOnGitHub(digest, {
      github: { event_name: "schedule" },
      secrets: { RECIPEBOT_GITHUB_READ_TOKEN: "reader" },
      model: ({ job, lane }) => ({ result: lane ? `failure ${lane}` : `${job} text`, yes: true }),
    });
    const [first, second, merge, when] = run.calls;
    expect(first.prompt).toContain("List CI failures in acme/api in the last 7 days.");
    expect(second.prompt).toContain("List CI failures in acme/web in the last 7 days.");
    expect(unquoted(merge.prompt)).toContain("Merge acme/api:\nfailure 1\n\nacme/web:\nfailure 2.");
    expect(when.prompt).toMatch(/there is at least one failure[\s\S]*failure 2[\s\S]*digest text/);
    expect(run.calls.map(({ inputs }) => inputs.github_token)).toEqual([
      "reader",
      "reader",
      "workflow-token",
      "workflow-token",
    ]);
    expect(run.posts).toMatchObject([{ channel: ada.id, text: "digest text" }]);
    expect([run.failed, spent(run), first.minutes]).toEqual([[], 5, 30]);
  });

  it("says nothing in a week with no failures", async () => {
    const run = await runOnGitHub(digest, { model: () => ({ result: "None", yes: false }) });
    expect([run.failed, run.posts]).toEqual([[], []]);
  });

  it("does nothing when started on another branch", async () => {
    expect((await runOnGitHub(digest, { github: { ref: "refs/heads/try" } })).ran).toEqual([]);
  });
});

it("takes the previous run from GitHub, and a default for an input left empty", async () => {
  const inputs = [{ name: "since", description: "When", default: "{{run.previous}}" }];
  const run = await runOnGitHub(recipeOf([notify("{{run.time}}, since {{inputs.since}}")], { inputs }), {
    event: { inputs: { since: "" } },
    runs: [{ run_started_at: "2027-01-04T08:00:00Z" }],
  });
  expect(run.texts).toEqual([expect.stringMatching(/^\d\d:\d\d, since 2027-01-04T08:00:00Z$/)]);
});

it("keeps a sub-recipe within its own budget", async () => {
  const polish = recipeOf([agent("a"), gate("ok")], { name: "polish", budget: { costUsd: 1 } });
  const run = await runOnGitHub(recipeOf([agent("a"), call("sub", "polish")]), {
    context: contextWith(polish),
    secrets: { RECIPEBOT_REPORT_TO: ada.id },
  });
  expect(run.calls.map(({ usd }) => usd)).toEqual([1.66, 0.5, 0.5]);
});

it("stays within budget through every retry, and leaves the report to a gate's `onFail`", async () => {
  const check = gate("check", { retry: { step: "write", times: 2 }, onFail: { to: ada.id, message: "Gave up" } });
  const run = await runOnGitHub(recipeOf([agent("write"), check]), { model: () => ({ result: "No", yes: false }) });
  expect([run.failed, run.texts]).toEqual([["check-3"], ["Gave up"]]);
  expect(spent(run)).toBeCloseTo(4.98);
});

describe("lanes", () => {
  const found = (...more) =>
    recipeOf([agent("find"), each("all", { step: "find" }, [agent("work", "Do {{item}}")]), ...more]);
  const finding = (items) => ({ model: ({ lane }) => ({ items, result: `r${lane}`, yes: false }) });

  it("stop the run when one fails its gate, and the report names the item", async () => {
    const steps = [each("all", { items: ["x", "y"] }, [agent("work"), gate("check")]), notify("{{steps.all}}")];
    const run = await runOnGitHub(recipeOf(steps), { model: ({ lane }) => ({ result: "Wrong", yes: lane === 1 }) });
    expect(run.texts).toEqual([expect.stringContaining("• check (y): The check did not pass: Wrong")]);
  });

  it("divide one share among however many a model found", async () => {
    const run = await runOnGitHub(found(notify("{{steps.all}}")), finding(["a", "b", "c"]));
    expect(run.calls.map(({ usd }) => usd)).toEqual([0.45, 1.51, 1.51, 1.51]);
    expect(run.texts).toEqual(["a:\nr1\n\nb:\nr2\n\nc:\nr3"]);
  });

  it("do not start when there are more than the budget has room for", async () => {
    const run = await runOnGitHub(found(notify("{{steps.all}}")), finding(Array(300).fill("a")));
    expect(run.calls).toHaveLength(1);
    expect(run.texts).toEqual([expect.stringContaining("It has 300 items, and this run has room for 37.")]);
  });

  it("are passed over when the list is empty, and the empty run is reported", async () => {
    const run = await runOnGitHub(found(notify("{{steps.all}}")), finding([]));
    expect(run.failed).toEqual([]);
    expect(run.texts).toEqual([expect.stringMatching(/had nothing to show[\s\S]*list was empty[\s\S]*was not sent/)]);
  });

  it("leave a run quiet when the recipe expects days with nothing", async () => {
    const run = await runOnGitHub(found(notify("{{steps.all}}", { when: "there are some" })), finding([]));
    expect([run.failed, run.texts]).toEqual([[], []]);
  });
});

describe("Slack", () => {
  const saying = (result, message, more = {}) =>
    runOnGitHub(recipeOf([agent("a"), notify(message)]), { model: () => ({ result }), ...more });

  it("pings anyone whom a typed input mentions, and unfurls no link", async () => {
    const recipe = recipeOf([notify("{{inputs.who}}")], { inputs: [{ name: "who", description: "Who" }] });
    const run = await runOnGitHub(recipe, { event: { inputs: { who: `<@${ben.id}> @channel` } } });
    expect(run.pings).toEqual([ben.id, "channel"]);
    expect(run.posts).toMatchObject([{ unfurl_links: false, unfurl_media: false }]);
  });

  it("gets all of a long message, the rest in its thread", async () => {
    const result = `${"a line 🙂\n".repeat(600)}${"&".repeat(2000)}`;
    const { posts, texts } = await saying(result, "{{steps.a}}");
    expect(texts.map((text) => text.replaceAll("&amp;", "&")).join("")).toBe(result);
    expect(posts.map((post) => "thread_ts" in post)).toEqual([false, true, true, true]);
  });

  it("is asked again after a rate limit", async () => {
    const run = await saying("Hi", "{{steps.a}}", {
      slack: (slack) => slack.fail("chat.postMessage", { status: 429, retryAfter: 0 }),
    });
    expect([run.failed, run.texts]).toEqual([[], ["Hi", "Hi"]]);
  });

  it("fails the run when it answers not ok", async () => {
    const run = await runOnGitHub(recipeOf([notify("Hi", { to: "C0RANDOM01" })]), {
      secrets: { RECIPEBOT_REPORT_TO: ada.id },
    });
    expect(run.failed).toEqual(["send"]);
    expect(run.posts.at(-1)).toMatchObject({
      channel: ada.id,
      text: expect.stringContaining("(not_in_channel). Invite"),
    });
  });
});

describe("Claude Code", () => {
  const recipe = (...tools) => recipeOf([agent("a", "Go", { tools }), notify("{{steps.a}}")]);

  it("is shown only commands that it and a fine-grained token allow", async () => {
    const body = "# Title\n\nRun `make` and $(id).";
    async function model({ prompt, bash }) {
      const shown = [...prompt.matchAll(/`(gh [^`]+)`/g)].map(([, command]) => command.replace("TEXT", body));
      const tried = [`gh issue comment 1 --body "a\n# b"`, "gh pr view 1", ...shown];
      return { result: (await Promise.all(tried.map(bash))).join() };
    }
    const secrets = { RECIPEBOT_GITHUB_WRITE_TOKEN: "github_pat_1" };
    const run = await runOnGitHub(recipe("github.write"), { model, secrets });
    expect(run.texts).toEqual(["denied,not accessible by personal access token,ok,ok,ok,ok,ok"]);
  });

  it("keeps an answer whose request crossed the budget", async () => {
    const steps = [agent("a"), each("all", { step: "a" }, [gate("ok"), notify("{{item}}")])];
    const model = () => ({ overBudget: true, items: ["x"], result: "Fine", yes: true });
    const run = await runOnGitHub(recipeOf(steps), { model });
    expect([run.failed, run.texts]).toEqual([[], ["x"]]);
  });

  it("does not take a malformed verdict from over the budget for a pass", async () => {
    const model = () => ({ overBudget: true, result: "Wrong", yes: "false" });
    const run = await runOnGitHub(recipeOf([gate("ok"), notify("Passed")]), { model });
    expect(run.texts).toEqual([expect.stringContaining("It used up its share")]);
  });

  it.each([
    ["wrkspc_1", "a done"],
    [undefined, "not scoped to a workspace. Check the secret ANTHROPIC_WORKSPACE_ID"],
  ])("with a key that has no workspace, and the secret %s", async (id, text) => {
    const run = await runOnGitHub(recipe(), { workspace: "wrkspc_1", secrets: { ANTHROPIC_WORKSPACE_ID: id } });
    expect(run.texts).toEqual([expect.stringContaining(text)]);
  });
});

describe("a failed run is reported", () => {
  const recipe = recipeOf([agent("a"), agent("b"), notify("{{steps.a}}{{steps.b}}")], {
    ...at("0 9 * * 1"),
    budget: { minutes: 5 },
  });

  it.each([
    [{ subtype: "error_max_budget_usd" }, "It used up its share of the budget."],
    [{ overBudget: true }, "It used up its share of the budget."],
    [{ overBudget: true, result: "I commented", beside: [{ name: "Bash" }] }, "It used up its share of the budget."],
    [{ overBudget: true, result: "", problem: "No access" }, "No access"],
    [{ subtype: "success", is_error: true, result: "Invalid API key" }, "Claude gave no answer: Invalid API key"],
    [undefined, "Claude ran out of time or could not start."],
    [{ result: "", problem: "No access\n::add-mask::x <!here>" }, "No access\n::add-mask::x &lt;!here&gt;"],
  ])("when the model ends with %j", async (answer, why) => {
    const run = await runOnGitHub(recipe, { model: () => answer });
    expect(run.ran).toEqual(["start", "a", "report"]);
    expect(run.texts).toEqual([expect.stringContaining(`*Trial* failed.\n• a: ${why}`)]);
    expect(run.texts[0]).toContain("<https://github.test/acme/api/actions/runs/77|Open the run>");
    expect(run.log).toMatch(/^::error::.*\n$/);
  });

  it("before anything is spent, when a secret is not set", async () => {
    const run = await runOnGitHub(recipe, { secrets: { ANTHROPIC_API_KEY: "" } });
    expect([run.calls, run.texts]).toEqual([[], [expect.stringContaining("Set ANTHROPIC_API_KEY in")]]);
  });

  it("when earlier steps have used the run's time", async () => {
    function backdateStart({ cwd }) {
      const root = join(cwd, "../..");
      const path = join(
        root,
        readdirSync(root, { recursive: true }).find((file) => file.endsWith("out/start.0.json")),
      );
      writeFileSync(path, readFileSync(path, "utf8").replace(/"startedAt":\d+/, '"startedAt":1'));
      return { result: "Slow" };
    }
    const run = await runOnGitHub(recipe, { model: backdateStart });
    expect([run.calls.length, run.texts]).toEqual([
      1,
      [expect.stringContaining("b: The run's 5 minutes are used up.")],
    ]);
  });
});
