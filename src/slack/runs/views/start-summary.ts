// What a person is shown before they turn a recipe on or run it.

import type { KnownBlock, RichTextElement } from "@slack/types";
import { dollars } from "../../../dollars.ts";
import { linesOf, wholeDiff } from "../../../recipe/diff.ts";
import { isSlackEvent, sendersOf } from "../../../recipe/events.ts";
import { own, same } from "../../../recipe/json.ts";
import type { Named } from "../../../recipe/reach.ts";
import type { Start } from "../../../recipe/schema.ts";
import type { Team } from "../../../recipe/team.ts";
import { accessOf, toolOf } from "../../../recipe/team.ts";
import { capitalised, clip, listed } from "../../../recipe/words.ts";
import type { Obstacle } from "../../../runs/obstacles.ts";
import { obstacleText } from "../../../runs/obstacles.ts";
import { budgetOf } from "../../../runs/paid-call.ts";
import { needsModel, referencesOf, toolNamesOf } from "../../../runs/pin.ts";
import type { Prepared } from "../../../runs/prepare.ts";
import { inputsLacking } from "../../../runs/prepare.ts";
import type { NamedChannel, Setup } from "../../../store/run-records.ts";
import { context, line, list, paragraph, present, rich } from "../../blocks/blocks.ts";
import { pagesOf, sectionsOf } from "../../blocks/changes.ts";
import { evidentCost } from "../../blocks/cost.ts";
import { inPlainWords } from "../../blocks/plain-words.ts";
import type { Status } from "../../blocks/status.ts";
import { statusLine } from "../../blocks/status.ts";
import { bold, named, words } from "../../blocks/text.ts";
import { openNames } from "./open-names.ts";

const MOST_DIFF_PAGES = 10;

const labelled = (label: string, items: string[], none?: string): RichTextElement[] =>
  items.length > 0 || none
    ? [...bold(`\n${label}  `), ...words(clip(listed([...new Set(items)]) || (none ?? ""), 1500))]
    : [];

function postsTo({ setup, named: names }: Omit<Prepared, "obstacles">): string[] {
  const people = names
    .filter(({ kind, role }) => kind === "person" && role === "recipient")
    .map(({ name }) => named(name));
  const channels = setup.channels.filter(({ roles }) => roles.includes("recipient"));
  const note = ({ isShared, isPrivate }: NamedChannel) =>
    isShared ? " (shared with another organisation)" : isPrivate ? " (private)" : "";
  const open = openNames(setup, "recipient");
  return [...channels.map((channel) => named(channel.id) + note(channel)), ...people, ...open];
}

/** Whose events count, and whose do not. */
function setOffBy(start: Start, { runs }: Team): string[] {
  if (start.kind !== "event") return [];
  const words = isSlackEvent(start)
    ? { members: "full members", apps: "other apps", guests: "guests and other organisations" }
    : { members: "people with write access", apps: "bots", guests: "anyone without write access" };
  const counted = sendersOf(start);
  const others = (["members", "apps", "guests"] as const)
    .filter((who) => !counted.includes(who))
    .map((who) => words[who]);
  const not = [...others, "Recipebot itself", ...(start.on === "slack.message" ? ["replies in threads"] : [])];
  return [
    `${capitalised(listed(counted.map((who) => words[who])))}, at most ${runs.perRecipeHour} times an hour. Not by ${listed(not, "or")}`,
  ];
}

/** What it reads, where it posts, what it changes and what it may cost. */
export function reachBlocks(prepared: Omit<Prepared, "obstacles">, team: Team): KnownBlock[] {
  const { setup, named: names } = prepared;
  const tools = toolNamesOf(setup);
  const using = (access: "read" | "write") =>
    tools
      .filter((name) => name !== "slack.read" && accessOf(team, name) === access)
      .map((name) => toolText(team, name, setup.repos));
  const readsSlack = tools.includes("slack.read");
  const readable = setup.channels
    .filter(({ roles }) => roles.some((role) => (readsSlack ? role !== "recipient" : role === "channel")))
    .map(({ id }) => named(id));
  if (readsSlack && inputsLacking(setup).length > 0) readable.push("any channel that you enter below");
  const isUnresolved = ({ kind, name }: Named) =>
    kind === "channel" && !/^#\d+$/.test(name) && !setup.channels.some(({ written }) => written.includes(name));
  const unresolved = readsSlack ? names.filter((one) => !one.blocks && isUnresolved(one)) : [];
  const approvers = names.filter(({ role }) => role === "approver");
  const cost = needsModel(setup)
    ? `At most ${dollars(budgetOf(setup.recipe, team))} a run, out of its owner's ${dollars(team.runs.perPersonDayUsd)} a day`
    : "Nothing: it needs no model";
  return present(
    rich(
      line(
        [
          ...labelled("Set off by", setOffBy(setup.recipe.start, team)),
          ...labelled("Reads", [...readable, ...using("read")], "Nothing"),
          ...labelled(
            "Cannot read",
            unresolved.map(({ name }) => `${named(name)} (not found, or private)`),
          ),
          ...labelled("Posts to", postsTo(prepared), "Nowhere"),
          ...labelled("Asks", [...approvers.map(({ name }) => named(name)), ...openNames(setup, "approver")]),
          ...labelled("Changes", using("write"), "Nothing outside Slack"),
          ...labelled("Costs", evidentCost(setup.recipe) ? [] : [cost]),
        ].map((element, at) =>
          at === 0 && element.type === "text" ? { ...element, text: element.text.trimStart() } : element,
        ),
      ),
    ),
  );
}

function toolText(team: Team, name: string, repos: string[]): string {
  const where = /^(github|files)\./.test(name) && repos.length > 0 ? ` in ${listed(repos)}` : "";
  return `${toolOf(team, name)?.description.replace(/\.$/, "") || name}${where}`;
}

/** All that differs from what runs now: in the recipe, in those that it calls, and in what its owner entered. */
export function differences(running: Setup, next: Setup, owner: string): KnownBlock[] {
  const sections = sectionsOf(wholeDiff(running.recipe, next.recipe), next.recipe);
  for (const entry of next.called) {
    const before = running.called.find(({ name }) => name === entry.name);
    if (!before || same(before, entry)) continue;
    const lines =
      "recipe" in before && "recipe" in entry
        ? linesOf(wholeDiff(before.recipe, entry.recipe)).map((one) => inPlainWords(one, entry.recipe))
        : ["Its text or files have changed."];
    sections.push([`Changed in ${entry.name}`, lines]);
  }
  const pages = pagesOf(sections);
  // Only their names are shown, since what an owner entered may be private.
  const dropped = (next.recipe.inputs ?? []).flatMap(({ name }) =>
    own(running.inputs, name) && !own(next.inputs, name) ? `“${name}”` : [],
  );
  return present(
    dropped.length > 0 &&
      paragraph(
        `⚠️ What ${named(owner)} entered as ${listed(dropped)} is not carried over. Ask them, or enter your own below.`,
      ),
    pages.length + dropped.length === 0 && context("Nothing in it differs from what runs now."),
    pages.slice(0, MOST_DIFF_PAGES).flat(),
    pages.length > MOST_DIFF_PAGES &&
      paragraph("⚠️ More has changed than fits here. The recipe's history has all of it."),
  );
}

/** For Run now: whether the recipe also runs by itself, and what this run takes from that. */
export function besideSchedule(status: Status, running: Setup | undefined, viewer: string): KnownBlock[] {
  const { start, on } = status;
  const looksBack = running && referencesOf(running).includes("run.previous");
  const told = on?.owner === viewer ? "" : ", and its owner is told";
  return present(
    (on || start.kind !== "manual") && statusLine(status),
    context(looksBack && `Once this run is done, the next one on schedule will leave out what came before it${told}`),
  );
}

export const obstacleBlocks = (title: string, obstacles: Obstacle[]): KnownBlock | undefined =>
  list(`⛔ ${title}`, obstacles.map(obstacleText), 6000);
