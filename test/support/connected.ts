// A workspace whose team file connects a loopback GitHub and the real memory server.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { createFakeGitHub } from "../../dev/loopback/github.ts";
import { ben } from "../../dev/loopback/slack.ts";
import { openWithRecipes } from "./running.ts";
import { scratch } from "./workspace.ts";

export const SECRET = "tracker-key-5f3a9c1e";

export async function openConnected(recipes, { users = "everyone", runs, rateLimit, ...options } = {}) {
  const github = createFakeGitHub({ rateLimit });
  onTestFinished(github.close);
  const file = join(scratch(), "memory.jsonl");
  const server = resolve("node_modules/@modelcontextprotocol/server-memory/dist/index.js");
  const teamFile = {
    connections: {
      github: { token: `$\{GITHUB_TOKEN}`, url: options.spawned ? await github.listen() : github.intercept(), users },
      tracker: {
        command: process.execPath,
        args: [server],
        env: { MEMORY_FILE_PATH: file, KEY: `$\{TRACKER_KEY}` },
        users,
      },
    },
    tools: {
      "tracker.write": {
        description: "File issues",
        access: "write",
        connection: "tracker",
        calls: ["create_entities"],
      },
      "tracker.read": { description: "Read issues", access: "read", connection: "tracker", calls: ["read_graph"] },
    },
    people: { mona: ben.id },
    runs,
  };
  const workspace = await openWithRecipes(recipes, {
    ...options,
    teamFile,
    env: { GITHUB_TOKEN: github.token, TRACKER_KEY: SECRET },
  });
  const { store, slack, settled } = workspace;
  const bringForward = (change) => store().write((tx) => tx.updateTable("activations").set(change).execute());
  return {
    ...workspace,
    github,
    filed: () =>
      existsSync(file)
        ? readFileSync(file, "utf8")
            .trim()
            .split("\n")
            .map((line) => JSON.parse(line).name)
        : [],
    /** The built program has its own clock, so the time comes to it. */
    async dueNow() {
      await bringForward({ next_due: Date.now() });
      await settled(30_000);
    },
    /** Has GitHub polled now, until `check` holds. */
    async pollUntil(check) {
      await bringForward({ poll_at: 0 });
      await slack.until(check, 30_000);
      await settled(30_000);
    },
  };
}

/** A model that makes these calls, and then answers with what `finish` makes of their results. */
export const calling =
  (toolCalls, finish = () => "Done") =>
  ({ turn, toolResults }) =>
    turn === 0
      ? { toolCalls }
      : { result: finish(toolResults.map(({ text }) => text.replace(/<\/?data-[^>]*>/g, ""))) };

export const fileIssue = (name) => ({
  name: "tracker_write__create_entities",
  input: { entities: [{ name, entityType: "issue", observations: [] }] },
});
