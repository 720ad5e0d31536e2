import { readdirSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { channels } from "../../dev/loopback/slack.ts";
import { PROGRAM } from "../../dev/server.ts";
import { getRecipe } from "../../src/catalog/get-recipe.ts";
import { readLocalSettings } from "../../src/config.ts";
import { openServices } from "../../src/services.ts";
import { openStore } from "../../src/store/open.ts";
import { monthOf, spendIn } from "../../src/store/usage.ts";
import { contentsOf, olderStore, place } from "../store/format-1.ts";
import { openTerminal } from "../support/cli.ts";
import { ciDigest } from "../support/recipes.ts";
import { agent, openWithRecipes, recipeOf, takeClock } from "../support/running.ts";
import { drafted, gate } from "../support/workspace.ts";

const paid = (name = "trial") => recipeOf([agent("a")], { name, triggers: [name] });
const inLedger = (rows, start) =>
  rows.reduce((sum, { scope, micros }) => sum + (scope.startsWith(start) ? micros : 0), 0) / 1e6;

describe("spend", () => {
  it("is given by person and recipe as the ledger has it, and names no unsaved draft", async () => {
    const { ada, ben, cleo, model, env, rows, runs } = await openWithRecipes([paid()]);
    model.respondToSteps(() => ({ result: "Done" }));
    await ada.saved();
    await ben.runNow();
    const secret = await ben.draft("a secret", drafted(paid("layoff-plan")), ben.appDm);
    await ben.click(secret.card(), "Test run");

    const { json, run } = await openTerminal(env);
    const [usage, ledger, month, [byHand]] = [await json("usage"), await rows("spend"), monthOf(), await runs()];
    expect(usage).toMatchObject({
      month,
      draftingUsd: inLedger(ledger, "workspace:"),
      runsUsd: inLedger(ledger, "runs:workspace:"),
    });
    const of = ({ id }) => usage.people.find(({ person }) => person === id);
    expect(of(ben).runsUsd).toBe(usage.runsUsd);
    expect(of(ada).draftingUsd + of(ben).draftingUsd).toBeCloseTo(usage.draftingUsd, 9);
    expect(usage.recipes).toHaveLength(2);
    expect(usage.recipes).toContainEqual({ recipe: "ci-digest", draftingUsd: of(ada).draftingUsd, runsUsd: 0 });
    expect(usage.recipes).toContainEqual({ recipe: "trial", draftingUsd: 0, runsUsd: byHand.costUsd });
    expect(usage.other.draftingUsd).toBe(of(ben).draftingUsd);
    expect(usage.other.runsUsd).toBeGreaterThan(0);
    expect(usage.entries).toContainEqual({ name: "trial", lastRunAt: byHand.startedAt, lastLoadedAt: null });

    const { stdout } = await run("usage");
    expect(stdout).toMatch(/U0BEN00001 +\$0\.\d+ +\$0\.\d+.*\(no saved recipe\).*ci-digest +never +never/s);
    await cleo.openHome();
    expect(cleo.home()).toShow(/By person.*@Ben: drafting \$0\.\d+, runs.*By recipe.*trial: runs.*no saved recipe/s);
    expect(JSON.stringify([usage, stdout, ledger, cleo.home()])).not.toContain("layoff");
    expect(await cleo.open(cleo.home(), "When each was last used")).toShow(/ci-digest · never run.*trial · run /s);
  });

  it("leaves out money that is only held", async () => {
    const { ada, model, slack, store } = await openWithRecipes([]);
    model.respondWith(() => gate().opened);
    await ada.quickly.command(channels.general, "/draft digest");
    await slack.until(() => model.requests.length === 1);
    expect(await spendIn(store().db, monthOf())).toMatchObject({ draftingUsd: 0, people: [] });
  });

  it("is kept apart by month, and Home leads to any of them", async () => {
    takeClock("2027-12-31T23:50:00Z");
    const { ada, ben, model, at, env } = await openWithRecipes([paid()]);
    model.respondToSteps(() => ({ result: "Done" }));
    await ada.runNow();
    await at("2028-01-01T00:10:00Z");
    await ben.runNow();
    await ada.openHome();
    expect(ada.home()).toShow(/Spend in January 2028.*@Ben/s);
    const january = await ada.open(ada.home(), "Spend by month");
    expect(january).not.toShow("February");
    const december = await ada.open(january, "December 2027");
    expect(december).toShow("@Ada: runs");
    expect(december).not.toShow("@Ben");
    expect(await ada.open(december, "November 2027")).toShow("Nothing was spent");
    const { json } = await openTerminal(env);
    expect((await json("usage", "--month", "2027-12")).people).toMatchObject([{ person: ada.id }]);
  });

  it("of an older store is the same before and after its upgrade", async () => {
    const { env, settings } = await olderStore();
    const ledger = (await contentsOf(settings)).spend.map((row) => JSON.parse(row));
    const month = ledger.find(({ scope }) => scope.startsWith("workspace:")).scope.slice(10, 17);
    const { json, run } = await openTerminal(env);
    const before = await json("usage", "--month", month);
    expect(before.draftingUsd).toBe(inLedger(ledger, `workspace:${month}`));
    expect(before.people).not.toEqual([]);
    await run("upgrade");
    expect(await json("usage", "--month", month)).toEqual(before);
  });

  it("needs no store and makes none, and refuses what is not a month", async () => {
    const { run, cwd } = await openTerminal({ DATABASE_URL: "" });
    expect((await run("usage")).stdout).toMatch(/^Nothing was spent.*incident-review +never +never/s);
    for (const month of ["2027-13", "2027-3", "March", ""])
      expect(await run("usage", "--month", month)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining("YYYY-MM"),
      });
    expect(await run("show", "incident-review")).toMatchObject({ code: 0 });
    expect(readdirSync(cwd)).toEqual([]);
  });
});

describe("a load", () => {
  it("is recorded by show and over MCP, but not for a listing or a wrong name", async () => {
    const { run, json, write, cwd, env } = await openTerminal();
    await run("save", write("recipe.json", ciDigest));
    for (const args of [["show", "CI Digest"], ["show", "nothing"], ["list"]]) await run(...args);
    const client = new Client({ name: "test", version: "1" });
    const settings = env.DATABASE_URL ? env : {};
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [PROGRAM, "mcp"], env: settings, cwd }),
    );
    await client.callTool({ name: "get_recipe", arguments: { recipe: "incident-review" } });
    await client.close();
    const loaded = (await json("usage")).entries.filter(({ lastLoadedAt }) => lastLoadedAt);
    expect(loaded.map(({ name }) => name)).toEqual(["ci-digest", "incident-review"]);
  });

  async function openReading(options = {}) {
    const { env, settings } = await place();
    const store = await openStore(settings);
    onTestFinished(store.close);
    /** As a process of its own would. */
    async function load() {
      const services = openServices(readLocalSettings({ ...env, ...options }));
      const text = await getRecipe(services.catalog, { recipe: "incident-review" }, services.noteLoad);
      await services.close();
      return text;
    }
    return { store, load, loads: () => store.db.selectFrom("loads").selectAll().execute() };
  }

  it("is written once an hour", async () => {
    takeClock();
    const { load, loads } = await openReading();
    await load();
    const first = await loads();
    vi.setSystemTime(new Date("2027-03-08T08:59:00Z"));
    await load();
    expect(await loads()).toEqual(first);
    vi.setSystemTime(new Date("2027-03-08T09:01:00Z"));
    await load();
    expect(await loads()).toEqual([{ name: "incident-review", at: expect.stringContaining("T09:01") }]);
  });

  it.skipIf(process.env.TEST_DATABASE_URL)("is passed over while another process writes", async () => {
    const { store, load, loads } = await openReading();
    expect(await store.write(load)).toContain("incident");
    expect(await loads()).toEqual([]);
  });
});
