import fc from "fast-check";
import { EVENTS, type Recipe } from "../../src/recipe/schema.ts";

/** Draws no finding under `DEFAULT_TEAM`. */
export const ciDigest: Recipe = {
  name: "ci-digest",
  title: "Weekly CI digest",
  description: "Collects the week's CI failures and sends one digest",
  triggers: ["ci digest"],
  start: { kind: "schedule", cron: "0 9 * * 1", timezone: "Europe/Berlin" },
  inputs: [{ name: "since", description: "How far back", default: "7 days" }],
  maxConcurrent: 3,
  budget: { costUsd: 5, minutes: 30 },
  steps: [
    {
      id: "repos",
      kind: "each",
      title: "Check each repository",
      over: { items: ["acme/api", "acme/web"] },
      steps: [
        {
          id: "check",
          kind: "agent",
          title: "Find failures",
          tools: ["github.read"],
          prompt: "List CI failures in {{item}} in the last {{inputs.since}}.",
        },
      ],
    },
    { id: "digest", kind: "agent", title: "Write the digest", prompt: "Merge {{steps.repos}}." },
    {
      id: "send",
      kind: "notify",
      title: "Send it",
      to: "U012ABCDEF",
      message: "{{steps.digest}}",
      when: "there is at least one failure",
    },
  ],
};

const piece = fc.oneof(
  fc.constantFrom("Check the build", "{{item}}", "{{steps.s0}}", "{{inputs.since}}", "{{run.date}}", "<@U012ABCDEF>"),
  fc.constantFrom(
    "{{previous.s1}}",
    "<!channel>",
    "\n# Heading\n",
    "\n```\n",
    "`",
    "*",
    "&",
    "\n---\n",
    "运营群",
    "🙂",
    "__proto__",
  ),
  fc.string({ maxLength: 12 }),
);
const text = fc
  .array(piece, { minLength: 1, maxLength: 5 })
  .map((pieces) => pieces.join(" "))
  .filter((joined) => /\S/.test(joined));
const name = fc.constantFrom("ci-digest", "triage", "weekly-report", "constructor");
const recipient = fc.constantFrom("U012ABCDEF", "C01ENG0001", "#运营群", "{{run.user}}");
const stepId = fc.constantFrom("s0", "s1", "s2");
const tools = fc.subarray(["files.read", "github.read", "github.write", "jira.write"]);
const record = (required, optional = {}) =>
  fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required), noNullPrototype: true });
const ofKind = (kind, required = {}, optional = {}) => record({ kind: fc.constant(kind), ...required }, optional);
const step = (kind, required, optional = {}) => ofKind(kind, { title: text, ...required }, { when: text, ...optional });
const onFail = record({ to: recipient, message: text });

const laneStep = fc.oneof(
  step("agent", { prompt: text }, { tools }),
  step(
    "gate",
    { check: text },
    { tools, onFail, retry: record({ step: stepId, times: fc.integer({ min: 1, max: 5 }) }) },
  ),
  step(
    "approval",
    { approvers: fc.constant(["U012ABCDEF"]), question: text },
    { onFail, hours: fc.constantFrom(0.5, 48) },
  ),
  step("notify", { to: recipient, message: text }),
  step("recipe", { recipe: name }, { inputs: record({}, { since: text }) }),
);
const each = step("each", {
  over: fc.oneof(
    record({ items: fc.array(text, { maxLength: 3 }) }),
    record({ glob: fc.constant("docs/**/*.md") }),
    record({ input: fc.constant("since") }),
    record({ step: stepId }),
  ),
  steps: fc.array(laneStep, { maxLength: 3 }),
});

function withIds(steps) {
  let count = 0;
  const number = (list) =>
    list.map((one) => ({ id: `s${count++}`, ...one, ...(one.kind === "each" && { steps: number(one.steps) }) }));
  return number(steps);
}

/** Passes the schema and has unique step ids. It may well fail the deeper checks. */
export const anyRecipe: fc.Arbitrary<Recipe> = record(
  {
    name,
    title: text,
    description: text,
    triggers: fc.array(text, { minLength: 1, maxLength: 3 }),
    start: fc.oneof(
      ofKind("manual"),
      ofKind("schedule", {
        cron: fc.constantFrom("0 9 * * 1", "15 8 * * 1-5", "0 12 L * *", "0 8 * * 1#1", "*/30 * * * *"),
        timezone: fc.constantFrom("UTC", "Europe/Berlin", "America/New_York", "Asia/Shanghai"),
      }),
      ofKind(
        "event",
        { on: fc.constantFrom(...EVENTS) },
        {
          where: text,
          channel: fc.constantFrom("#support", "C01ENG0001"),
          emoji: fc.constantFrom(":ticket:", "ticket", "+1"),
          from: fc.shuffledSubarray(["members", "apps", "guests"], { minLength: 1 }),
        },
      ),
    ),
    steps: fc.array(fc.oneof({ arbitrary: laneStep, weight: 3 }, each), { minLength: 1, maxLength: 5 }).map(withIds),
  },
  {
    project: fc.constant("platform"),
    repos: fc.subarray(["acme/api", "acme/web"]),
    inputs: fc.uniqueArray(
      record({ name: fc.constantFrom("since", "repo", "constructor"), description: text }, { default: text }),
      { selector: (input) => input.name, maxLength: 3 },
    ),
    missingTools: fc.subarray(["jira.write"]),
    maxConcurrent: fc.integer({ min: 1, max: 50 }),
    budget: record({}, { costUsd: fc.constantFrom(0.5, 5, 20), minutes: fc.integer({ min: 1, max: 120 }) }),
  },
);
