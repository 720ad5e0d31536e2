import { describe, expect, it } from "vitest";
import { channels, textOf } from "../../dev/loopback/slack.ts";
import { folderWith, playbook } from "../catalog/playbooks.ts";
import { daily, notify, openWithRecipes, recipeOf } from "../support/running.ts";
import { drafted, openWorkspace } from "../support/workspace.ts";

const withFiles = (files) => openWorkspace({ env: { RECIPEBOT_RECIPES_DIR: folderWith(files) } });

const phases = Array.from({ length: 50 }, (_, index) => `## Phase ${index}.\n\n${"Some words. ".repeat(220)}`);
const long = {
  "long/RECIPE.md": playbook("long", "A job", ["job"], `${phases.join("\n\n")}\n\n\`\`\`\n# No heading\n\`\`\``),
  "long/notes.md": phases.slice(0, 6).join("\n\n"),
};
const jobs = Object.fromEntries(
  Array.from({ length: 12 }, (_, at) => [`job-${at}/RECIPE.md`, playbook("job", "A job", ["job"])]),
);

describe("a long playbook", () => {
  it("has contents that lead to each heading, and back", async () => {
    const { ada } = await withFiles(long);
    const first = await ada.turn(await ada.command("/recipe show long"), "Contents");
    const rest = await ada.turn(first, "Next");
    expect(rest).not.toShow("No heading");
    const page = await ada.turn(rest, "Page 16", { near: "Phase 46." });
    expect(page).toShow(/Phase 46\..*Page 16 of 17/s);
    const again = await ada.turn(page, "Contents");
    expect(again).toShow("Phase 46.");
    expect(await ada.turn(again, "Back to page 16")).toShow("Page 16 of 17");
  });

  it.each([
    ["list 2", "All recipes"],
    ["search job", "Back to results"],
  ])("leads from a file to the page that was left, and on to %s", async (command, back) => {
    const { ada } = await withFiles({ ...long, ...jobs });
    let results = await ada.command(`/recipe ${command}`);
    if (!textOf(results).includes("Page 2")) results = await ada.turn(results, "Next");
    const before = textOf(results);
    const second = await ada.turn(await ada.turn(results, "Open", { near: "long" }), "Next");
    const file = await ada.turn(await ada.turn(second, "notes.md"), "Next");
    const returned = await ada.turn(file, "Back to long");
    expect(returned).toShow("Page 2 of 17");
    expect(textOf(await ada.turn(returned, back))).toBe(before);
    expect(await ada.command("/recipe show long")).not.toShow("Back to results");
  });
});

it("says at once whether a recipe is on, on pages that were shown before", async () => {
  const { ada, settled } = await openWithRecipes([recipeOf([notify("Hello")], { name: "a-job", ...daily() })]);
  async function expectShown(status) {
    await settled();
    for (const typed of ["list", "show a-job"]) expect(await ada.command(`/recipe ${typed}`)).toShow(status);
  }
  await expectShown("⚪ Off");
  await ada.turnOn();
  await expectShown("🟢 On");
  await ada.command("/recipe pause a-job");
  await expectShown("⚪ Off");
  expect(await ada.turn(await ada.command("/recipe delete a-job"), "History")).toShow("[Archive]");
});

it("says that a playbook is broken, whatever is asked of it", async () => {
  const { ada, ben, model } = await withFiles({
    "ops/Rotate_Logs/SKILL.md": "# Rotate",
    "rotate/RECIPE.md": playbook("rotate"),
  });
  for (const verb of ["show", "edit", "history", "on", "off", "run", "runs", "search", "delete", ""])
    expect(await ada.command(`/recipe ${verb} rotate logs`)).toShow(
      /ops\/Rotate_Logs cannot be loaded.*no frontmatter/,
    );
  expect(await ada.command("/recipe show rotate-logs notes.md")).toShow("cannot be loaded");
  for (const typed of ["run rotate logs", "show rotate logs", "delete rotate-logs", "rotate-logs"]) {
    const { ts } = await ada.dm(typed);
    expect(ada.sees(ada.appDm).filter((answer) => answer.ts > ts)).toShow("cannot be loaded");
  }
  await ben.say(channels.general, "@Recipebot show rotate-logs");
  expect(ben.whisper()).toShow("cannot be loaded");
  expect(model.requests).toEqual([]);
});

it("leads to an archived recipe's history, but lets its name start a new draft", async () => {
  const { ada, model } = await openWorkspace();
  await ada.saved(recipeOf([notify("Hello")], { name: "old-job" }));
  await ada.click(await ada.command("/recipe history old-job"), "Archive");
  for (const verb of ["delete", "unarchive", "restore", "open"]) {
    expect(await ada.command(`/recipe ${verb} old job`)).toShow("[Unarchive]");
    await ada.dm(`${verb} old job`);
    expect(ada.lastDm()).toShow("[Unarchive]");
  }
  expect(model.requests).toHaveLength(1);
  model.replies(drafted());
  await ada.dm("old job");
  expect(ada.lastDm()).toShow("Unsaved draft");
});

it.each([
  ["delete ci-digest", "taking its folder out"],
  ["remove CI digest", "taking its folder out"],
  ["/recipe new", "as a Markdown or text file"],
  ["new playbook", "as a Markdown or text file"],
])("answers “%s” in the DM for nothing", async (typed, shown) => {
  const { ada, model } = await withFiles({ "ci-digest/RECIPE.md": playbook("ci-digest") });
  await ada.dm(typed);
  expect(ada.lastDm()).toShow(shown);
  expect(model.requests).toEqual([]);
});

it.each([
  ["list all", "1 recipe in the catalog"],
  ["LS", "1 recipe in the catalog"],
  ["list page 1", "1 recipe in the catalog"],
  ["list archived", "No recipe is archived"],
  ["list digest", "Best matches for “digest”"],
  ["open CI Digest", "Steps"],
  ["open digests", "Best matches for “open digests”"],
  ["delete ci-digest", "taking its folder out"],
  ["delete", "press Archive"],
  ["help show", "/recipe show NAME"],
])("understands /recipe %s", async (typed, shown) => {
  const { ada } = await withFiles({ "ci-digest/RECIPE.md": playbook("ci-digest") });
  expect(await ada.command(`/recipe ${typed}`)).toShow(shown);
});
