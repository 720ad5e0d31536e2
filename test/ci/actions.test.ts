import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { replayThreads } from "../../dev/eval/replay.ts";
import { loadPatterns } from "../../src/drafter/pattern-files.ts";
import { compile } from "../../src/export/actions/compile.ts";
import { actionsBundle } from "../../src/export/actions/files.ts";
import { actionsRefusals, exportRecipe } from "../../src/export/index.ts";
import { instantiatePattern } from "../../src/recipe/patterns.ts";
import { EVENTS } from "../../src/recipe/schema.ts";
import { runOnGitHub } from "../export/github.ts";
import {
  agent,
  at,
  call,
  contextWith,
  each,
  gate,
  notify,
  on,
  recipeOf,
  shell,
  writeFiles,
} from "../export/support.ts";
import { anyRecipe, ciDigest } from "../support/recipes.ts";

const context = contextWith(recipeOf([agent("a"), gate("b")], { name: "triage" }));
const examples = new Map(loadPatterns().map((one) => [one.id, instantiatePattern(one, one.example).value]));
const edit = (id, more = {}) => agent(id, "Edit {{item}}", { tools: ["files.write"], ...more });
const everything = [
  each("all", { glob: "docs/*.md" }, [
    edit("fix", { when: "needed" }),
    gate("check", { retry: { step: "fix", times: 1 } }),
  ]),
  call("sub", "triage"),
  agent("open", "Open a pull request", { tools: ["github.write"] }),
  notify("{{steps.open}}", { when: "needed" }),
  notify("Done", { id: "done", when: "needed" }),
];

const MUST_EXPORT = [
  ciDigest,
  examples.get("audit-pipeline"),
  examples.get("fan-out-consolidate"),
  ...EVENTS.filter((event) => event.startsWith("github.") && event !== "github.release_published").map((event) =>
    recipeOf(everything, on(event, "it matters")),
  ),
  ...["UTC", "Asia/Kolkata", "Etc/GMT+5"].map((zone) => recipeOf([notify("Hi")], at("*/5 9 */2 JAN 5-7", zone))),
];

const evalRecipes = (await replayThreads()).flat().flatMap(({ result }) => result.recipe ?? []);

/** Each of these exports and passes actionlint, or is refused by name. */
const RECIPES = [...MUST_EXPORT, ...examples.values(), ...evalRecipes, ...fc.sample(anyRecipe, 300)];

/** Lints in one repository, so that calls between workflows are checked too. */
async function actionlint(bundles) {
  const dir = mkdtempSync(join(tmpdir(), "actionlint-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  mkdirSync(join(dir, ".git"));
  for (const files of bundles) writeFiles(dir, files);
  const { code, stdout, stderr } = await shell("actionlint -oneline", dir).catch((error) => error);
  return code ? stdout + stderr : "";
}

describe("actionlint", () => {
  it("finds nothing in any workflow that exports", async () => {
    expect(MUST_EXPORT.flatMap((recipe) => actionsRefusals(recipe, context))).toEqual([]);
    // Compiled without the checks, which few random recipes pass. Of their errors, only an empty lane spoils the YAML.
    const results = RECIPES.map((recipe, index) => compile({ ...recipe, name: `r${index}` }, context));
    const programs = results
      .flatMap(({ program, refusals }) => (refusals.length > 0 ? [] : [program]))
      .filter(({ jobs }) => jobs.every((job) => job.jobs?.length !== 0));
    expect(await actionlint(programs.map((program) => actionsBundle(program, context).files))).toBe("");
  });

  it("would notice a fault", async () => {
    const path = ".github/workflows/ci-digest.yml";
    const text = exportRecipe(ciDigest, "actions", context).files[path];
    expect(await actionlint([{ [path]: text.replace("outputs.lanes)", "outputs.legs)") }])).toContain('"legs"');
  });
});

describe("in a git repository", () => {
  const repository = { "docs/a.md": "a\n", "docs/deep/b ü.md": "b\n", "docs/c.txt": "c\n" };
  const itemOf = (prompt) => /item">(.*?)</.exec(prompt)[1];
  const branches = async ({ origin }) =>
    (await shell("git branch --format='%(refname:short)'", origin)).stdout.trim().split("\n");

  it("the audit example takes each matching file through its stages", async () => {
    const audit = examples.get("audit-pipeline");
    const steps = audit.steps.with(-1, notify("{{steps.report}}"));
    const run = await runOnGitHub({ ...audit, steps }, { repository });
    expect(run.calls.slice(0, 4).map(({ job, prompt }) => `${job} ${itemOf(prompt)}`)).toEqual([
      "stage-1 docs/a.md",
      "stage-2 docs/a.md",
      "stage-1 docs/deep/b ü.md",
      "stage-2 docs/deep/b ü.md",
    ]);
    expect([run.failed, run.texts]).toEqual([[], ["report-2 done"]]);
  });

  it("a glob that matches nothing is reported", async () => {
    const recipe = recipeOf([each("all", { glob: "./doc/*.{md,txt}" }, [notify("{{item}}")])]);
    expect((await runOnGitHub(recipe, { repository })).texts).toEqual([
      expect.stringContaining("No file matches ./doc/"),
    ]);
  });

  const editing = (...more) =>
    recipeOf([each("all", { glob: "docs/**/*.md" }, [edit("fix")]), ...more, notify("Done")]);
  const appending =
    (file) =>
    ({ job, lane, prompt, cwd }) => {
      if (job === "all-lanes") appendFileSync(join(cwd, file ?? itemOf(prompt)), `lane ${lane}\n`);
      return { result: "Done", yes: readFileSync(join(cwd, "docs/a.md"), "utf8").includes("lane 1") };
    };

  it("the edits of all lanes reach later steps, and end on a branch", async () => {
    const run = await runOnGitHub(editing(gate("check", { tools: ["files.read"] })), {
      repository,
      model: appending(),
    });
    expect([run.failed, await branches(run)]).toEqual([[], ["main", "recipebot/trial/77-1-keep-edits"]]);
    const { stdout } = await shell("git diff main recipebot/trial/77-1-keep-edits", run.origin);
    expect(stdout.match(/^\+lane.*/gm)).toEqual(["+lane 1", "+lane 2"]);
  });

  it("edits that a step has published get no second branch", async () => {
    async function model(made) {
      const publish = "git -c user.name=a -c user.email=a@b commit -qm Fix; git push -q origin HEAD";
      if (made.job === "open") await shell(publish, made.cwd);
      return appending()(made);
    }
    const run = await runOnGitHub(editing(agent("open", "Publish", { tools: ["github.write"] })), {
      repository,
      model,
    });
    expect([run.failed, await branches(run)]).toEqual([[], ["main", "recipebot/trial/77-1-open"]]);
  });

  const tidy = agent("tidy", "Tidy up", { tools: ["files.write"] });
  const changed = async (run, from) =>
    (await shell(`git diff --name-only ${from} ${(await branches(run))[1]}`, run.origin)).stdout;

  it("a step is told and stopped before it edits a workflow, so that its other edits can be pushed", async () => {
    const model = ({ edit }) => ({ result: `${edit(".github/workflows/ci.yml", "x")} ${edit("CLAUDE.md", "x")}` });
    const run = await runOnGitHub(recipeOf([tidy, notify("{{steps.tidy}}")]), { repository, model });
    expect([run.failed, run.texts, await changed(run, "main")]).toEqual([[], ["denied ok"], "CLAUDE.md\n"]);
    expect(run.calls[0].prompt).toMatch(/cannot edit .*\.github\/workflows/);
  });

  describe("on a pull request that changes Claude's settings", () => {
    const onPullRequest = (steps, model) =>
      runOnGitHub(recipeOf([...steps, notify("{{steps.tidy}}")], on("github.pull_request_opened")), {
        repository: { ...repository, "CLAUDE.md": "old\n", ".husky/pre-push": "old\n" },
        pullRequest: { "CLAUDE.md": "new\n", ".husky/pre-push": "new\n", ".claude/settings.json": "{}\n" },
        event: {
          repository: { private: true },
          sender: { login: "ada" },
          pull_request: { user: { login: "ada" }, head: { sha: "origin/topic", repo: { full_name: "acme/api" } } },
        },
        model,
      });

    it("the action's reverts are no edits, and the model cannot edit a reverted file", async () => {
      const run = await onPullRequest([tidy], ({ edit }) => ({ result: edit("CLAUDE.md", "mine\n") }));
      expect([run.failed, run.texts, await branches(run)]).toEqual([[], ["denied"], ["main", "topic"]]);
    });

    it("only the model's edits end on a branch", async () => {
      const run = await onPullRequest([tidy], ({ edit }) => ({ result: edit("docs/CLAUDE.md", "mine\n") }));
      expect([run.failed, await changed(run, "topic")]).toEqual([[], "docs/CLAUDE.md\n"]);
    });

    it.each([
      [["git add --all", "git commit --file - <<'EOF'\nTidy\n\n# Why\nEOF"]],
      [["git commit --all --message Tidy"]],
    ])("a step that publishes with %j leaves the reverts out", async (commands) => {
      const open = agent("open", "Publish", { tools: ["github.write"] });
      const run = await onPullRequest([tidy, open], async ({ job, edit, bash }) => {
        if (job === "tidy") return { result: edit("docs/a.md", "mine\n") };
        for (const command of [...commands, "git push origin HEAD"]) await bash(command);
        return { result: "Published" };
      });
      expect(await branches(run)).toEqual(["main", "recipebot/trial/77-1-open", "topic"]);
      expect([run.failed, await changed(run, "topic")]).toEqual([[], "docs/a.md\n"]);
    });
  });

  it("lanes that edit the same lines fail the run", async () => {
    const run = await runOnGitHub(editing(), { repository, model: appending("docs/c.txt") });
    expect(run.texts.at(-1)).toContain("Two lanes edited the same lines.");
  });
});
