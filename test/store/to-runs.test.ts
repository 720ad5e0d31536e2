// `format-2/` is what the last release without runs left: its database, its backup, and its messages in Slack.
// `plants` is saved twice, `unsaved` is a draft, and `requested` waits for an approver. All three have a schedule.
// `cards.jsonl` and `slack.jsonl` in `format-1/` are the backup and the messages of the same story in the first release.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { ben as BEN, channels, textOf } from "../../dev/loopback/slack.ts";
import { openStore } from "../../src/store/open.ts";
import { openTerminal } from "../support/cli.ts";
import { agent, approval, daily, notify, openWithRecipes, recipeOf, takeClock } from "../support/running.ts";
import { contentsOf, OLD_BACKUP, olderStore, place, rowsIn } from "./format-1.ts";

const fixture = (name) => resolve("test/store/format-2", name);

async function restored(backup) {
  const made = await place();
  expect((await (await openTerminal(made.env)).run("restore", backup)).stderr).toContain("Restored");
  return made;
}

const FORMAT_2 = [
  ["database", () => olderStore({ format: 2 })],
  ["backup", () => restored(fixture("backup.jsonl"))],
];

describe.each(FORMAT_2)("a %s of format 2", (_, make) => {
  it("keeps every row as it was", async () => {
    const { settings } = await make();
    await (await openStore(settings)).close();
    const contents = await contentsOf(settings);
    for (const { table, rows } of rowsIn(fixture("backup.jsonl"))) {
      // The upgrade adds each month's totals to the ledger, and a column that marks them.
      const kept = contents[table].map((row) => JSON.parse(row)).filter(({ month }) => !month);
      expect(kept).toHaveLength(rows.length);
      expect(kept).toEqual(expect.arrayContaining(rows.map((row) => expect.objectContaining(row))));
    }
  });
});

it.each([
  ["backup", 1, () => restored(resolve("test/store/format-1/cards.jsonl"))],
  ...FORMAT_2.map(([what, make]) => [what, 2, make]),
])("keeps the buttons of old cards working with a %s of format %i", async (_, format, make) => {
  takeClock();
  const { env } = await make();
  const { ben, slack, posts, rows } = await openWithRecipes([], { env, teamFile: { approvers: [BEN.id] } });
  slack.restore(readFileSync(`test/store/format-${format}/slack.jsonl`, "utf8"));
  const card = (name) => posts().find((message) => textOf(message).includes(name));
  expect(await ben.open(card("unsaved"), "Refine")).toShow("What should change?");
  await ben.closeModal();
  await ben.click(card("unsaved"), "Save");
  await ben.click(ben.lastDm(), "Accept");
  await ben.click(card("plants"), "Download");
  await slack.until(() =>
    ben
      .sees(ben.appDm)
      .concat(posts(channels.general, card("plants")))
      .some(({ files }) => files),
  );
  expect((await rows("recipes")).map(({ name }) => name).sort()).toEqual(["plants", "requested", "unsaved"]);
  expect(card("unsaved")).toShow("Turn on");
  expect(await rows("activations")).toEqual([]);
});

it.each([
  ["database", 1, "ci-digest", olderStore],
  ["backup", 1, "ci-digest", () => restored(OLD_BACKUP)],
  ...FORMAT_2.map(([what, make]) => [what, 2, "plants", make]),
])("starts nothing by itself from a %s of format %i", async (_, __, name, make) => {
  takeClock();
  const { ada, at, rows } = await openWithRecipes([], { env: (await make()).env });
  await at("2027-03-16T09:00:00Z");
  expect([await rows("activations"), await rows("runs")]).toEqual([[], []]);
  expect(await ada.command(`/recipe show ${name}`)).toShow("[Turn on]");
});

it("carries a recipe that is on, and its waiting run, through a backup", async () => {
  takeClock();
  const recipe = recipeOf([agent("a"), approval([BEN.id]), notify("{{steps.a}}")], daily());
  const before = await openWithRecipes([recipe]);
  before.model.respondToSteps(() => ({ result: "Monday's news" }));
  await before.ada.turnOn();
  await before.at("2027-03-08T09:00:00Z");
  await before.app().stop();
  const { run, cwd } = await openTerminal(before.env);
  await run("backup", "all.jsonl");

  const { ben, slack, model, at, posts } = await openWithRecipes([], await restored(resolve(cwd, "all.jsonl")));
  slack.restore(before.slack.snapshot());
  await ben.click(ben.lastDm(), "Approve");
  expect([posts().map(({ text }) => text), model.requests]).toEqual([["Monday's news"], []]);
  model.respondToSteps(() => ({ result: "Tuesday's news" }));
  await at("2027-03-09T09:00:00Z");
  expect(ben.dms()).toHaveLength(2);
});
