import { expect } from "vitest";
import { ciDigest } from "./recipes.ts";
import { drafted, edited, set } from "./workspace.ts";

/** The main job from end to end, on a catalog that has `playbook`. */
export async function walkTheJourney({ ada, model, restart, slack }, playbook) {
  expect(await ada.command("/recipe list")).toShow(/\d+ recipes in the catalog/);
  expect(await ada.command(`/recipe show ${playbook}`)).toShow(playbook);

  const faulty = drafted({ ...ciDigest, project: "nowhere" });
  const thread = await ada.draft("every Monday DM me a CI digest", [faulty, edited({ op: "remove", path: "project" })]);
  expect(model.requests[1].user).toContain("PROJECT_NOT_FOUND");
  expect(thread.card()).toShow("Mondays at 09:00 (Europe/Berlin)");
  expect(thread.card()).not.toShow("Errors");

  await thread.refine("cap it at $20", edited(set("budget.costUsd", 20)));
  expect(thread.last()).toShow("cap it at $20");
  expect(thread.last()).toShow("Budget: $5 → $20");
  await thread.reply("make it 8:15", edited(set("start.cron", "15 8 * * 1")));
  expect(thread.card()).toShow("Mondays at 08:15");
  expect(thread.card()).toShow("$20 a run");
  expect(thread.card()).toShow(/Checks each repository.*Latest change: Done as asked/s);

  await thread.save();
  expect(thread.last()).toShow("Saved ci-digest as version 1");
  await restart();
  const shown = await ada.command("/recipe show ci-digest");
  expect(shown).toShow("Weekly CI digest");
  expect(shown).toShow("Mondays at 08:15");
  expect(model.requests).toHaveLength(4);
  expect(new Set(slack.pings.map((ping) => ping.who))).toEqual(new Set([ada.id]));
}
