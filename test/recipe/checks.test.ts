import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { CODES } from "../../src/recipe/checks/codes.ts";
import { checkRecipe } from "../../src/recipe/checks/index.ts";
import { DEFAULT_TEAM } from "../../src/recipe/team.ts";
import { ciDigest } from "../support/recipes.ts";
import { catalogOf, contextWith, digestWith, githubToken, insert, move, remove, set } from "./fixtures.ts";

const prompt = (text) => set("steps.digest.prompt", `Merge {{steps.repos}}. ${text}`);
const lanePrompt = (text) => set("steps.check.prompt", `Check {{item}} for {{inputs.since}}. ${text}`);
const cron = (text) => set("start.cron", text);
const interval = (until) => set("start.interval", { minutes: 45, until });
const workingDay = (nth) => set("start.workingDay", nth);
const holidays = (country) => set("start.holidays", { country, rule: "skip" });
const everyWeekFrom = (from) => set("start.every", { count: 7, unit: "day", from });
const to = (text) => set("steps.send.to", text);
const added = (step, after = "digest") => insert({ id: "extra", title: "Extra", ...step }, { after });
const gate = (step, after?) => added({ kind: "gate", check: "Is it right?", retry: { step, times: 2 } }, after);
const approval = (approver, after?) => added({ kind: "approval", approvers: [approver], question: "Go?" }, after);
const run = (recipe, inputs?) => added({ kind: "recipe", recipe, ...(inputs && { inputs }) });
const notes = (count) =>
  Array.from({ length: count }, (_, n) =>
    added({ id: `note${n}`, kind: "notify", to: "#ops", message: "Hi" }, "check"),
  );
const onEvent = (on) => set("start", { kind: "event", on });
const watch = (channel) => set("start.channel", channel);
const reaction = (emoji) => [onEvent("slack.reaction"), set("start.emoji", emoji)];
const manual = set("start", { kind: "manual" });
const jira = [set("steps.digest.tools", ["jira.read"]), set("missingTools", ["jira.read"])];
const writes = set("steps.digest.tools", ["github.write"]);
const noLanes = set("steps.repos", { id: "repos", kind: "agent", title: "Look", prompt: "Since {{inputs.since}}" });

const saved = (name, ...edits) => digestWith(set("name", name), set("triggers", [name]), ...edits);
const team = { ...DEFAULT_TEAM, projects: { platform: { description: "Core", repos: ["acme/api"] } } };
const catalog = catalogOf(
  digestWith(run("ci-digest")),
  saved("plain"),
  saved("needs-since", remove("inputs.since.default")),
  saved("calls-back", run("ci-digest")),
  saved("far", run("calls-back")),
  saved("ping", run("pong")),
  saved("pong", run("ping")),
);

// Code, path, edits that draw just that finding, the nearest edits that draw none, and more context for both.
const CASES = [
  ["REPOS_INVALID", "repos", [set("repos", ["acme/api"]), set("project", "platform")], [set("repos", ["acme/api"])]],
  ...["api", "https://github.com/acme/api", "acme/..", "acme/*"].map((bad) => [
    "REPOS_INVALID",
    "repos.0",
    [set("repos", [bad])],
    [set("repos", ["acme/.github"])],
  ]),
  [
    "CHANNEL_INVALID",
    "start.channel",
    [onEvent("github.release_published"), watch("#ops")],
    [onEvent("github.release_published")],
  ],
  ...[
    ["support", "#运营群"],
    ["<#C01ENG0001|eng>", "C01ENG0001"],
    ["#a, #b", "#a"],
    ["D01ADA0001", "G01ENG0001"],
    ["{{event.thread}}", "{{inputs.since}}"],
  ].map(([bad, good]) => [
    "CHANNEL_INVALID",
    "start.channel",
    [onEvent("slack.message"), watch(bad)],
    [onEvent("slack.message"), watch(good)],
  ]),
  ["INPUT_NOT_FOUND", "start.channel", [onEvent("slack.message"), watch("{{inputs.room}}")], []],
  ["EMOJI_INVALID", "start.emoji", [onEvent("slack.message"), set("start.emoji", "ticket")], reaction("ticket")],
  ["EMOJI_INVALID", "start.emoji", reaction("🎫"), reaction(":ticket:")],
  ["EMOJI_INVALID", "start.emoji", reaction(":eyes::ticket:"), reaction(":+1::skin-tone-2:")],
  [
    "SCHEMA_INVALID",
    "start.from.0",
    [onEvent("slack.message"), set("start.from", ["bots"])],
    [onEvent("slack.message"), set("start.from", ["apps"])],
  ],
  [
    "SCHEMA_INVALID",
    "steps.extra.hours",
    [approval("U012ABCDEF"), set("steps.extra.hours", 0)],
    [approval("U012ABCDEF"), set("steps.extra.hours", 0.5)],
  ],
  [
    "STEP_NOT_FOUND",
    "steps.digest.prompt",
    [prompt("{{previous.gone}}")],
    [prompt("{{previous.digest}} {{previous.send}}")],
  ],
  ["STEP_IN_LANE", "steps.check.prompt", [lanePrompt("{{previous.check}}")], [lanePrompt("{{previous.repos}}")]],
  [
    "REFERENCE_INVALID",
    "steps.digest.prompt",
    [prompt("{{previous.digest.text}}")],
    [prompt("{{run.time}} {{previous month}} `{{previous}}`")],
  ],
  ["APPROVER_NOT_NAMED", "steps.extra.approvers.0", [approval("{{previous.digest}}")], [approval("{{run.user}}")]],
  ["RECIPIENT_INVALID", "steps.send.to", [set("steps.send.to", "{{run.time}}")], []],
  ["SCHEMA_INVALID", "steps.check.promt", [set("steps.check.promt", "x")], [set("$schema", "./recipe.schema.json")]],
  ["CREDENTIAL_FOUND", "steps.digest.prompt", [prompt(githubToken)], [prompt("The token is in $GITHUB_TOKEN.")]],
  ["STEP_CAP_EXCEEDED", "steps", notes(47), notes(46)],
  ["DUPLICATE_ID", "steps.2.id", [set("steps.send.id", "check")], [set("steps.send.id", "constructor")]],
  ["DUPLICATE_INPUT", "inputs.1.name", [set("inputs.1", ciDigest.inputs[0])], []],
  [
    "EACH_EMPTY",
    "steps.repos.over.items",
    [set("steps.repos.over.items", [])],
    [set("steps.repos.over", { glob: "*" })],
  ],
  ["EACH_EMPTY", "steps.repos.steps", [remove("steps.check"), remove("inputs")], []],
  ["REFERENCE_INVALID", "steps.digest.prompt", [prompt("{{date}}")], [prompt(`\${{ github.sha }} {{ .Values.x }}`)]],
  ["REFERENCE_INVALID", "steps.digest.prompt", [prompt("Hi {{first_name}}")], [prompt("Hi `{{first_name}}`")]],
  ["REFERENCE_INVALID", "steps.digest.prompt", [prompt("{{steps.repos.output}}")], [prompt("{{ run.date }}")]],
  ["REFERENCE_INVALID", "steps.digest.prompt", [prompt("{{inputs.since | upper}}")], [prompt("{{run.previous}}")]],
  ["STEP_NOT_FOUND", "steps.digest.prompt", [prompt("{{steps.constructor}}")], []],
  ["STEP_NOT_FOUND", "steps.repos.over.step", [set("steps.repos.over", { step: "nope" })], []],
  ["STEP_NOT_FOUND", "steps.extra.retry.step", [gate("nope")], [gate("digest")]],
  ["STEP_NOT_FINISHED", "steps.send.message", [move("send", { after: "repos" })], []],
  ["STEP_NOT_FINISHED", "steps.check.prompt", [lanePrompt("{{steps.repos}}")], []],
  [
    "STEP_NOT_FINISHED",
    "steps.extra.check",
    [gate("digest"), set("steps.extra.check", "{{steps.extra}}")],
    [gate("digest"), set("steps.extra.onFail", { to: "#ops", message: "{{steps.extra}}" })],
  ],
  [
    "STEP_IN_LANE",
    "steps.digest.prompt",
    [prompt("{{steps.check}}")],
    [added({ kind: "agent", prompt: "{{steps.check}}" }, "check")],
  ],
  ["INPUT_NOT_FOUND", "steps.digest.prompt", [prompt("{{inputs.toString}}")], [prompt("{{inputs.since}}")]],
  [
    "INPUT_NOT_FOUND",
    "steps.repos.over.input",
    [set("steps.repos.over", { input: "x" })],
    [set("steps.repos.over", { input: "since" })],
  ],
  [
    "ITEM_OUTSIDE_EACH",
    "steps.repos.when",
    [set("steps.repos.when", "{{item}} is up")],
    [set("steps.check.when", "{{item}} is up")],
  ],
  [
    "EVENT_NOT_AVAILABLE",
    "steps.send.to",
    [to("{{event.thread}}")],
    [to("{{event.thread}}"), onEvent("slack.reaction")],
  ],
  ["RETRY_INVALID", "steps.extra.retry.step", [gate("send")], [gate("repos")]],
  ["RETRY_INVALID", "steps.extra.retry.step", [gate("check")], [gate("check", "check")]],
  ["RETRY_REPEATS_ACTION", "steps.extra.retry.step", [gate("digest", "send")], [gate("repos")]],
  [
    "RETRY_MAY_REPEAT",
    "steps.extra.retry.step",
    [gate("digest"), added({ id: "sub", kind: "recipe", recipe: "from-a-folder" })],
    [gate("digest"), added({ id: "sub", kind: "recipe", recipe: "from-a-folder" }, "extra")],
  ],
  [
    "INPUT_CYCLE",
    "inputs.since.default",
    [set("inputs.since.default", "{{inputs.since}}")],
    [set("inputs.span", { description: "Span", default: "7" }), set("inputs.since.default", "{{inputs.span}} days")],
  ],
  ["APPROVER_NOT_NAMED", "steps.extra.approvers.0", [approval("{{steps.digest}}")], [approval("{{inputs.since}}")]],
  ["REFERENCE_INVALID", "steps.digest.prompt", [prompt("{{run.date\u00a0}}")], [prompt("{{      run.date }}")]],
  [
    "INPUT_NOT_FOUND",
    "start.where",
    [onEvent("slack.message"), set("start.where", "in {{inputs.room}}")],
    [onEvent("slack.message"), set("start.where", "{{event.text}} is newer than {{inputs.since}}")],
  ],
  [
    "TOOL_NOT_FOUND",
    "steps.check.tools.0",
    [set("steps.check.tools", ["constructor"])],
    [set("steps.check.tools", ["slack.read"])],
  ],
  ["PROJECT_NOT_FOUND", "project", [set("project", "constructor")], [set("project", "platform")]],
  ["EVENT_NOT_FOUND", "start.on", [onEvent("jira.created")], [onEvent("github.check_failed")]],
  ["SUBRECIPE_NOT_FOUND", "steps.extra.recipe", [run("nope")], [run("from-a-folder", { any: "thing" })]],
  ["SUBRECIPE_CYCLE", "steps.extra.recipe", [run("ci-digest")], [run("plain")]],
  ["SUBRECIPE_CYCLE", "steps.extra.recipe", [run("far")], []],
  ["SUBRECIPE_CYCLE", "steps.extra.recipe", [run("ping")], []],
  [
    "SUBRECIPE_INPUT_MISSING",
    "steps.extra.inputs",
    [run("needs-since")],
    [run("needs-since", { since: "{{inputs.since}}" })],
  ],
  [
    "SUBRECIPE_INPUT_UNKNOWN",
    "steps.extra.inputs.snice",
    [run("plain", { snice: "1" })],
    [run("plain", { since: "1" })],
  ],
  ["RECIPIENT_INVALID", "steps.send.to", [to("@alice")], [to("#运营群")]],
  ["RECIPIENT_INVALID", "steps.send.to", [to("<#C01ENG0001|eng>")], [to("C01ENG0001")]],
  ["RECIPIENT_INVALID", "steps.send.to", [to("{{run.date}}")], [to("{{run.user}}")]],
  [
    "RECIPIENT_INVALID",
    "steps.extra.onFail.to",
    [gate("digest"), set("steps.extra.onFail", { to: "#a, #b", message: "No" })],
    [],
  ],
  ["APPROVER_INVALID", "steps.extra.approvers.0", [approval("C01ENG0001")], [approval("{{run.user}}")]],
  ["TIMEZONE_INVALID", "start.timezone", [set("start.timezone", "BST")], [set("start.timezone", "Asia/Kolkata")]],
  ["CRON_INVALID", "start.cron", [cron("0 0 9 * * 1")], [cron("0 9 * * 5#L")]],
  ["CRON_INVALID", "start.cron", [cron("0 25 * * 1")], [cron("0 23 * * MON")]],
  ["CRON_NEVER_FIRES", "start.cron", [cron("0 9 30 2 *")], [cron("0 9 L 2 *")]],
  ["BUDGET_OVER_CAP", "budget.costUsd", [set("budget.costUsd", 100.01)], [set("budget.costUsd", 100)]],
  [
    "WRITE_UNGUARDED",
    "steps.digest.tools",
    [writes, approval("U012ABCDEF")],
    [writes, approval("U012ABCDEF", "repos")],
  ],
  ["TOOL_MISSING", "missingTools.0", jira, [set("missingTools", ["github.read"])]],
  [
    "INPUT_NEEDS_DEFAULT",
    "inputs.since.default",
    [remove("inputs.since.default")],
    [remove("inputs.since.default"), manual],
  ],
  ["INPUT_UNUSED", "inputs.since", [set("steps.check.prompt", "Check {{item}}")], []],
  ["RESULT_UNUSED", "steps.digest", [remove("steps.send")], [remove("steps.send"), manual]],
  [
    "RESULT_UNUSED",
    "steps.check",
    [set("steps.digest.prompt", "Write")],
    [remove("steps.send"), remove("steps.digest"), manual],
  ],
  [
    "PLACEHOLDER_LEFT",
    "steps.repos.over.items.0",
    [set("steps.repos.over.items.0", "your-org/repo")],
    [prompt("Name each as owner/repo.")],
  ],
  [
    "PLACEHOLDER_LEFT",
    "steps.digest.prompt",
    [prompt("TODO: say how")],
    [prompt("Count TODO and FIXME comments, and list each TODO.")],
  ],
  [
    "PLACEHOLDER_LEFT",
    "steps.digest.prompt",
    [prompt("Ask [insert name].")],
    [prompt("See [your guide](https://example.com/coc).")],
  ],
  [
    "ID_NOT_GIVEN",
    "steps.digest.prompt",
    [prompt("Tell <@U09MADEUP1>.")],
    [prompt("Check SHA256SUMS.")],
    { givenIds: ["U012ABCDEF"] },
  ],
  ["ID_NOT_GIVEN", "steps.send.to", [to("CHANNELID")], [], { givenIds: ["U012ABCDEF"] }],
  ["PLACEHOLDER_LEFT", "steps.digest.prompt", [prompt("Log in with [credential removed].")], []],
  ["CONCURRENCY_UNUSED", "maxConcurrent", [noLanes], [noLanes, remove("maxConcurrent")]],
  ["TRIGGER_TAKEN", "triggers.1", [set("triggers.1", "Plain")], [set("triggers.1", "plain digest")]],
  ["PROJECT_HINT_IGNORED", "project", [], [set("project", "platform")], { hints: { targetProjectId: "platform" } }],
  [
    "BUDGET_HINT_IGNORED",
    "budget",
    [],
    [set("budget.costUsd", 2)],
    { hints: { suggestedBudget: { costUsd: 2 }, expectedStepCount: 9 } },
  ],
  ["CRON_DAY_OR_WEEKDAY", "start.cron", [cron("0 8 1-7 * 1")], [cron("0 8 * * 1#1")]],
  ["INTERVAL_INVALID", "start.cron", [cron("0 9,12 * * *"), interval("17:00")], [interval("17:00")]],
  ["INTERVAL_INVALID", "start.interval.until", [interval("09:44")], [interval("09:45")]],
  ["WORKING_DAY_INVALID", "start.workingDay", [cron("0 9 1 * *"), workingDay(1)], [cron("0 9 * * *"), workingDay(1)]],
  ["HOLIDAYS_UNKNOWN", "start.holidays.country", [holidays("UK")], [holidays("GB")]],
  ["HOLIDAYS_UNKNOWN", "start.holidays.country", [holidays("DE-XX")], [holidays("DE-BY")]],
  ["CRON_NEVER_FIRES", "start", [cron("0 9 25 12 *"), holidays("US")], [cron("0 9 25 12 *"), holidays("JP")]],
  ["CRON_NEVER_FIRES", "start", [everyWeekFrom("2027-01-05")], [everyWeekFrom("2027-01-04")]],
  ["SCHEMA_INVALID", "start.every.from", [everyWeekFrom("2027-02-30")], [everyWeekFrom("2027-03-01")]],
  ["SCHEMA_INVALID", "start.workingDay", [workingDay(0)], [workingDay(-1)]],
  ["CRON_SKIPS_MONTHS", "start.workingDay", [cron("0 9 * * *"), workingDay(21)], [cron("0 9 * * *"), workingDay(20)]],
  ["CRON_UNEVEN_STEP", "start.cron", [cron("*/45 9-17 * * *")], [cron("*/30 * * * *")]],
  ["CRON_UNEVEN_STEP", "start.cron", [cron("0 9 */2 * *")], [cron("0 9-17/2 1 */3 *")]],
  ["CRON_SKIPS_MONTHS", "start.cron", [cron("0 9 15,30 * *")], [cron("0 9 31 3,12 *")]],
  ["CRON_CLOCK_CHANGE", "start.cron", [cron("30 2 * * *")], [cron("30 2 * * 1-5")]],
  [
    "CRON_CLOCK_CHANGE",
    "start.cron",
    [cron("30 1 * * 0"), set("start.timezone", "America/Chicago")],
    [cron("0 */2 * * *")],
  ],
  ["CRON_TOO_FREQUENT", "start.cron", [cron("*/5 * * * *")], [cron("*/15 9-17 * * 1-5")]],
];

function findings(edits, more = {}) {
  const { validationErrors, warnings } = checkRecipe(digestWith(...edits), contextWith({ team, catalog, ...more }));
  return [
    ...validationErrors.map((finding) => ({ ...finding, level: "error" })),
    ...warnings.map((finding) => ({ ...finding, level: "warning" })),
  ];
}

describe.each(CASES.map(([code, path, bad, good, more]) => ({ code, path, bad, good, more })))(
  "$code at $path",
  (one) => {
    it("is the only finding, with a message and a fix", () => {
      const sentence = expect.stringMatching(/^\S.*\.$/);
      const level = CODES.error.includes(one.code) ? "error" : "warning";
      expect(findings(one.bad, one.more)).toEqual([
        { code: one.code, path: one.path, message: sentence, fix: sentence, level },
      ]);
    });

    it("stays quiet on a near miss", () => expect(findings(one.good, one.more)).toEqual([]));
  },
);

it("warns only when the pattern is not the one asked for", () => {
  const hints = { preferredPatternId: "red-team-gate" };
  expect(findings([], { hints })).toMatchObject([{ code: "PATTERN_HINT_IGNORED" }]);
  expect(findings([], { hints, patternId: "red-team-gate" })).toEqual([]);
});

it.each([
  [[to("<#C01ENG0001|eng>")], "Write only the id, C01ENG0001."],
  [[cron("0 9 * * monday")], "The weekday in the cron"],
  [[cron("30 2 * * *")], "On 2027-03-28 the clock change in Europe/Berlin skips 02:30"],
  [[cron("0 2 * 10 *")], "On 2027-10-31 the clock change in Europe/Berlin repeats 02:00"],
  [[cron("*/5 * * * *")], "288 times a day, which could cost up to $44,700 a month"],
  [[set("start.timezone", "europe/berlin")], "Write it as Europe/Berlin."],
  [[run("far")], "“ci-digest” runs “far” runs “calls-back” runs “ci-digest”"],
  [[prompt("{{steps.check}}")], "Use “{{steps.repos}}”"],
  [[prompt("{{run.\u200bdate}}")], "Delete it and type “{{run.date}}” afresh"],
  [[gate("digest", "send")], "“Send it” sends a message, and would do so up to 3 times"],
  [[approval("{{steps.digest}}")], "chosen by a model, in the step “digest”"],
  [[prompt("{{first_name}}")], "put backticks directly around it"],
  [[prompt("`{{run-id}}`")], "no further fields or filters"],
])("says what to do (%#)", (edits, words) => {
  const [{ message, fix }] = findings(edits);
  expect(`${message} ${fix}`).toContain(words);
});

it("has a case for every code", () => {
  const tested = new Set([...CASES.map(([code]) => code), "PATTERN_HINT_IGNORED", "EDIT_FAILED"]);
  expect(tested).toEqual(new Set(Object.values(CODES).flat()));
});

describe("docs/recipes.md", () => {
  const page = readFileSync(new URL("../../docs/recipes.md", import.meta.url), "utf8");

  it("lists exactly the codes that the checks have", () => {
    const rows = Object.entries(CODES).flatMap(([level, codes]) => codes.map((code) => `| \`${code}\` | ${level} |`));
    expect(
      page
        .replace(/ +\|/g, " |")
        .split("\n")
        .flatMap((line) => /^\| `[A-Z_]+` \| \w+ \|/.exec(line)?.[0] ?? []),
    ).toEqual(rows);
  });

  it("opens with a recipe that draws no finding", () => {
    const recipe = JSON.parse(/```json\n([^`]+)```/.exec(page)[1]);
    expect(checkRecipe(recipe, contextWith())).toEqual({ validationErrors: [], warnings: [], recipe });
  });
});
