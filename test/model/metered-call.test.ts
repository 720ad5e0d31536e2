import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { API_KEY, createFakeModel } from "../../dev/loopback/model.ts";
import { requestBudget } from "../../src/model/budget.ts";
import { mostInputTokensAfter, textOf } from "../../src/model/call.ts";
import { meteredCall } from "../../src/model/metered-call.ts";
import { costOf, NO_USAGE, priceOf } from "../../src/model/prices.ts";

const HAIKU = "claude-haiku-5-5";
const ask = { role: "user", content: "Count the open issues" };
const CALL = {
  model: "claude-sonnet-5-6",
  system: "Work. ".repeat(1000),
  messages: [ask],
  maxTokens: 4000,
  leastTokens: 500,
};
const tools = [{ name: "read", description: "Reads", input_schema: { type: "object" } }];
const reads = { toolCalls: [{ name: "read", input: { state: "open" } }] };

/** The real call in front of a fake API, with a budget that records what it settles. */
function setUp(replies = [], { capUsd = 10, ...settings } = {}) {
  const model = createFakeModel();
  onTestFinished(model.close);
  model.replies(...replies);
  const inner = requestBudget(capUsd);
  const settled = [];
  const budget = {
    reserve: inner.reserve,
    async settle(held, usd, result) {
      settled.push({ held: held.usd, usd, result });
      await inner.settle(held, usd);
    },
  };
  const connection = { apiKey: API_KEY, baseUrl: model.intercept(), prices: {}, ...settings };
  const call = (changes = {}, caller = {}) => meteredCall(connection, { ...CALL, ...changes }, { budget, ...caller });
  return { model, settled, call };
}

describe("a conversation", () => {
  it("goes on from an answer that was stored as JSON, from the cache and within the bound", async () => {
    const { call, settled } = setUp([reads, "Three"]);
    const first = await call({ tools });
    const stored = JSON.parse(JSON.stringify(settled[0].result));
    expect(stored).toStrictEqual(first);
    expect(first).toMatchObject({ stopReason: "tool_use", content: [{ thinking: "" }, reads.toolCalls[0]] });

    const results = {
      role: "user",
      content: [{ type: "tool_result", tool_use_id: stored.content[1].id, content: "3 \ud83d" }],
    };
    const messages = [ask, { role: "assistant", content: stored.content }, results];
    const second = await call({ tools, messages, mostInputTokens: mostInputTokensAfter(stored.usage, results) });
    expect([textOf(second), second.usage.cacheRead]).toEqual(["Three", first.usage.cacheWrite]);
    expect(settled[1].held).toBeLessThan(settled[0].held);
    expect(settled[1].usd).toBe(second.costUsd);
  });

  it("caches only the system prompt of a call that can have no later turn", async () => {
    const outputSchema = { type: "object", properties: { yes: { type: "boolean" } }, additionalProperties: false };
    const { call, model } = setUp([{ yes: true }]);
    const result = await call({ model: HAIKU, effort: "low", outputSchema });
    expect([textOf(result), result.usage.input]).toEqual(['{"yes":true}', 6]);
    expect(model.requests[0].body.output_config).toEqual({
      effort: "low",
      format: { type: "json_schema", schema: outputSchema },
    });
  });

  it("says when the response has begun, so that another lane reads the cache while it lasts", async () => {
    const { call } = setUp([{ fault: "stall" }, "Done"]);
    const stop = new AbortController();
    let first;
    await new Promise((onBegin) => {
      first = call({}, { onBegin, signal: stop.signal });
    });
    expect((await call()).usage).toMatchObject({ cacheWrite: 0, cacheRead: 1715 });
    stop.abort();
    expect(await first).toMatchObject({ kind: "aborted", usage: { cacheWrite: 1715 } });
  });
});

describe("a failure", () => {
  it.each([
    ["overloaded", "outage", 3],
    ["rate_limit", "outage", 3],
    ["server_error", "outage", 3],
    ["bad_key", "setup", 1],
    ["no_credit", "setup", 1],
    ["spend_limit", "setup", 1],
    ["refusal", "refused", 1],
    ["model_context_window_exceeded", "refused", 1],
    ["max_tokens", "unusable", 1],
    ["schema_enforcement_failed", "unusable", 1],
  ])("%s is %s after %i attempts, and offers no tool call", async (fault, kind, attempts) => {
    const { call, settled } = setUp(Array(4).fill({ fault, ...reads }));
    const result = await call({ tools });
    expect(result).toMatchObject({ ok: false, kind });
    expect(result).not.toHaveProperty("content");
    expect(settled.map((one) => one.result)).toEqual(Array(attempts).fill(result));
  });

  it.each([
    [{ apiKey: undefined }, {}, "setup", "API_KEY_MISSING"],
    [{}, { model: "claude-next" }, "setup", "MODEL_UNPRICED"],
    [{ capUsd: 0.001 }, {}, "cap", "COST_CAP_REACHED"],
    [{}, { tools: [...tools, ...tools] }, "refused", "MODEL_REQUEST_REJECTED"],
    [{}, { model: HAIKU, system: "x".repeat(3_600_000) }, "refused", "MODEL_INPUT_TOO_LONG"],
  ])("before any answer costs nothing (%#)", async (settings, changes, kind, code) => {
    expect(await setUp(["Done"], settings).call(changes)).toMatchObject({ kind, code, costUsd: 0 });
  });

  it("of a cut stream pays for the tool input that it had written", async () => {
    const cut = { fault: "cut", toolCalls: [{ name: "read", input: { query: "x".repeat(9000) } }] };
    const { call, model } = setUp([cut]);
    const { kind, usage } = await call({ tools }, { retries: 0 });
    expect([kind, usage.output >= model.requests[0].usage.output_tokens]).toEqual(["outage", true]);
  });

  it("is an abort when the wait for money is ended, and is thrown when the budget itself fails", async () => {
    const { call } = setUp(["Done"]);
    const stop = new AbortController();
    const failing = (before) => ({
      async reserve() {
        before();
        throw new Error("no store");
      },
    });
    expect(await call({}, { budget: failing(() => stop.abort()), signal: stop.signal })).toMatchObject({
      kind: "aborted",
    });
    await expect(call({}, { budget: failing(() => {}) })).rejects.toThrow("no store");
  });
});

describe("money", () => {
  it("lowers max_tokens to what is left, down to the floor", async () => {
    // 6,071 tokens of input at $2.50 a million leave $0.0098225.
    const { call, model } = setUp(["Done", "Done"], { capUsd: 0.025 });
    expect((await call({ leastTokens: 983 })).kind).toBe("cap");
    expect((await call({ leastTokens: 982 })).ok).toBe(true);
    expect(model.requests.map(({ body }) => body.max_tokens)).toEqual([982]);
  });

  it.each([
    [{ input: 100_000, output: 2000 }, 0.011],
    [{ input: 1, cacheRead: 100_000, output: 2000 }, 0.0100005],
  ])("prices Haiku's %j at $%d", (usage, usd) => {
    expect(costOf({ ...NO_USAGE, ...usage }, priceOf(HAIKU))).toBeCloseTo(usd, 10);
  });

  it("never spends more than it reserved, or than the cap", async () => {
    const situation = fc.record({
      capUsd: fc.integer({ min: 1, max: 600 }).map((mills) => mills / 1000),
      model: fc.constantFrom(HAIKU, "claude-opus-5-6"),
      length: fc.constantFrom(1, 30_000, 120_000),
      reply: fc.constantFrom({ fault: "max_tokens" }, reads, "so ".repeat(9000)),
    });
    const property = fc.asyncProperty(situation, async ({ capUsd, model, length, reply }) => {
      const { call, settled } = setUp([reply], { capUsd });
      const result = await call({ model, tools, messages: [{ role: "user", content: "运".repeat(length) }] });
      expect(settled.length === 1 || result.kind === "cap").toBe(true);
      expect(result.costUsd).toBeLessThanOrEqual(Math.min(capUsd, settled[0]?.held ?? 0));
    });
    await fc.assert(property, { numRuns: 40 });
  });
});
