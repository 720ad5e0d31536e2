import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, it, onTestFinished } from "vitest";
import { PROGRAM } from "../../dev/server.ts";
import { openTerminal } from "../support/cli.ts";
import { ciDigest } from "../support/recipes.ts";
import { drafted, openWorkspace, scratch } from "../support/workspace.ts";

const TOKEN = "a-long-test-token";
const mcpUrl = ({ app }) => new URL(`http://127.0.0.1:${app().port}/mcp`);

const overStdio = ({ env }) => {
  const settings = Object.fromEntries(Object.entries(env).filter(([, value]) => value));
  return new StdioClientTransport({ command: process.execPath, args: [PROGRAM, "mcp"], env: settings, cwd: scratch() });
};
const overHttp = (workspace) =>
  new StreamableHTTPClientTransport(mcpUrl(workspace), {
    requestInit: { headers: { authorization: `Bearer ${TOKEN}` } },
  });

async function connect(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = (name, input = {}) => client.callTool({ name, arguments: input });
  return { client, call, text: async (input) => (await call("get_recipe", input)).content[0].text };
}

describe.each([
  ["stdio", overStdio],
  ["HTTP", overHttp],
])("MCP over %s", (_, transport) => {
  async function open({ env, ...options } = {}) {
    const workspace = await openWorkspace({ spawned: true, env: { RECIPEBOT_MCP_TOKEN: TOKEN, ...env }, ...options });
    return { ...workspace, ...(await connect(transport(workspace))) };
  }

  it("gives the three shapes, a saved recipe at once, and an unsaved draft never", async () => {
    const { client, call, text, ada } = await open();
    const { tools } = await client.listTools();
    expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual([
      ["get_recipe", true],
      ["draft_recipe", undefined],
      ["check_recipe", true],
    ]);
    expect(JSON.parse(await text())).toMatchObject({ total: 5, recipes: { 4: { name: "video-explainer" } } });
    expect(await text({ recipe: "video-explainer" })).toContain("Hard rules");
    expect(await text({ recipe: "video-explainer", file: "references/prompts.md" })).toMatch(/^# /);
    expect(await text({ recipe: "video-explainer", file: "../incident-review/RECIPE.md" })).toContain(
      "Valid files: references/prompts.md",
    );
    expect(await call("get_recipe", { file: "notes.md" })).toMatchObject({ isError: true });

    const thread = await ada.draft();
    expect(await text({ recipe: "ci-digest" })).toMatch(/not in the catalog.*Valid recipes/);
    await thread.save();
    expect(await text({ recipe: "ci-digest" })).toContain("# Weekly CI digest");
  });

  it("takes near misses for what they mean, and names the rest", async () => {
    const { client, call, text, model } = await open();
    const schemas = (await client.listTools()).tools.map(({ inputSchema }) => inputSchema);
    expect(schemas).toMatchObject([
      { properties: { page: { type: "integer" } }, additionalProperties: false },
      { required: ["description"], additionalProperties: false },
      { required: ["recipe"], additionalProperties: false },
    ]);

    const [body, list] = [await text({ recipe: "incident-review" }), await text()];
    expect(await text({ recipe: "incident-review", file: null, query: null, page: null })).toBe(body);
    expect(await text({ name: "incident-review", recipe: null })).toBe(body);
    expect(await text({ recipe: "", file: "", query: "", page: "" })).toBe(list);
    expect(await text({ page: "1" })).toBe(list);
    expect(JSON.parse(await text({ query: 404 })).total).toBe(0);
    const checked = await call("check_recipe", { recipe: JSON.stringify(ciDigest) });
    expect(checked.structuredContent).toEqual({ validationErrors: [], warnings: [] });

    model.respondWith(() => drafted());
    const description = "a digest";
    for (const input of [
      { existingDraft: null, hints: null, maxDrafterCostUsd: null, requester: { id: null, timezone: null } },
      { existingDraft: "null", hints: '{"expectedStepCount": "2", "suggestedBudget": {"costUsd": "2.5"}}' },
    ]) {
      expect((await call("draft_recipe", { description, ...input })).structuredContent).toMatchObject({ ok: true });
    }
    const capped = { description, existingDraft: JSON.stringify(ciDigest), maxDrafterCostUsd: "0.001" };
    expect((await call("draft_recipe", capped)).structuredContent.error.code).toBe("COST_CAP_REACHED");

    for (const [tool, input, cause] of [
      ["get_recipe", { playbook: "incident-review" }, /"playbook".*recipe, file, query, page/],
      ["get_recipe", { recipe: "incident-review", name: "video-explainer" }, /"name"/],
      ["get_recipe", { page: "two" }, /page.*expected number/],
      ["check_recipe", { recipe: ciDigest, strict: true }, /"strict".*recipe/],
      ["check_recipe", { recipe: '{"name": "x" "title": "y"}' }, /recipe.*not JSON.*position 13/],
      ["check_recipe", { recipe: null }, /recipe.*null/],
      ["draft_recipe", { description, maxCost: 0.01 }, /"maxCost".*maxDrafterCostUsd/],
      ["draft_recipe", { description, hints: { project: "x" } }, /hints.*"project".*targetProjectId/],
      ["draft_recipe", { description, maxDrafterCostUsd: "0,5" }, /maxDrafterCostUsd.*expected number/],
    ]) {
      expect(await call(tool, input)).toMatchObject({
        isError: true,
        content: [{ text: expect.stringMatching(cause) }],
      });
    }
  });

  it("refuses a great many values before validating them, and goes on serving", async () => {
    const { call, text } = await open();
    expect(await call("check_recipe", { recipe: { ...ciDigest, steps: Array(200_000).fill({}) } })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining("100000") }],
    });
    expect(await text()).toContain("video-explainer");
  });

  it("pages and searches a large catalog", async () => {
    const dir = scratch();
    for (let index = 100; index < 220; index++) {
      mkdirSync(join(dir, `job-${index}`));
      const description = index === 177 ? "Rotate the certificates" : "Long. ".repeat(200);
      writeFileSync(join(dir, `job-${index}/SKILL.md`), `---\ndescription: ${description}\n---\nBody`);
    }
    writeFileSync(join(dir, "failover.md"), "Loose");
    const { text } = await open({ env: { RECIPEBOT_RECIPES_DIR: dir } });
    for (const input of [{ query: "failover" }, { recipe: "failover" }])
      expect(await text(input)).toContain("`failover.md` cannot be loaded");
    expect((await text()).length).toBeLessThan(25_000);
    expect(JSON.parse(await text({ page: 3 }))).toMatchObject({ total: 120, pages: 3, recipes: { length: 20 } });
    expect(await text({ page: 4 })).toContain("1 to 3");
    expect(JSON.parse(await text({ query: "certificate" })).recipes).toMatchObject([{ name: "job-177" }]);
  });

  it("checks, and drafts as one person under the daily cap", async () => {
    const { call, model, rows } = await open({ teamFile: { drafting: { perPersonDayUsd: 0.06 } } });
    const checked = await call("check_recipe", { recipe: { ...ciDigest, colour: "red" } });
    expect(checked.structuredContent.validationErrors).toMatchObject([{ code: "SCHEMA_INVALID" }]);

    model.respondWith(() => drafted(ciDigest, { padding: "x".repeat(5000) }));
    const draft = (id) => call("draft_recipe", { description: "a digest", requester: { id } });
    expect((await draft("U0ADA00001")).structuredContent).toMatchObject({ ok: true, recipe: { name: "ci-digest" } });
    await draft("U0BEN00001");
    expect(await draft("U0CLEO0001")).toMatchObject({
      isError: true,
      structuredContent: { error: { code: "COST_CAP_REACHED" } },
    });
    expect(await rows("recipes")).toEqual([]);
  });
});

it("over stdio, sees a store that is made after it started", async () => {
  const { run, write, cwd, env } = await openTerminal();
  const { text } = await connect(overStdio({ env: { ...env, RECIPEBOT_DATA_DIR: join(cwd, "data") } }));
  expect(await text()).not.toContain("ci-digest");
  await run("save", write("recipe.json", ciDigest));
  expect(await text()).toContain("ci-digest");
});

it("over stdio, ignores the .env of the project that the agent works in", async () => {
  const { write, cwd } = await openTerminal();
  write(".env", "DATABASE_URL=mysql://127.0.0.1/shop");
  const { text } = await connect(new StdioClientTransport({ command: process.execPath, args: [PROGRAM, "mcp"], cwd }));
  expect(await text()).toContain("video-explainer");
});

it("over HTTP, refuses a request of over 1 MB", async () => {
  const workspace = await openWorkspace({ spawned: true, env: { RECIPEBOT_MCP_TOKEN: TOKEN } });
  const { call, text } = await connect(overHttp(workspace));
  await expect(call("check_recipe", { recipe: { steps: Array(1_000_000).fill({}) } })).rejects.toThrow("1048576");
  expect(await text()).toContain("video-explainer");
});

it("over HTTP, needs the token, and does not exist without one", async () => {
  const status = async (workspace, authorization = "") =>
    (await fetch(mcpUrl(workspace), { method: "POST", headers: { authorization } })).status;
  const guarded = await openWorkspace({ env: { RECIPEBOT_MCP_TOKEN: TOKEN } });
  expect([await status(guarded), await status(guarded, "Bearer wrong")]).toEqual([401, 401]);
  expect(await status(await openWorkspace(), "Bearer ")).toBe(404);
});
