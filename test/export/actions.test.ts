import { Cron } from "croner";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compile } from "../../src/export/actions/compile.ts";
import { actionsBundle } from "../../src/export/actions/files.ts";
import { actionsRefusals, exportRecipe } from "../../src/export/index.ts";
import { checkRecipe } from "../../src/recipe/checks/index.ts";
import { anyRecipe, ciDigest } from "../support/recipes.ts";
import { agent, at, call, contextWith, each, exported, gate, notify, on, recipeOf, workflowsIn } from "./support.ts";

const main = (recipe) => workflowsIn(exported(recipe).files)[0];
const argsOf = (job) => job.steps.find((step) => step.id === "claude").with.claude_args;
const one = [agent("a")];
const using = (...tools) => agent("a", "Go", { tools });
const input = (name, value?) => ({ name, description: name, default: value });

describe("refuses by name", () => {
  const saved = contextWith(
    recipeOf([each("all", { items: ["x"] }, one)], { name: "fans" }),
    recipeOf(one, { name: "quick", budget: { minutes: 5 } }),
    recipeOf([notify("Hi", { to: "{{inputs.who}}" })], { name: "tell", inputs: [input("who")] }),
    recipeOf([call("again", "loop")], { name: "loop" }),
  );
  const approval = { id: "ok", kind: "approval", title: "Sign off", approvers: ["U012ABCDEF"], question: "Go?" };
  const gates = ["b", "c", "d"].map((id) => gate(id, { retry: { step: "a", times: 5 } }));
  const many = (count, make) => Array.from({ length: count }, (_, index) => make(`s${index}`));

  it.each([
    ["APPROVAL", "Sign off", [approval]],
    ["SLACK_EVENT", "slack.reaction", one, on("slack.reaction")],
    ["TOOL", "slack.read", [using("slack.read")]],
    ["TOOL", "jira.write", [using("jira.write")]],
    ...["0 9 L * *", "0 9 * * 1#1", "0 9 * * 5L", "0 9 15W * *"].map((cron) => ["CRON", cron, one, at(cron)]),
    ...["*/2 * * * *", "*/7 * * * *", "0,58 0,23 * * *"].map((cron) => ["TOO_OFTEN", cron, one, at(cron)]),
    ["INPUT", "topic", one, { ...at("0 9 * * 1"), inputs: [input("topic")] }],
    ["INPUT", "Topic", one, { inputs: [input("topic"), input("Topic")] }],
    ["INPUT", "b", one, { inputs: [input("a"), input("b", "{{inputs.a}}")] }],
    ["REFERENCE", "run.user", [notify("Hi", { to: "{{run.user}}" })], at("0 9 * * 1")],
    ["REFERENCE", "run.previous", [notify("{{run.previous}}")], on("github.issue_opened")],
    ["REFERENCE", "previous.a", [agent("a", "Not {{previous.a}}")]],
    ["RECIPIENT", "steps.a", [...one, notify("Hi", { to: "{{steps.a}}" })]],
    ["RECIPIENT", "item", [...one, each("all", { step: "a" }, [notify("Hi", { to: "{{item}}" })])]],
    ["RECIPIENT", "event.user", [notify("Hi <@{{event.user}}>")], on("github.issue_opened")],
    ["RECIPIENT", "event.thread", [notify("Hi", { to: "{{event.thread}}" })], on("github.issue_opened")],
    ["RECIPIENT", "inputs.who", [...one, call("sub", "tell", { inputs: { who: "{{steps.a}}" } })]],
    ["SUBRECIPE", "handbook", [call("sub", "handbook")]],
    ["SUBRECIPE", "quick", [call("sub", "quick")]],
    ["NESTED_LANES", "all", [each("outer", { items: ["x"] }, [call("sub", "fans")])]],
    ["FILES", "a", [using("files.read")], { project: "platform" }],
    ["TOO_MANY_JOBS", "120", [...one, ...gates], { budget: { costUsd: 100 } }],
    [
      "TOO_MANY_LANES",
      "170",
      [
        each(
          "all",
          { items: many(200, String) },
          many(5, (id) => notify("Hi", { id })),
        ),
      ],
    ],
    ["BUDGET", "$6", [each("all", { items: many(50, String) }, one)]],
  ])("%s: %s", (code, name, steps, more) => {
    const refusals = [expect.objectContaining({ code: `ACTIONS_${code}` })];
    const result = exportRecipe(recipeOf(steps, more), "actions", saved);
    expect(result).toEqual({ ok: false, refusals });
    const words = `${result.refusals[0].message} ${result.refusals[0].fix}`;
    expect(words).toContain(name);
    expect(words.length).toBeLessThan(170);
  });

  it.each([
    ["a cycle", recipeOf([call("sub", "loop")])],
    ["a schedule", recipeOf(one, at("every day", "Mars/Base"))],
    ["a retry", recipeOf([gate("b", { retry: { step: "b", times: 1 } })])],
    ["an empty lane", recipeOf([each("all", { items: ["x"] }, [])])],
    ["a reference", recipeOf([notify("{{steps.nowhere}}")])],
    ["a budget", recipeOf(one, { budget: { costUsd: 5000 } })],
  ])("an error in %s, with its finding, also in a saved recipe that another runs", (_, recipe) => {
    const errors = checkRecipe(recipe, { ...saved, now: new Date() }).validationErrors;
    const { refusals } = exportRecipe(recipe, "actions", saved);
    expect(refusals.slice(0, errors.length)).toEqual(errors.map((error) => ({ ...error, code: "ACTIONS_INVALID" })));

    const context = contextWith(recipe, saved.catalog.find("loop").recipe);
    expect(actionsRefusals(recipeOf([call("run", "trial")], { name: "caller" }), context)).toContainEqual({
      code: "ACTIONS_INVALID",
      path: "steps.run",
      message: `In \`trial\`: ${errors[0].message}`,
      fix: errors[0].fix,
    });
  });

  it("a draft whose retries are out of range, without unrolling them", () => {
    const recipe = recipeOf([...one, gate("b", { retry: { step: "a", times: 1e12 } })]);
    expect(actionsRefusals(recipe, saved)[0].code).toBe("ACTIONS_TOO_MANY_JOBS");
  });

  it("exactly when the export fails, whatever the draft", () => {
    fc.assert(
      fc.property(anyRecipe, anyRecipe, (recipe, other) => {
        const result = exportRecipe(recipe, "actions", contextWith(other));
        expect(actionsRefusals(recipe, contextWith(other))).toEqual(result.ok ? [] : result.refusals);
        expect(exportRecipe(structuredClone(recipe), "actions", contextWith(other))).toEqual(result);
      }),
    );
  });
});

describe("the schedule", () => {
  const calendar = (fields) => recipeOf(one, { start: { ...at("0 9 * * 1-5").start, ...fields } });

  it("carries an interval out", () => {
    const { schedule } = main(calendar({ interval: { minutes: 45, until: "13:00" } })).on;
    expect(schedule.map(({ cron }) => cron)).toEqual(["0,45 9,12 * * 1-5", "30 10 * * 1-5", "15 11 * * 1-5"]);
  });

  it.each([
    ["every", { count: 2, unit: "week", from: "2027-01-04" }, "ACTIONS_CALENDAR"],
    ["workingDay", -1, "ACTIONS_CALENDAR"],
    ["holidays", { country: "US", rule: "skip" }, "ACTIONS_CALENDAR"],
    ["interval", { minutes: 4, until: "10:00" }, "ACTIONS_TOO_OFTEN"],
  ])("refuses %s by name", (field, value, code) => {
    expect(actionsRefusals(calendar({ [field]: value }), contextWith())).toMatchObject([
      { code, path: `start.${field}` },
    ]);
  });

  it.each([
    ["0 9 * * 1", "0 9 * * 1"],
    ["*/15 8-18 * * MON-FRI", "*/15 8-18 * * 1,2,3,4,5"],
    ["0 9 * JUL WED", "0 9 * 7 3"],
    ["0 9 * * 5-7", "0 9 * * 0,5,6"],
    ["0,58 9 */10 * 1", "0,58 9 1,11,21,31 * 1"],
  ])("%s has the same times in GitHub's cron", (cron, written) => {
    expect(main(recipeOf(one, at(cron))).on.schedule).toEqual([{ cron: written, timezone: "Europe/Berlin" }]);
    const times = (pattern) => new Cron(pattern, { timezone: "UTC" }).nextRuns(50, new Date("2027-01-01"));
    expect(times(written)).toEqual(times(cron));
  });

  it.each([
    ["Asia/Kolkata", "Asia/Kolkata"],
    ["America/New_york", "America/New_York"],
    ["UTC", undefined],
  ])("keeps the zone %s", (zone, written) => {
    expect(main(recipeOf(one, at("0 9 * * 1", zone))).on.schedule[0].timezone).toBe(written);
  });
});

it("carries one script, which needs nothing but Node and stays small enough to review", () => {
  const scripts = Object.entries(exported(ciDigest).files).filter(([path]) => path.endsWith(".mjs"));
  expect(scripts.map(([path]) => path)).toEqual([".github/recipebot/ci-digest/main.mjs"]);
  expect(scripts[0][1]).not.toMatch(/node_modules|^import .* from "(?!node:)/m);
  expect(scripts[0][1].length).toBeLessThan(40_000);
});

describe("the workflow", () => {
  it("runs lanes as a matrix with max-parallel", () => {
    expect(main(ciDigest).jobs["repos-lanes"].strategy["max-parallel"]).toBe(3);
  });

  it("gives a step that reads no way to write, even in a lane beside one that writes", () => {
    const lane = [
      agent("read", "Look", { tools: ["github.read", "files.read"] }),
      agent("write", "Act", { tools: ["github.write"] }),
    ];
    const [outer, { jobs }] = workflowsIn(exported(recipeOf([each("all", { items: ["x"] }, lane)])).files);
    expect(outer.permissions).toEqual({});
    expect(new Set(Object.values(jobs.read.permissions))).toEqual(new Set(["read"]));
    expect(JSON.stringify(jobs.read)).not.toMatch(/WRITE_TOKEN|SLACK|gh \w+ (?:create|comment|edit)/);
    expect(argsOf(jobs.read)).toContain('--tools "Read,Glob,Grep,Bash"');
    expect(jobs.write.permissions).toMatchObject({ contents: "read", issues: "write", "pull-requests": "write" });
    expect(argsOf(jobs.write)).not.toMatch(/gh api:|git push/);
  });

  it("keeps apart steps whose ids GitHub would take for the same, or for its own jobs", () => {
    const ids = ["start", "report", "a", "A", "a_", "constructor"];
    expect(Object.keys(main(recipeOf(ids.map((id) => agent(id)))).jobs).join(" ")).toBe(
      "start start-2 report-2 a a-2 a-3 constructor report",
    );
  });

  it("never shares out more than the budget, or the team's default", () => {
    const shape = fc.record({
      usd: fc.option(fc.double({ min: 5, max: 100, noNaN: true }), { nil: undefined }),
      lanes: fc.integer({ min: 1, max: 7 }),
      times: fc.integer({ min: 1, max: 3 }),
    });
    fc.assert(
      fc.property(shape, ({ usd, lanes, times }) => {
        const steps = [
          each("all", { items: Array(lanes).fill("x") }, one),
          gate("b", { when: "due", retry: { step: "all", times } }),
        ];
        const jobs = Object.values(main(recipeOf(steps, { budget: { costUsd: usd } })).jobs);
        const shares = jobs.map(
          (job) => Number(/budget-usd ([\d.]+)/.exec(JSON.stringify(job))?.[1] ?? 0) * (job.strategy ? lanes : 1),
        );
        const total = shares.reduce((sum, share) => sum + share);
        expect(total).toBeLessThanOrEqual((usd ?? 5) + 1e-9);
        expect(total).toBeGreaterThan((usd ?? 5) - 0.4);
      }),
      { numRuns: 30 },
    );
  });

  it("has the same expressions, shell lines and shape whatever anyone's text says", () => {
    const attack = fc.constantFrom(
      "$",
      "{{ ",
      " }}",
      `$\{{ secrets.KEY }}`,
      "$(id)",
      "`id`",
      "'",
      '"',
      "\n",
      "\r",
      "\0",
      "\u2028",
      "\ud800",
      "\\",
      "#",
      ": ",
      "- ",
      "\n---\n",
      "&a ",
      "*a",
      "!!js ",
      "\njobs:\n",
    );
    const hostile = fc
      .array(fc.oneof(attack, fc.string({ maxLength: 3 })), { maxLength: 6 })
      .map((parts) => `${parts.join("")}x`);
    const withText = (text, start) =>
      recipeOf(
        [
          each("all", { items: [text] }, [agent("a", text, { title: text }), gate("b", { title: text, check: text })], {
            title: text,
            when: text,
          }),
          each("files", { glob: text }, [gate("c", { onFail: { to: text, message: text } })]),
          notify(text, { title: text }),
        ],
        {
          title: text,
          description: text,
          triggers: [text],
          inputs: [{ name: "i", description: text, default: text }],
          ...start(text),
        },
      );
    function skeleton(recipe) {
      const workflows = workflowsIn(actionsBundle(compile(recipe, contextWith()).program, contextWith()).files);
      const isLabel = (key, value) => ["name", "description"].includes(key) && !value.includes("${{");
      return JSON.stringify(workflows, (key, value) => (isLabel(key, value) ? "label" : value));
    }
    for (const start of [() => at("0 9 * * 1"), (text) => on("github.review_requested", text)]) {
      const harmless = skeleton(withText("x", start));
      fc.assert(
        fc.property(hostile, (text) => {
          expect(skeleton(withText(text, start))).toBe(harmless);
        }),
        { numRuns: 40 },
      );
      const read = harmless.match(/\$\{\{.*?\}\}/g).join(" ");
      expect(read).not.toMatch(/structured_output|inputs\.i|\.(?:title|body|head_branch|head\.ref)/);
    }
  });
});

it.each([
  ["other repositories", ciDigest, ["RECIPEBOT_GITHUB_READ_TOKEN"]],
  [
    "a project",
    recipeOf([using("github.write"), notify("Hi")], { project: "platform" }),
    ["RECIPEBOT_GITHUB_WRITE_TOKEN"],
  ],
  ["its own repository", recipeOf([agent("a", "Read docs/index.md", { tools: ["github.read"] }), notify("Hi")]), []],
  ["no recipient", recipeOf(one), ["RECIPEBOT_REPORT_TO"]],
])("lists the secrets for a recipe with %s", (_, recipe, more) => {
  expect(exported(recipe).secrets.map(({ name }) => name)).toEqual(["ANTHROPIC_API_KEY", "SLACK_BOT_TOKEN", ...more]);
});
