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

  it("pages and searches a large catalog", async () => {
    const dir = scratch();
    for (let index = 100; index < 220; index++) {
      mkdirSync(join(dir, `job-${index}`));
      const description = index === 177 ? "Rotate the certificates" : "Long. ".repeat(200);
      writeFileSync(join(dir, `job-${index}/SKILL.md`), `---\ndescription: ${description}\n---\nBody`);
    }
    const { text } = await open({ env: { RECIPEBOT_RECIPES_DIR: dir } });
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

it("over HTTP, needs the token, and does not exist without one", async () => {
  const status = async (workspace, authorization = "") =>
    (await fetch(mcpUrl(workspace), { method: "POST", headers: { authorization } })).status;
  const guarded = await openWorkspace({ env: { RECIPEBOT_MCP_TOKEN: TOKEN } });
  expect([await status(guarded), await status(guarded, "Bearer wrong")]).toEqual([401, 401]);
  expect(await status(await openWorkspace(), "Bearer ")).toBe(404);
});
