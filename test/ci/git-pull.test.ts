import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { openWorkspace, scratch } from "../support/workspace.ts";

const git = (cwd, ...words) =>
  execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...words], { cwd, stdio: "pipe" });

it("shows what a git pull added, changed and removed, within two seconds", async () => {
  const [origin, clone] = [scratch(), scratch()];
  function commit(bodies) {
    for (const [name, body] of Object.entries(bodies)) {
      mkdirSync(join(origin, name), { recursive: true });
      writeFileSync(join(origin, name, "SKILL.md"), `---\ndescription: A playbook\n---\n${body}\n`);
    }
    git(origin, "add", "--all");
    git(origin, "commit", "--message", "Change the playbooks");
  }
  git(origin, "init");
  commit({ changed: "Old words.", removed: "Words." });
  git(clone, "clone", origin, ".");
  const { ada } = await openWorkspace({ spawned: true, env: { RECIPEBOT_RECIPES_DIR: clone } });
  expect(await ada.command("/recipe list")).toShow("removed");
  expect(await ada.command("/recipe show changed")).toShow("Old words.");

  rmSync(join(origin, "removed"), { recursive: true });
  commit({ changed: "New words.", added: "Words." });
  git(clone, "pull", "--ff-only");
  await sleep(2000);
  expect(await ada.command("/recipe show changed")).toShow("New words.");
  const list = await ada.command("/recipe list");
  expect(list).toShow("added");
  expect(list).not.toShow(/removed|problem/);
});
