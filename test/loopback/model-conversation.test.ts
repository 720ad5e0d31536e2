import Anthropic from "@anthropic-ai/sdk";
import { describe, expect, it, onTestFinished } from "vitest";
import { API_KEY, createFakeModel } from "../../dev/loopback/model.ts";
import { setUp, writes } from "../drafter/harness.ts";

const tool = (name) => ({ name, description: "Reads", input_schema: { type: "object" } });
const user = (content) => ({ role: "user", content });
const result = (id, content = "3 open", more = {}) => ({ type: "tool_result", tool_use_id: id, content, ...more });
const mark = { type: "ephemeral" };
const FIRST = {
  model: "claude-haiku-5-5",
  max_tokens: 500,
  system: "Work.",
  tools: [tool("read")],
  messages: [user("Count")],
};
const long = { query: "é🙂".repeat(100) };

function start() {
  const model = createFakeModel();
  onTestFinished(model.close);
  const { messages } = new Anthropic({ apiKey: API_KEY, baseURL: model.intercept(), maxRetries: 0 });
  return { model, messages, send: (changes = {}) => messages.stream({ ...FIRST, ...changes }).finalMessage() };
}

/** A first turn with two tool calls, and the parts of the request that rightly follows it. */
async function afterTools() {
  const { model, send } = start();
  model.replies({ text: "Looking.", toolCalls: [{ name: "read", input: long }, { name: "read" }] }, "Done");
  const answer = await send();
  const turn = { role: "assistant", content: answer.content };
  const results = answer.content.slice(2).map(({ id }) => result(id));
  return { model, send, answer, turn, results, messages: [user("Count"), turn, user(results)] };
}

describe("tools", () => {
  it("streams calls after empty thinking, and tells a script of their results", async () => {
    const { model, send, answer, messages } = await afterTools();
    expect(answer).toMatchObject({
      stop_reason: "tool_use",
      content: [{ type: "thinking", thinking: "" }, { text: "Looking." }, { name: "read", input: long }, { input: {} }],
    });
    expect((await send({ messages, cache_control: mark })).stop_reason).toBe("end_turn");
    expect(model.requests[1]).toMatchObject({
      user: "Count",
      turn: 1,
      tools: ["read"],
      toolResults: [{ name: "read", input: long, text: "3 open", isError: false }, { input: {} }],
    });
  });

  it("gives the same calls without a stream, and cuts them at max_tokens", async () => {
    const { model, messages, send } = start();
    model.respondWith(() => ({ toolCalls: [{ name: "read", input: long }] }));
    expect((await messages.create(FIRST)).content[1].input).toEqual(long);
    expect(await send({ max_tokens: 20 })).toMatchObject({ stop_reason: "max_tokens", usage: { output_tokens: 20 } });
  });

  it("lets another stand-in go on with a conversation", async () => {
    const [{ messages }, other] = [await afterTools(), start()];
    other.model.replies("Done");
    expect((await other.send({ messages })).content[1].text).toBe("Done");
  });

  const answering =
    (change) =>
    ({ turn, results }) => ({ messages: [user("Count"), turn, user(change(results))] });
  const replaying =
    (change) =>
    ({ turn, messages }) => ({ messages: messages.with(1, { ...turn, content: change(turn.content) }) });

  it.each([
    ["another system prompt", () => ({ system: "Work!" }), "signature"],
    ["other tools", () => ({ tools: [tool("read"), tool("write")] }), "signature"],
    ["a changed earlier message", ({ messages }) => ({ messages: messages.with(0, user("Add")) }), "signature"],
    ["changed thinking", replaying((blocks) => blocks.with(0, { ...blocks[0], thinking: "Hm" })), "signature"],
    ["dropped thinking", replaying((blocks) => blocks.slice(1)), "must start with"],
    ["an unanswered call", answering((results) => results.slice(1)), "without `tool_result`"],
    ["an unknown id", answering((results) => [...results, result("toolu_other")]), "toolu_other"],
    ["a call answered twice", answering((results) => [...results, results[0]]), "unexpected"],
    ["text after results", answering((results) => [...results, { type: "text", text: "Go on" }]), "no text"],
    [
      "an empty error",
      answering((results) => results.map((one) => ({ ...one, content: "", is_error: true }))),
      "empty",
    ],
    ["half an emoji", answering((results) => results.map((one) => ({ ...one, content: "\ud83d" }))), "surrogate"],
    ["a forced tool", () => ({ tool_choice: { type: "tool", name: "read" } }), "tool_choice"],
    ["a dot in a tool's name", () => ({ tools: [tool("slack.read")] }), "name"],
    ["two tools of one name", () => ({ tools: [tool("read"), tool("read")] }), "unique"],
    [
      "five cache marks",
      () => ({ system: Array(5).fill({ type: "text", text: "a", cache_control: mark }) }),
      "at most 4",
    ],
  ])("refuses %s", async (_, change, reason) => {
    const first = await afterTools();
    await expect(first.send({ messages: first.messages, ...change(first) })).rejects.toMatchObject({ status: 400 });
    expect(first.model.refusals).toEqual([expect.stringContaining(reason)]);
  });
});

describe("structured output", () => {
  const objectOf = (properties, required = Object.keys(properties)) => ({
    type: "object",
    properties,
    required,
    additionalProperties: false,
  });
  const many = (count, schema) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`p${at}`, schema]));
  const verdict = objectOf({ pass: { type: "boolean" } });

  async function outcome(schema, reply) {
    const { model, send } = start();
    model.replies(reply);
    const answer = await send({ output_config: { format: { type: "json_schema", schema } } }).catch(() => undefined);
    return answer?.content[1].text ?? model.refusals[0];
  }

  it.each([
    ["a reply that fits", verdict, { pass: true }, '{"pass":true}'],
    ["24 optional properties", objectOf(many(24, { type: "string" }), []), {}, "{}"],
    ["a reply that does not fit", verdict, { pass: "yes" }, "does not fit"],
    ["a reply in prose", verdict, "It passes.", "does not fit"],
    ["an open object", objectOf({ inner: { type: "object" } }), {}, "additionalProperties"],
    ["a bounded list", objectOf({ all: { type: "array", maxItems: 50 } }), {}, "maxItems"],
    ["25 optional properties", objectOf(many(25, { type: "string" }), []), {}, "25 optional"],
    ["17 unions", objectOf(many(17, { type: ["string", "null"] })), {}, "17 unions"],
    ["a long schema", { ...verdict, description: "x".repeat(5000) }, {}, "bytes"],
    ["recursion", { $ref: "#/$defs/a", $defs: { a: objectOf({ a: { $ref: "#/$defs/a" } }) } }, {}, "recursive"],
  ])("judges %s", async (_, schema, reply, expected) => {
    expect(await outcome(schema, reply)).toContain(expected);
  });
});

describe("the cache", () => {
  const system = [{ type: "text", text: "x".repeat(7000), cache_control: mark }];
  const cached = { system, tools: [], cache_control: mark };
  const billed = ({ usage }) => [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
  const says = (letter, blocks = 1) => user(Array(blocks).fill({ type: "text", text: letter.repeat(350) }));

  it("moves with a conversation, looks back 20 blocks, and shares the system prompt", async () => {
    const { model, send } = start();
    model.respondWith(() => "seven b");
    const first = await send({ ...cached, messages: [says("a")] });
    const after = (message) =>
      send({ ...cached, messages: [says("a"), { role: "assistant", content: first.content }, message] });
    expect(billed(first)).toEqual([0, 2100, 0]);
    expect(billed(await after(says("b")))).toEqual([0, 102, 2100]);
    expect(billed(await after(says("c", 20)))).toEqual([0, 2102, 2000]);
    expect(billed(await send({ ...cached, messages: [says("d")] }))).toEqual([0, 100, 2000]);
  });

  it("has no entry for a call that arrives before the first response begins", async () => {
    const { model, send } = start();
    let release;
    const both = new Promise((resolve) => {
      release = resolve;
    });
    model.respondWith(() => {
      if (model.requests.length === 2) release("Done");
      return both;
    });
    const lanes = await Promise.all(["a", "b"].map((letter) => send({ ...cached, messages: [says(letter)] })));
    expect(lanes.map(billed)).toEqual(Array(2).fill([0, 2100, 0]));
  });
});

it("keeps the queue for the drafter while steps have a script of their own", async () => {
  const { model, draft } = setUp([writes()]);
  model.respondToSteps(({ user }) => `Did: ${user}`);
  const { messages } = new Anthropic({ apiKey: API_KEY, baseURL: model.intercept() });
  expect((await messages.create(FIRST)).content[1].text).toBe("Did: Count");
  expect((await draft()).ok).toBe(true);
  expect(model.requests.map(({ kind }) => kind)).toEqual(["step", "draft"]);
});
