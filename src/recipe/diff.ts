import { diffArrays } from "diff";
import { dollars } from "../dollars.ts";
import { isObject, isTexts, keyed, keysOf, own, same } from "./json.ts";
import { describeStart } from "./schedule.ts";
import type { Recipe, Start, Step } from "./schema.ts";
import { inputsByName, keysInLane, mainText, onFailOf, type PlacedStep, stepsById, toolsOf } from "./steps.ts";
import { changedParts } from "./text-diff.ts";
import { clip, counted, listed } from "./words.ts";
import { isWritten } from "./written.ts";
import { diffBodies, otherFieldsText } from "./written-diff.ts";

export interface RecipeDiff {
  changes: string[];
  /** What is gone: steps, inputs, list entries and settings. */
  removals: string[];
}

/** A diff being written. `most` gives the room that a brief one has for something, and no limit for a whole one. */
interface OpenDiff extends RecipeDiff {
  most(room: number): number;
}

type Input = NonNullable<Recipe["inputs"]>[number];

const MAX_LINE = 400;
const SHORT_TEXT = 80;
const MAX_PARTS = 5;

const LABELS = new Map(
  Object.entries({
    name: "Name",
    title: "Title",
    description: "Description",
    triggers: "Triggers",
    project: "Project",
    repos: "Repositories",
    missingTools: "Missing tools",
    maxConcurrent: "Most items at a time",
    "budget.costUsd": "Budget",
    "budget.minutes": "Time limit",
  }),
);
const PART_LABELS = new Map(
  Object.entries({
    when: "condition",
    to: "recipient",
    from: "who can set it off",
    hours: "time to answer",
    workingDay: "working day",
    "every.count": "days or weeks between runs",
    "every.unit": "counted by the",
    "every.from": "counted from",
    "interval.minutes": "minutes between runs",
    "interval.until": "repeats until",
    "holidays.country": "public holidays of",
    "holidays.rule": "on a public holiday",
    "holidays.weekends": "weekends count as holidays",
    "over.items": "items",
    "over.glob": "files",
    "over.input": "items from input",
    "over.step": "items from step",
    "retry.step": "step to retry",
    "retry.times": "retries",
    "onFail.to": "who hears of a failure",
    "onFail.message": "failure message",
  }),
);

const quote = (text: string, max: number) => `“${clip(text, max)}”`;

function show({ most }: OpenDiff, value: unknown, path: string): string {
  if (value === undefined) return "none";
  if (typeof value === "number" && path === "budget.costUsd") return dollars(value);
  if (typeof value === "number" && path === "budget.minutes") return counted(value, "minute");
  if (typeof value === "number" && path === "hours") return counted(value, "hour");
  return typeof value === "string" ? quote(value, most(160)) : clip(JSON.stringify(value), most(160));
}

function diffTexts(diff: OpenDiff, label: string, before: string, after: string): void {
  const isShort = Math.max(before.length, after.length) <= SHORT_TEXT;
  const parts: [string, string][] = isShort ? [[before, after]] : changedParts(before, after, diff.most(100));
  for (const [was, now] of parts.slice(0, diff.most(MAX_PARTS))) diff.changes.push(`${label}: “${was}” → “${now}”`);
  if (parts.length > diff.most(MAX_PARTS))
    diff.changes.push(`${label}: ${counted(parts.length - MAX_PARTS, "more change")}`);
}

function diffLists(diff: OpenDiff, label: string, before: string[], after: string[]): void {
  const [was, now] = [keyed(before, String), keyed(after, String)];
  const only = (one: typeof was, other: typeof was) => [...one].filter(([key]) => !other.has(key)).map(([, x]) => x);
  const shown = diff.most(5);
  const some = (items: string[]) =>
    listed([
      ...items.slice(0, shown).map((x) => quote(x, diff.most(55))),
      ...(items.length > shown ? [`${items.length - shown} more`] : []),
    ]);
  const [added, removed] = [only(now, was), only(was, now)];
  if (added.length > 0) diff.changes.push(`${label}: added ${some(added)}`);
  if (removed.length > 0) diff.removals.push(`${label}: removed ${some(removed)}`);
  if (displaced([...was.keys()], [...now.keys()]).size > 0) diff.changes.push(`${label}: reordered`);
}

/** Compares field by field, so that a field unknown to the schema is reported too. */
function diffFields(
  diff: OpenDiff,
  before: unknown,
  after: unknown,
  labelOf: (path: string) => string,
  skip: string[],
  above = "",
) {
  for (const key of keysOf(after, before)) {
    const [was, now, path] = [own(before, key), own(after, key), above + key];
    if (skip.includes(path) || same(was, now)) continue;
    const [oldList, newList, label] = [was ?? [], now ?? [], labelOf(path)];
    if (typeof was === "string" && typeof now === "string") diffTexts(diff, label, was, now);
    else if (isTexts(oldList) && isTexts(newList)) diffLists(diff, label, oldList, newList);
    else if (!above && isObject(was ?? {}) && isObject(now ?? {}))
      diffFields(diff, was, now, labelOf, skip, `${path}.`);
    else
      (now === undefined ? diff.removals : diff.changes).push(
        `${label}: ${show(diff, was, path)} → ${show(diff, now, path)}`,
      );
  }
}

const partOf = (whole: string) => (path: string) => `${whole}, ${PART_LABELS.get(path) ?? clip(path, 30)}`;

/** The fewest keys of both lists that must have moved. */
function displaced(before: string[], after: string[]): Set<string> {
  const shared = (one: string[], other: Set<string>) => one.filter((key) => other.has(key));
  const kept = shared(after, new Set(before));
  const parts = diffArrays(shared(before, new Set(after)), kept, { maxEditLength: 400 });
  return new Set(parts?.flatMap(({ added, value }) => (added ? value : [])) ?? kept);
}

function diffStart(diff: OpenDiff, before: Start, after: Start): void {
  const [was, now] = [describeStart(before), describeStart(after)];
  const label = before.kind === "schedule" && after.kind === "schedule" ? "Schedule" : "Start";
  const room = diff.most(190);
  const fits = before.kind !== after.kind || Math.max(was.length, now.length) <= room;
  if (was !== now && fits) diff.changes.push(`${label}: ${clip(was, room)} → ${clip(now, room)}`);
  else diffFields(diff, before, after, partOf(label), []);
}

function diffInputs(diff: OpenDiff, before: Recipe, after: Recipe): void {
  const [was, now] = [inputsByName(before), inputsByName(after)];
  const described = ({ name, default: usual, description }: Input) =>
    `${quote(name, 64)} (${usual === undefined ? "no default" : `default ${quote(usual, diff.most(100))}`}): ${quote(description, diff.most(160))}`;
  for (const [key, input] of now) {
    if (was.has(key)) diffFields(diff, was.get(key), input, partOf(`Input ${quote(input.name, 64)}`), []);
    else diff.changes.push(`Added input ${described(input)}`);
  }
  for (const [key, input] of was) if (!now.has(key)) diff.removals.push(`Removed input ${described(input)}`);
  if (displaced([...was.keys()], [...now.keys()]).size > 0) diff.changes.push("Inputs: reordered");
}

const titleOf = (step: Step) => quote(step.title, 40);

function position(recipe: Recipe, { step, lane }: PlacedStep): string {
  const siblings: Step[] = lane?.steps ?? recipe.steps;
  const previous = siblings[siblings.indexOf(step) - 1];
  const where = previous ? `after ${titleOf(previous)}` : "at the start";
  return lane ? `${where} in ${titleOf(lane)}` : where;
}

/** What a reader must know of a step that comes or goes: whom it reaches, what it may use, and what it says. */
function gist(diff: OpenDiff, step: Step, all: Map<string, PlacedStep>): string {
  const { most } = diff;
  const titled = (id: string) => quote([...all.values()].find((one) => one.step.id === id)?.step.title ?? id, most(40));
  const tools = toolsOf(step);
  const text = mainText(step)?.text;
  const onFail = onFailOf(step);
  const over = step.kind === "each" ? Object.values(step.over).flat() : [];
  const facts = [
    tools.length > 0 && `using ${listed(tools)}`,
    step.kind === "notify" && `to ${step.to}`,
    step.kind === "approval" && `asking ${listed(step.approvers)}`,
    step.kind === "approval" && step.hours && `waiting ${counted(step.hours, "hour")}`,
    step.kind === "each" && `over ${clip(over.map((one) => show(diff, one, "over")).join(", "), most(160))}`,
    step.kind === "recipe" && `running ${step.recipe}`,
    ...Object.entries((step.kind === "recipe" && step.inputs) || {}).map(
      ([name, value]) => `with ${name} ${quote(value, most(60))}`,
    ),
    step.kind === "gate" && step.retry && `retrying ${titled(step.retry.step)} ${counted(step.retry.times, "time")}`,
    onFail && `on failure telling ${onFail.to} ${quote(onFail.message, most(60))}`,
    step.when !== undefined && `only when ${quote(step.when, most(60))}`,
  ];
  return facts.map((fact) => (fact ? `, ${fact}` : "")).join("") + (text ? `: ${quote(text, most(160))}` : "");
}

function diffSteps(diff: OpenDiff, before: Recipe, after: Recipe): void {
  const [was, now] = [stepsById(before), stepsById(after)];
  const lanes = [...new Set([...now.values()].map(({ lane }) => lane?.id))];
  const moved = new Set(lanes.flatMap((id) => [...displaced(keysInLane(was, id), keysInLane(now, id))]));
  for (const [key, placed] of now) {
    const [old, { step }] = [was.get(key), placed];
    if (!old) {
      diff.changes.push(
        `Added step ${quote(step.title, diff.most(40))} ${position(after, placed)}${gist(diff, step, now)}`,
      );
      continue;
    }
    if (moved.has(key) || old.lane?.id !== placed.lane?.id) {
      diff.changes.push(`Moved step ${titleOf(step)}: now ${position(after, placed)}`);
    }
    const holdsSteps = step.kind === "each" || old.step.kind === "each";
    diffFields(diff, old.step, step, partOf(`Step ${titleOf(step)}`), holdsSteps ? ["steps"] : []);
  }
  for (const [key, { step }] of was)
    if (!now.has(key)) diff.removals.push(`Removed step ${quote(step.title, diff.most(40))}${gist(diff, step, was)}`);
}

function compare(before: Recipe, after: Recipe, most: OpenDiff["most"]): RecipeDiff {
  const diff: OpenDiff = { changes: [], removals: [], most };
  const { changes, removals } = diff;
  if (same(before, after)) return { changes, removals };
  diffStart(diff, before.start, after.start);
  const texts = isWritten(before) || isWritten(after) ? ["frontmatter", "body"] : [];
  const labelOf = (path: string) => LABELS.get(path) ?? clip(path, 30);
  diffFields(diff, before, after, labelOf, ["start", "inputs", "steps", ...texts]);
  diffFields(diff, { Frontmatter: otherFieldsText(before) }, { Frontmatter: otherFieldsText(after) }, labelOf, []);
  diffBodies(diff, before, after, most);
  diffInputs(diff, before, after);
  diffSteps(diff, before, after);
  if (changes.length + removals.length === 0)
    changes.push(isWritten(after) ? "The frontmatter is written another way" : "An empty setting was added or dropped");
  return { changes, removals };
}

/** What changed, in people's words and with every changed word. Both lists are empty only for equal recipes. */
export const wholeDiff = (before: Recipe, after: Recipe): RecipeDiff =>
  compare(before, after, () => Number.POSITIVE_INFINITY);

/** The same in short lines, with long texts cut. */
export function diffRecipes(before: Recipe, after: Recipe): RecipeDiff {
  const { changes, removals } = compare(before, after, (room) => room);
  const fit = (line: string) => clip(line.replace(/\r?\n/g, "↵"), MAX_LINE);
  return { changes: changes.map(fit), removals: removals.map(fit) };
}

export const linesOf = ({ changes, removals }: RecipeDiff): string[] => [...changes, ...removals];
