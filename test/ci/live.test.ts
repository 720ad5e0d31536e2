import { execFile } from "node:child_process";
import { expect, it, onTestFinished } from "vitest";
import { createFakeGitHub } from "../../dev/loopback/github.ts";
import { API_KEY, createFakeModel } from "../../dev/loopback/model.ts";
import { ada, BOT_TOKEN, channels, createFakeSlack } from "../../dev/loopback/slack.ts";
import { calling } from "../support/connected.ts";
import { drafted } from "../support/workspace.ts";

const here = channels.general;

async function runLiveSuite(more = {}, prepare = () => {}) {
  const slack = createFakeSlack({ strict: true, retryMs: [] });
  const model = createFakeModel();
  const github = createFakeGitHub();
  onTestFinished(() => Promise.all([slack.close(), model.close(), github.close()]));
  github.repo("acme/api").commit("Start");
  model.respondToSteps(calling([{ name: "slack_channel", input: { channel: here.id } }], ([text]) => text));
  model.replies(drafted());
  const env = {
    PATH: process.env.PATH,
    NO_COLOR: "1",
    SLACK_BOT_TOKEN: BOT_TOKEN,
    SLACK_API_URL: await slack.listen(),
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: await model.listen(),
    RECIPEBOT_LIVE_CHANNEL: here.id,
    RECIPEBOT_LIVE_PERSON: ada.id,
    RECIPEBOT_LIVE_REPO: "acme/api",
    GITHUB_TOKEN: github.token,
    GITHUB_API_URL: await github.listen(),
    ...more,
  };
  prepare(slack);
  const { failed, output } = await new Promise((resolve) => {
    const args = ["node_modules/vitest/vitest.mjs", "run", "--project", "live"];
    execFile(process.execPath, args, { env }, (error, out, err) => resolve({ failed: !!error, output: out + err }));
  });
  const me = slack.as(ada);
  return { slack, model, github, failed, output, left: [...me.sees(here), ...me.sees(me.appDm)] };
}

it("passes against the loopback services, and leaves nothing behind", async () => {
  const { slack, model, github, failed, output, left } = await runLiveSuite();
  expect(failed, output).toBe(false);
  expect(output).toContain("8 passed");
  expect(model.requests.map(({ kind, turn }) => `${kind} ${turn}`)).toEqual(["draft 0", "step 0", "step 1"]);
  expect(new Set(github.calls.map(({ method }) => method))).toEqual(new Set(["GET"]));
  expect(left).toEqual([]);
  const calls = (name) => slack.calls.filter(({ method, error }) => method === name && !error);
  expect(calls("files.delete")).toHaveLength(1);
  expect(calls("chat.postEphemeral")).toMatchObject([{ args: { user: ada.id, thread_ts: expect.any(String) } }]);
  expect(slack.refusals).toEqual([]);
});

it("fails for what a fallback would hide, and still cleans up", async () => {
  const { output, left } = await runLiveSuite({ RECIPEBOT_LIVE_REPO: "" }, (slack) =>
    slack.failWhen(({ method, args }) => {
      if (method === "chat.postEphemeral") return { error: "user_not_in_channel" };
      if (method === "upload") return { status: 403 };
      return JSON.stringify(args).includes('"type":"table"') ? { error: "invalid_blocks" } : undefined;
    }),
  );
  expect(output).toContain("3 failed | 4 passed | 1 skipped");
  expect(left).toEqual([]);
});

it("refuses to start without the channel's id", async () => {
  const { slack, model, failed, output } = await runLiveSuite({ RECIPEBOT_LIVE_CHANNEL: "" });
  expect(failed).toBe(true);
  expect(output).toContain("Set RECIPEBOT_LIVE_CHANNEL");
  expect([...slack.calls, ...model.requests]).toEqual([]);
});
