import { describe, expect, it } from "vitest";
import { startApp } from "../../src/app.ts";
import { readSettings } from "../../src/config.ts";
import { examine } from "../../src/doctor.ts";
import { openWorkspace } from "../support/workspace.ts";

async function failures(env) {
  const found = {};
  for await (const { subject, ok, text } of examine(env)) if (!ok) found[subject] = text;
  return found;
}

describe("recipebot doctor", () => {
  it("finds nothing wrong with a good set-up, and shows Slack every view", async () => {
    const { env, slack, ben } = await openWorkspace({ socket: true, teamFile: { approvers: ["U0BEN00001"] } });
    expect(await failures(env)).toEqual({});
    expect(slack.calls.filter(({ method }) => method === "blocks.validate").length).toBeGreaterThan(25);
    expect(ben.sees(ben.appDm)).toEqual([]);
  });

  it("says how to fix each fault", async () => {
    const manifest = { scopes: ["commands", "chat:write", "users:read"] };
    const { env, slack } = await openWorkspace({ slack: { manifest }, teamFile: { approvers: ["U0GUEST001"] } });
    slack.fail("blocks.validate", { error: "invalid_blocks" });
    const broken = { SLACK_APP_TOKEN: "xapp-wrong", ANTHROPIC_API_KEY: "wrong", RECIPEBOT_RECIPES_DIR: "src" };
    expect(await failures({ ...env, ...broken, DATABASE_URL: "", RECIPEBOT_DATA_DIR: "package.json/data" })).toEqual({
      "Bot token": expect.stringMatching(/lacks.*im:history.*reinstall/),
      "App token": expect.stringContaining("connections:write"),
      Approvers: expect.stringContaining("U0GUEST001"),
      Database: expect.stringContaining("RECIPEBOT_DATA_DIR"),
      Model: expect.stringContaining("ANTHROPIC_API_KEY"),
      Playbooks: expect.stringContaining("catalog"),
      Views: expect.stringContaining("recipe help"),
    });
  });

  it("checks the rest when Slack is not set up", async () => {
    expect(Object.keys(await failures({}))).toEqual(["Settings", "Model"]);
  });
});

describe("the server", () => {
  it("does not start with a token that Slack refuses, or on a port in use", async () => {
    const { env, app, dir, slack } = await openWorkspace();
    const start = (more) =>
      startApp(readSettings({ ...env, RECIPEBOT_DATA_DIR: `${dir}/other`, LOG_LEVEL: "silent", ...more }));
    await expect(start({ SLACK_BOT_TOKEN: "xoxb-wrong" })).rejects.toThrow("Slack refused SLACK_BOT_TOKEN");
    await expect(start({ SLACK_APP_TOKEN: "xapp-wrong" })).rejects.toThrow("SLACK_APP_TOKEN must be");
    slack.fail("auth.test", { error: "internal_error" });
    await expect(start({})).rejects.toThrow("Cannot reach Slack");
    await expect(start({ PORT: String(app().port) })).rejects.toThrow("it is in use");
  });

  it("answers health checks, and refuses what Slack did not sign", async () => {
    const { app } = await openWorkspace();
    const status = async (path, init) => (await fetch(`http://127.0.0.1:${app().port}${path}`, init)).status;
    const statuses = [
      status("/healthz"),
      status("/readyz"),
      status("/"),
      status("/slack/events"),
      status("/slack/events", { method: "POST", body: "{}" }),
    ];
    expect(await Promise.all(statuses)).toEqual([200, 200, 404, 405, 401]);
  });

  it("logs each turn as JSON with its ids, timings and cost, and no text or token", async () => {
    const { ada, logs, slack } = await openWorkspace();
    slack.fail("chat.update", { status: 500 });
    await ada.draft("a confidential digest");
    await slack.until(() => logs.some((line) => line.includes("turn finished")));
    const turn = logs.map((line) => JSON.parse(line)).find(({ msg }) => msg === "turn finished");
    expect(turn).toMatchObject({ request: `${turn.thread}:1`, outcome: "revised", answerMs: expect.any(Number) });
    expect(turn.costUsd).toBeGreaterThan(0);
    expect(logs.join()).not.toMatch(/confidential|Weekly CI|xoxb|sk-ant/);
  });
});
