import nock from "nock";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { API_KEY, createFakeModel } from "../../dev/loopback/model.ts";
import { checkModel } from "../../src/model/client.ts";
import { canRetry } from "../../src/model/faults.ts";
import { DEFAULT_MODEL } from "../../src/model/prices.ts";
import { ciDigest } from "../support/recipes.ts";
import { setUp, writes } from "./harness.ts";

describe("a fault of the API", () => {
  it.each([
    ["rate_limit", "MODEL_RATE_LIMITED", 3, true],
    ["overloaded", "MODEL_OVERLOADED", 3, true],
    ["server_error", "MODEL_SERVER_ERROR", 3, true],
    ["stream_error", "MODEL_OVERLOADED", 3, true],
    ["cut", "MODEL_STREAM_CUT", 3, true],
    ["stall", "MODEL_TIMED_OUT", 3, true],
    ["max_tokens", "MODEL_REPLY_TOO_LONG", 2, false],
    ["refusal", "MODEL_REFUSED", 1, false],
    ["bad_key", "API_KEY_INVALID", 1, false],
    ["billing", "MODEL_BILLING", 1, false],
    ["no_credit", "MODEL_BILLING", 1, false],
    ["spend_limit", "MODEL_SPEND_LIMIT", 1, false],
    ["contract_spend_limit", "MODEL_SPEND_LIMIT", 1, false],
    ["own_spend_limit", "MODEL_SPEND_LIMIT", 1, false],
  ])("%s ends as %s after %i calls", async (fault, code, calls, retryable) => {
    const { draft, model } = setUp(Array(5).fill({ fault }), fault === "stall" ? { silenceMs: 500 } : {});
    const { error } = await draft();
    expect([error.code, model.requests.length, canRetry(error.code)]).toEqual([code, calls, retryable]);
  });
});

describe("retrying", () => {
  it("drops what a cut stream had written, and pays for it", async () => {
    const { draft, model } = setUp([{ fault: "cut", text: '{"source":"refused"}' }, writes()]);
    const stages = [];
    const result = await draft({}, { onProgress: ({ stage }) => stages.push(stage) });
    expect(result.recipe).toEqual(ciDigest);
    expect(stages).toContain("retrying");
    const billed = model.requests
      .flatMap(({ usage }) => Object.values(usage).filter(Number.isFinite))
      .reduce((sum, n) => sum + n);
    expect(result.drafterTokensUsed).toBeGreaterThanOrEqual(billed);
  });

  it("gives more room once when thinking used it all", async () => {
    const { draft, model } = setUp([{ fault: "max_tokens" }, writes()]);
    expect((await draft()).ok).toBe(true);
    expect(model.requests.map(({ body }) => body.max_tokens)).toEqual([8000, 16_000]);
  });

  it("does not sit out a long retry-after, and charges nothing for a call that was turned away", async () => {
    const result = await setUp([{ fault: "rate_limit", retryAfterSeconds: 600 }, writes()]).draft();
    expect(result).toMatchObject({ error: { code: "MODEL_RATE_LIMITED" }, drafterCostUsd: 0 });
  });
});

describe("credentials and models", () => {
  it("uses no key but the one it was given", async () => {
    vi.stubEnv("ANTHROPIC_API_KEY", API_KEY).stubEnv("ANTHROPIC_AUTH_TOKEN", API_KEY);
    onTestFinished(() => vi.unstubAllEnvs());
    expect((await setUp([writes()], { apiKey: undefined }).draft()).error.code).toBe("API_KEY_MISSING");
    expect((await setUp([writes()], { apiKey: "other" }).draft()).error.code).toBe("API_KEY_INVALID");
  });

  it.each(["claude-next", "constructor"])("refuses the unpriced model %s", (model) => {
    expect(() => setUp([], { model })).toThrow(/has no price/);
  });

  it("checks a key and a model without a paid call", async () => {
    const fake = createFakeModel();
    onTestFinished(fake.close);
    const good = { apiKey: API_KEY, baseUrl: await fake.listen(), model: DEFAULT_MODEL };
    await expect(checkModel(good)).resolves.toBeUndefined();
    await expect(checkModel({ ...good, apiKey: undefined })).rejects.toMatchObject({ code: "API_KEY_MISSING" });
    await expect(checkModel({ ...good, apiKey: "other" })).rejects.toMatchObject({ code: "API_KEY_INVALID" });
    await expect(checkModel({ ...good, model: "claude-2" })).rejects.toMatchObject({ code: "MODEL_NOT_FOUND" });
    expect(fake.requests).toEqual([]);
    await fake.close();
    await expect(checkModel(good)).rejects.toMatchObject({ code: "MODEL_UNREACHABLE" });
  });
});

describe("the account", () => {
  const workspaceId = "wrkspc_01Ours";

  /** The code that a draft ends with, and the one that the free check ends with. */
  async function outcomes(account, sent) {
    const { draft, model } = setUp([writes()], { workspaceId: sent });
    Object.assign(model.account, account);
    const connection = { apiKey: API_KEY, baseUrl: model.intercept(), model: DEFAULT_MODEL, workspaceId: sent };
    const checked = await checkModel(connection).catch((fault) => fault);
    expect(model.requests).toEqual([]);
    return [(await draft()).error, checked];
  }

  it.each([
    [{ workspaceId }, workspaceId],
    [{ workspaceId }, ` ${workspaceId}\n`],
    [{}, ""],
    [{}, "  "],
  ])("%j works with the workspace id %j", async (account, sent) => {
    expect(await outcomes(account, sent)).toEqual([undefined, undefined]);
  });

  it.each([
    [{ workspaceId }, undefined, "API_WORKSPACE_MISSING", "Set ANTHROPIC_WORKSPACE_ID"],
    [{ workspaceId }, " ", "API_WORKSPACE_MISSING", "Set ANTHROPIC_WORKSPACE_ID"],
    [{ workspaceId }, "default", "API_WORKSPACE_INVALID", "ANTHROPIC_WORKSPACE_ID"],
    [{ workspaceId }, "wrkspc_01Theirs", "API_WORKSPACE_INVALID", "ANTHROPIC_WORKSPACE_ID"],
    [{ workspaceId }, `“${workspaceId}”`, "API_WORKSPACE_INVALID", "ANTHROPIC_WORKSPACE_ID"],
    [{ noCredit: true }, undefined, "MODEL_BILLING", "Add credit"],
  ])("%j with the workspace id %j is %s, in a draft and in the free check", async (account, sent, code, advice) => {
    const fault = { code, message: expect.stringContaining(advice) };
    expect(await outcomes(account, sent)).toMatchObject([fault, fault]);
    expect(canRetry(code)).toBe(false);
  });

  it("passes the free check behind a gateway that cannot count tokens", async () => {
    const baseUrl = "https://gateway.test";
    const gateway = nock(baseUrl)
      .get(/models/)
      .reply(200, {})
      .post(/count_tokens/)
      .reply(404, "No such route");
    await checkModel({ apiKey: API_KEY, baseUrl, model: DEFAULT_MODEL });
    expect(gateway.isDone()).toBe(true);
  });
});
