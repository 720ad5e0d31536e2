import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, it, onTestFinished, vi } from "vitest";
import { API_KEY, createFakeModel } from "../../dev/loopback/model.ts";
import { MODELS } from "../../dev/loopback/model-rules.ts";
import { BOT_TOKEN, createFakeSlack } from "../../dev/loopback/slack.ts";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

const post = (url, token, body, signal) =>
  fetch(url, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json", "anthropic-version": "1" },
    body: JSON.stringify(body),
    signal,
  });

function slackThatHangs() {
  const slack = createFakeSlack();
  onTestFinished(slack.close);
  const url = `${slack.intercept()}auth.test`;
  slack.fail("auth.test", "hang");
  return { send: (signal) => post(url, BOT_TOKEN, {}, signal), arrived: () => slack.calls.length };
}

function modelThatHangs() {
  const model = createFakeModel();
  onTestFinished(model.close);
  const url = `${model.intercept()}/v1/messages`;
  model.respondWith(() => (model.requests.length === 1 ? new Promise(() => {}) : "hello"));
  const body = { model: MODELS[0], max_tokens: 10, system: "Greet.", messages: [{ role: "user", content: "hi" }] };
  return { send: (signal) => post(url, API_KEY, body, signal), arrived: () => model.requests.length };
}

it.each([
  ["Slack", slackThatHangs],
  ["the model", modelThatHangs],
])("a request that %s leaves hanging can be aborted after a garbage collection", async (_, open) => {
  const { send, arrived } = open();
  const caller = new AbortController();
  let ended;
  send(caller.signal).catch((error) => {
    ended = error.name;
  });
  await vi.waitFor(() => expect(arrived()).toBe(1));
  expect((await send()).ok).toBe(true);
  await sleep(0);
  collectGarbage();
  caller.abort();
  await vi.waitFor(() => expect(ended).toBe("AbortError"));
});
