import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { requestBudget } from "../../src/model/budget.ts";
import { ciDigest } from "../support/recipes.ts";
import { codes, setUp, writes } from "./harness.ts";

/** A budget that records each call's hold and bill. */
function ledger(capUsd) {
  const inner = requestBudget(capUsd);
  const calls = new Map();
  const budget = {
    async reserve(least, most) {
      const held = await inner.reserve(least, most);
      if (held.id) calls.set(held.id, { held: held.usd });
      return held;
    },
    async settle(reservation, spent) {
      calls.get(reservation.id).spent = spent;
      await inner.settle(reservation, spent);
    },
  };
  return { budget, calls: () => [...calls.values()] };
}

describe("the cost cap", () => {
  it("lets five cents buy a first draft, by shrinking max_tokens", async () => {
    const { draft, model } = setUp([writes()]);
    expect((await draft({ maxDrafterCostUsd: 0.05 })).recipe).toEqual(ciDigest);
    expect(model.requests[0].body.max_tokens).toBeLessThan(5000);
  });

  it.each([0, 0.001])("makes no call under a cap of $%d", async (maxDrafterCostUsd) => {
    const { draft, model } = setUp([writes()]);
    expect(await draft({ maxDrafterCostUsd })).toMatchObject({
      error: { code: "COST_CAP_REACHED" },
      drafterCostUsd: 0,
    });
    expect(model.requests).toEqual([]);
  });

  it("passes on the budget's own refusal", async () => {
    const budget = { reserve: async () => ({ refused: "Your $5 for today is spent." }) };
    expect((await setUp().draft({}, { budget })).error).toEqual({
      code: "COST_CAP_REACHED",
      message: "Your $5 for today is spent.",
    });
  });

  it("blames the cap when it is what cut the reply short", async () => {
    const result = await setUp([{ fault: "max_tokens" }]).draft({ maxDrafterCostUsd: 0.05 });
    expect(result.error).toEqual({ code: "COST_CAP_REACHED", message: expect.stringContaining("at most $0.05") });
  });

  it("returns the draft with its errors when no money is left to repair it", async () => {
    const { draft, model } = setUp([writes({ ...ciDigest, project: "ghost" }), writes()]);
    const result = await draft({ maxDrafterCostUsd: 0.055 });
    expect(codes([...result.validationErrors, ...result.warnings])).toEqual(["PROJECT_NOT_FOUND", "REPAIR_STOPPED"]);
    expect(model.requests).toHaveLength(1);
  });

  it("uses the team's own price", async () => {
    const prices = { "claude-sonnet-5-6": { input: 1, output: 1, cacheWrite: 1, cacheRead: 1 } };
    const { draft, model } = setUp([writes()], { prices });
    const result = await draft();
    const paidTwice = model.requests[0].usage.cache_creation.ephemeral_1h_input_tokens;
    expect(result.drafterCostUsd).toBeCloseTo((result.drafterTokensUsed + paidTwice) / 1e6, 7);
  });

  it("is never exceeded, and each call is settled within its hold", async () => {
    const cap = fc.integer({ min: 0, max: 300 }).map((mills) => mills / 1000);
    const reply = fc.oneof(
      fc.constantFrom({ fault: "max_tokens" }, { fault: "overloaded" }, { fault: "refusal" }, writes()),
      fc.nat(30_000).map((length) => "so ".repeat(length / 3)),
      fc.nat().map((n) => writes({ ...ciDigest, project: `p${n}` })),
    );
    const description = fc.constantFrom("digest", "运".repeat(8000));
    await fc.assert(
      fc.asyncProperty(
        cap,
        cap,
        description,
        fc.array(reply, { minLength: 6 }),
        async (own, outer, description, replies) => {
          const { budget, calls } = ledger(outer);
          const { draft, model } = setUp(replies);
          const { drafterCostUsd } = await draft({ description, maxDrafterCostUsd: own }, { budget });
          expect(drafterCostUsd).toBeLessThanOrEqual(Math.min(own, outer));
          expect(calls().filter(({ held, spent }) => spent <= held)).toHaveLength(model.requests.length);
          expect(calls().reduce((sum, { spent }) => sum + spent, 0)).toBeCloseTo(drafterCostUsd, 7);
        },
      ),
      { numRuns: 40 },
    );
  });
});

describe("a call that never begins to answer", () => {
  const never = new Promise(() => {});

  it("costs nothing when the API sends no byte", async () => {
    const { budget, calls } = ledger(1);
    const { draft, model } = setUp([], { silenceMs: 100 });
    model.respondWith(() => never);
    expect(await draft({}, { budget })).toMatchObject({ error: { code: "MODEL_TIMED_OUT" }, drafterCostUsd: 0 });
    expect(calls().map(({ spent }) => spent)).toEqual([0, 0, 0]);
  });

  it("costs what the API reported when that is all it sends", async () => {
    const { draft, model } = setUp([{ fault: "stall_at_start" }, writes()], { silenceMs: 500 });
    const { drafterTokensUsed } = await draft();
    const billed = model.requests
      .flatMap(({ usage }) => Object.values(usage).filter(Number.isFinite))
      .reduce((sum, n) => sum + n);
    // The opening of a stream reports one token of output.
    expect(drafterTokensUsed).toBe(billed + 1);
  });

  it.each([
    [1, true],
    [50, false],
  ])("and is cancelled after %i s is charged: %s", async (seconds, charged) => {
    vi.useFakeTimers({ toFake: ["performance"] });
    onTestFinished(() => vi.useRealTimers());
    const { budget, calls } = ledger(1);
    const stop = new AbortController();
    const { draft, model } = setUp();
    model.respondWith(() => {
      vi.advanceTimersByTime(seconds * 1000);
      stop.abort(new Error("cancelled"));
      return never;
    });
    await expect(draft({}, { budget, signal: stop.signal })).rejects.toThrow("cancelled");
    expect(calls().map(({ spent }) => spent > 0)).toEqual([charged]);
  });
});

it("says that it waits for money, and that the wait is over", async () => {
  const inner = requestBudget(1);
  const reserve = (least, most, { onWait }) => {
    onWait();
    return inner.reserve(least, most);
  };
  const stages = [];
  await setUp([writes()]).draft({}, { budget: { ...inner, reserve }, onProgress: ({ stage }) => stages.push(stage) });
  expect(stages).toEqual(["thinking", "waiting", "resuming", "writing"]);
});

describe("aborting", () => {
  it("settles the call in flight and rejects with the reason", async () => {
    const { budget, calls } = ledger(1);
    const stop = new AbortController();
    const onProgress = ({ stage }) => stage === "writing" && stop.abort(new Error("shutting down"));
    const drafting = setUp([{ fault: "stall", text: "{" }]).draft({}, { budget, signal: stop.signal, onProgress });
    await expect(drafting).rejects.toThrow("shutting down");
    const [{ held, spent }] = calls();
    expect(spent).toBeGreaterThan(0);
    expect(spent).toBeLessThanOrEqual(held);
  });

  it("ends the wait before a retry", async () => {
    const stop = new AbortController();
    const onProgress = ({ stage }) => stage === "retrying" && stop.abort(new Error("shutting down"));
    const { draft, model } = setUp([{ fault: "rate_limit", retryAfterSeconds: 29 }, writes()]);
    await expect(draft({}, { signal: stop.signal, onProgress })).rejects.toThrow("shutting down");
    expect(model.requests).toHaveLength(1);
  });
});
