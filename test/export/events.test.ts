import { expect, it } from "vitest";
import { exportRecipe } from "../../src/export/index.ts";
import { runOnGitHub } from "./github.ts";
import { contextWith, notify, on, recipeOf } from "./support.ts";

const recipe = (event, where?, more = {}) =>
  recipeOf([notify("<{{event.url}}|New> from {{event.user}}: {{event.text}}")], { ...on(event, where), ...more });

const subject = (login, more = {}) => ({
  title: "<!channel> <@U0BEN00001> $(id)",
  body: "{{run.date}}",
  html_url: "https://github.test/1",
  user: { login },
  author_association: "MEMBER",
  labels: [{ name: "bug" }],
  ...more,
});
const issue = (login, more?) => ({ sender: { login }, issue: subject(login, more) });
const pull = (full_name, more = {}) => ({
  sender: { login: "ada" },
  pull_request: subject("ada", { head: { repo: { full_name } }, ...more }),
});
const check = (more = {}) => ({
  workflow_run: {
    name: "CI",
    display_title: "Fix it",
    head_branch: "main",
    html_url: "https://github.test/2",
    conclusion: "failure",
    event: "push",
    actor: { login: "github-merge-queue[bot]", type: "Bot" },
    head_repository: { full_name: "acme/api" },
    ...more,
  },
});

const SAID = "<https://github.test/1|New> from ada: &lt;!channel&gt; &lt;@U0BEN00001&gt; $(id)\n\n{{run.date}}";

it.each([
  ["github.issue_opened", issue("ada"), SAID],
  ["github.issue_opened", { ...issue("ada", { author_association: "NONE" }), repository: { private: true } }, SAID],
  ["github.pull_request_opened", pull("acme/api"), SAID],
  ["github.pull_request_merged", pull("acme/api", { merged: true }), SAID],
  ["github.review_requested", pull("acme/api"), SAID],
  [
    "github.check_failed",
    check(),
    "<https://github.test/2|New> from github-merge-queue[bot]: CI failed on main: Fix it",
  ],
])("runs on %s, and the event's text stays text", async (name, event, text) => {
  const run = await runOnGitHub(recipe(name), { event });
  expect([run.texts, run.pings]).toEqual([[text], []]);
});

it.each([
  ["an outsider's issue", "github.issue_opened", issue("eve", { author_association: "CONTRIBUTOR" })],
  ["a fork's pull request", "github.pull_request_opened", pull("eve/api")],
  ["a pull request that was closed unmerged", "github.pull_request_merged", pull("acme/api", { merged: false })],
  ["a fork's check", "github.check_failed", check({ head_repository: { full_name: "eve/api" } })],
  ["a check that a comment started", "github.check_failed", check({ event: "issue_comment" })],
  ["a check that passed", "github.check_failed", check({ conclusion: "success" })],
])("starts no job for %s", async (_, name, event) => {
  expect((await runOnGitHub(recipe(name), { event })).ran).toEqual([]);
});

it("stops quietly for a member who cannot write", async () => {
  const run = await runOnGitHub(recipe("github.issue_opened"), { event: issue("eve") });
  expect([run.ran, run.failed]).toEqual([["start"], []]);
});

it.each([true, false])("goes on only if `where` holds (%s), judged on the event's facts", async (yes) => {
  const model = () => ({ result: "Because", yes });
  const run = await runOnGitHub(recipe("github.issue_opened", "it is labelled bug"), { event: issue("ada"), model });
  expect(run.calls[0].prompt).toMatch(/it is labelled bug[\s\S]*"labels": \[\s*"bug"/);
  expect([run.texts, run.failed]).toEqual([yes ? [SAID] : [], []]);
});

it.each([{ project: "site" }, { repos: ["acme/site"] }])("says so when it was committed outside %j", async (home) => {
  const run = await runOnGitHub(recipe("github.issue_opened", "", home), { event: issue("ada") });
  expect(run.texts).toEqual([expect.stringContaining("Move the workflow to acme/site.")]);
});

it.each([
  [{ on: "github.release_published" }, ["ACTIONS_RELEASE_EVENT"]],
  [{ on: "github.issue_opened", from: ["members", "guests"] }, ["ACTIONS_FROM"]],
  [{ on: "github.issue_opened", from: ["apps"] }, ["ACTIONS_FROM"]],
  [{ on: "github.issue_opened", from: ["members"] }, []],
  [{ on: "slack.reaction", channel: "#support", emoji: "ticket", from: ["apps"] }, ["ACTIONS_SLACK_EVENT"]],
])("refuses %j with %j", (start, codes) => {
  const { refusals = [] } = exportRecipe(
    recipeOf([notify("Hi")], { start: { kind: "event", ...start } }),
    "actions",
    contextWith(),
  );
  expect(refusals.map(({ code }) => code)).toEqual(codes);
});
