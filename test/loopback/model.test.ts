import Anthropic from "@anthropic-ai/sdk";
import { describe, expect, it, onTestFinished } from "vitest";
import { API_KEY, createFakeModel } from "../../dev/loopback/model.ts";

describe.each(["intercept", "listen"])("the loopback model, by %s", (serve) => {
  async function start() {
    const model = createFakeModel();
    onTestFinished(model.close);
    model.respondWith(async (user) => `You said ${user}`);
    const client = new Anthropic({ apiKey: API_KEY, baseURL: await model[serve](), maxRetries: 0 });
    const usual = { model: "claude-sonnet-5-6", max_tokens: 100, messages: [{ role: "user", content: "hi" }] };
    return { model, send: (changes = {}) => client.messages.stream({ ...usual, ...changes }).finalMessage() };
  }

  it("streams thinking, then the queue, then the responder, within max_tokens", async () => {
    const { model, send } = await start();
    model.replies({ a: "🙂" });
    expect((await send()).content).toMatchObject([{ type: "thinking" }, { text: '{"a":"🙂"}' }]);
    expect(await send({ max_tokens: 2 })).toMatchObject({
      stop_reason: "max_tokens",
      content: [{}, { text: "You sai" }],
    });
  });

  it("refuses what the API refuses", async () => {
    const { send } = await start();
    for (const changes of [
      { temperature: 0 },
      { thinking: { type: "disabled" } },
      { tool_choice: { type: "any" } },
      {
        messages: [
          { role: "user", content: "hi" },
          { role: "assistant", content: "{" },
        ],
      },
    ]) {
      await expect(send(changes)).rejects.toMatchObject({ status: 400 });
    }
  });

  it("caches a marked prefix that is long enough, until it expires", async () => {
    const { model, send } = await start();
    async function bill(length) {
      const { usage } = await send({
        system: [{ type: "text", text: "x".repeat(length), cache_control: { type: "ephemeral" } }],
      });
      return [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
    }
    expect([await bill(700), await bill(7000), await bill(7000)]).toEqual([
      [201, 0, 0],
      [1, 2000, 0],
      [1, 0, 2000],
    ]);
    model.expireCache();
    expect(await bill(7000)).toEqual([1, 2000, 0]);
  });
});
