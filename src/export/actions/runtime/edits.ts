// Every job has a fresh checkout, so edited files travel in the notes, as patches.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { env, jobId, lane, notes, own, plan, summarise } from "./job.ts";

// No other job, lane or attempt uses this name.
export const BRANCH = `recipebot/${plan.name}/${[env("GITHUB_RUN_ID"), own.attempt, jobId, lane].filter(Boolean).join("-")}`;

export const git = (args: string[], input?: Buffer) =>
  execFileSync("git", args, { input, stdio: "pipe", maxBuffer: 2 ** 28 });

// No model can edit these, so a change in them is the Claude action's.
const UNSTAGE = ["reset", "--quiet", "--", ...plan.readOnly];

export function snapshot() {
  git(["add", "--all"]);
  git(UNSTAGE);
  return git(["write-tree"]).toString().trim();
}

export function applyEdits() {
  for (const { patch } of notes) {
    try {
      if (patch) git(["apply", "--3way"], Buffer.from(patch, "base64"));
    } catch (cause) {
      throw new Error("Two lanes edited the same lines. Give each lane files of its own.", { cause });
    }
  }
}

export function recordEdits() {
  if (own.tree) own.patch = git(["diff", "--binary", own.tree, snapshot()]).toString("base64");
  own.pushed = git(["for-each-ref", `refs/remotes/origin/${BRANCH}`]).length > 0;
}

export function startBranch() {
  git(["switch", "--create", BRANCH]);
  // The model makes the commit, and may have staged everything.
  mkdirSync(".git/hooks", { recursive: true });
  writeFileSync(".git/hooks/pre-commit", `#!/bin/sh\ngit ${UNSTAGE.join(" ")}\n`, { mode: 0o755 });
}

/** Edits that no step publishes would go with the runner. */
export function keepEdits() {
  const unpublished = notes.some(
    (note, index) =>
      note.patch &&
      !notes.slice(index).some((later) => later.pushed && (!later.lane || !note.lane || later.lane === note.lane)),
  );
  if (!unpublished) return;
  applyEdits();
  if (git(["diff", "--cached", "--name-only"]).length === 0) return;
  startBranch();
  const author = ["user.name=github-actions[bot]", "user.email=41898282+github-actions[bot]@users.noreply.github.com"];
  git([...author.flatMap((setting) => ["-c", setting]), "commit", "--message", `Apply the edits of ${plan.name}`]);
  git(["push", "origin", "HEAD"]);
  summarise(`The edited files are on the branch \`${BRANCH}\`.`);
}
