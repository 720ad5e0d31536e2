import { expect, it } from "vitest";
import { diffRecipes, linesOf } from "../../src/recipe/diff.ts";
import { matchesEvent } from "../../src/recipe/events.ts";
import { mergeRecipes } from "../../src/recipe/merge.ts";
import { renderPlaybook } from "../../src/recipe/playbook.ts";
import { reachOf } from "../../src/recipe/reach.ts";
import { describeStart } from "../../src/recipe/schedule.ts";
import { agent, call, contextWith, recipeOf } from "../export/support.ts";

const SUPPORT = "C0SUPPORT1";
const { team } = contextWith();
const startOf = (more = {}) => ({ kind: "event", on: "slack.reaction", channel: "#support", ...more });
const recipe = (start?, more?) => recipeOf([agent("a")], { start: startOf(start), ...more });
const onGitHub = { on: "github.release_published", channel: undefined };

it.each([
  [{}, {}, true],
  [{ emoji: ":ticket:" }, {}, true],
  [{ emoji: "Ticket" }, {}, true],
  [{ emoji: "tickets" }, {}, false],
  [{ emoji: "thumbsup" }, { emoji: "+1::skin-tone-2" }, true],
  [{ emoji: ":+1::skin-tone-5:" }, { emoji: "thumbsup" }, true],
  [{ emoji: "handshake" }, { emoji: "handshake::skin-tone-2-5" }, true],
  [{ emoji: "+1" }, { emoji: "-1" }, false],
  [{}, { channel: "C0GENERAL1" }, false],
  [{}, { on: "slack.message" }, false],
  [{}, { from: "apps" }, false],
  [{}, { from: "guests" }, false],
  [{ from: ["apps"] }, { from: "apps" }, true],
  [{ from: ["apps"] }, {}, false],
  [{ kind: "manual" }, {}, false],
])("matches the start %j with the event %j: %s", (start, event, matches) => {
  const happening = { on: "slack.reaction", channel: SUPPORT, emoji: "ticket", from: "members", ...event };
  expect(matchesEvent(startOf(start), happening, SUPPORT)).toBe(matches);
});

it("needs a channel to match in Slack, and none on GitHub", () => {
  expect(matchesEvent(startOf({ channel: undefined }), { on: "slack.reaction", from: "members" })).toBe(false);
  expect(matchesEvent(startOf(onGitHub), { on: onGitHub.on, from: "members" })).toBe(true);
});

it.each([
  [
    { emoji: "ticket", where: "it is a bug" },
    "someone reacts to a Slack message in #support with :ticket:, where it is a bug",
  ],
  [{ on: "slack.member_joined", channel: SUPPORT, from: ["members"] }, `someone joins <#${SUPPORT}>`],
  [{ on: "slack.message", from: ["apps"] }, "a Slack message is posted in #support (only from apps)"],
  [
    { on: "slack.member_joined", from: ["guests", "members"] },
    "someone joins #support (also from guests and other organisations)",
  ],
  [{ ...onGitHub, from: ["guests"] }, "a GitHub release is published (only from people without write access)"],
])("puts %j in words", (start, words) => {
  expect(describeStart(startOf(start))).toBe(`When ${words}`);
});

it("shows a change of who can set it off, and of repositories", () => {
  const after = recipe({ ...onGitHub, from: ["members", "apps"] }, { repos: ["acme/api"] });
  expect(linesOf(diffRecipes(recipe(onGitHub), after))).toEqual([
    "Start: When a GitHub release is published → When a GitHub release is published (also from apps)",
    "Repositories: added “acme/api”",
  ]);
});

it.each([
  [undefined, ["apps"], ["members", "guests"], ["apps", "guests"]],
  [["apps"], undefined, ["apps", "guests"], ["guests", "members"]],
  [["members", "apps"], ["members"], ["apps"], ["members"]],
])("merges `from` %j as %j and %j into %j", (base, ours, theirs, merged) => {
  const { start } = mergeRecipes(...[base, ours, theirs].map((from) => recipe(from && { from })));
  expect(start.from.toSorted()).toEqual(merged);
});

it("tells an agent the channel, the emoji and the repositories", () => {
  const playbook = renderPlaybook(recipe({ emoji: "ticket" }, { repos: ["acme/api", "acme/web"] }));
  expect(playbook).toContain("in #support with :ticket:");
  expect(playbook).toContain("Work only in `acme/api` and `acme/web`.");
});

it("reaches its own channel and every recipe's repositories, and each must exist", () => {
  const inner = recipe({ channel: "#other" }, { name: "inner", project: "site" });
  const outer = recipe({ channel: "#Support" }, { repos: ["acme/api"], steps: [call("b", "inner")] });
  expect(reachOf(outer, { team, called: () => inner, typed: {} })).toEqual([
    { kind: "repository", name: "acme/api", role: "project", blocks: true },
    { kind: "channel", name: "#support", role: "channel", blocks: true },
    { kind: "repository", name: "acme/site", role: "project", blocks: true },
  ]);
});

it.each([
  [{ room: `<#${SUPPORT}|support>` }, "channel", SUPPORT],
  [{ room: "#a, #b" }, "unknown", "#a, #b"],
  [{ room: "U0ADA00001" }, "unknown", "U0ADA00001"],
  [{}, "unknown", "…"],
])("watches the channel in the input %j, and never one that the event chooses", (typed, kind, name) => {
  const inputs = [{ name: "room", description: "Where", default: "{{event.text}}" }];
  const named = reachOf(recipe({ channel: "{{inputs.room}}" }, { inputs }), { team, called: () => undefined, typed });
  expect(named).toEqual([{ kind, name, role: "channel", blocks: true }]);
});
