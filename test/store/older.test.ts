import { readFileSync } from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { startApp } from "../../src/app.ts";
import { readLocalSettings, readSettings } from "../../src/config.ts";
import { openServices } from "../../src/services.ts";
import { SCHEMA_VERSION } from "../../src/store/migrations.ts";
import { lockForServer, openStore } from "../../src/store/open.ts";
import { openTerminal } from "../support/cli.ts";
import { ciDigest } from "../support/recipes.ts";
import { drafted, openWorkspace } from "../support/workspace.ts";
import { contentsOf, OLD_BACKUP, olderStore, versionOf } from "./format-1.ts";

describe("an older store", () => {
  it("is read, and left as it is", async () => {
    const { env, settings } = await olderStore();
    const state = async () => (settings.databaseUrl ? contentsOf(settings) : readFileSync(settings.sqliteFile, "hex"));
    const before = await state();
    const { run, write } = await openTerminal(env);
    expect((await run("list")).stdout).toContain("ci-digest");
    expect((await run("show", "ci-digest")).stdout).toContain("$20");
    expect(await run("check", write("recipe.json", ciDigest))).toMatchObject({ code: 0 });
    expect(await run("export", "ci-digest", "--to", "out")).toMatchObject({ code: 0 });
    expect((await run("doctor")).stdout).toMatch(/ok +Database.*older format/);
    expect((await run("backup", "all.jsonl")).stderr).toContain("Wrote 25 rows");
    expect(await state()).toEqual(before);
  });

  it("takes a save only once it is upgraded", async () => {
    const { env, settings } = await olderStore();
    const { run, write } = await openTerminal(env);
    const file = write("recipe.json", { ...ciDigest, name: "next-one" });
    expect(await run("save", file)).toMatchObject({ code: 1, stderr: expect.stringContaining("recipebot upgrade") });
    expect(await versionOf(settings)).toBe(1);
    expect((await run("upgrade")).stderr).toContain(`from format 1 to ${SCHEMA_VERSION}`);
    expect((await run("upgrade")).stderr).toContain("already");
    expect((await run("save", file)).stderr).toContain("Saved next-one");
  });

  it("lets MCP and the library draft from the moment that it is upgraded, and no longer after that", async () => {
    const { env: outside, model } = await openWorkspace({ replies: [drafted()] });
    const { env, settings } = await olderStore();
    const services = openServices(readLocalSettings({ ...outside, ...env }));
    onTestFinished(services.close);
    const draft = () => services.draft("mcp", { description: "a digest" });
    expect(await draft()).toMatchObject({ error: { code: "STORE_TOO_OLD" } });
    expect(model.requests).toEqual([]);
    const store = await openStore(settings);
    onTestFinished(store.close);
    expect(await draft()).toMatchObject({ ok: true });
    await store.db.updateTable("recipebot").set({ value: 999 }).where("name", "=", "schema").execute();
    expect(await draft()).toMatchObject({ error: { code: "STORE_TOO_NEW" } });
  });

  it.skipIf(process.env.TEST_DATABASE_URL)("is not upgraded under the server that holds its file", async () => {
    const { env, settings } = await olderStore({ empty: true });
    onTestFinished(await lockForServer(settings, ""));
    const { run } = await openTerminal(env);
    const slack = { SLACK_BOT_TOKEN: "xoxb-1", SLACK_SIGNING_SECRET: "secret", LOG_LEVEL: "silent" };
    await expect(startApp(readSettings({ ...env, ...slack }))).rejects.toMatchObject({ code: "STORE_IN_USE" });
    expect((await run("upgrade")).stderr).toContain("Stop it first");
    expect((await run("restore", OLD_BACKUP)).stderr).toContain("Stop it first");
    expect(await versionOf(settings)).toBe(1);
  });
});
