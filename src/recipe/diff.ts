import { isObject, keyed, keysOf, own, same } from "./json.ts";
import { dollars } from "./money.ts";
import { describeStart } from "./schedule.ts";
import type { Recipe, Start, Step } from "./schema.ts";
import { allSteps, mainText, type PlacedStep, toolsOf } from "./steps.ts";
import { changedParts } from "./text-diff.ts";
import { clip, counted, listed } from "./words.ts";

export interface RecipeDiff {
  changes: string[];
  /** What is gone: steps, inputs, list entries and settings. */
  removals: string[];
}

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
    missingTools: "Missing tools",
    maxConcurrent: "Lanes at once",
    "budget.costUsd": "Budget",
    "budget.minutes": "Time limit",
  }),
);
const PART_LABELS = new Map(
  Object.entries({
    when: "condition",
    to: "recipient",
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

const quote = (text: string, max = 160) => `“${clip(text.replace(/\r?\n/g, "↵"), max)}”`;
const isTexts = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((x) => typeof x === "string");

function show(value: unknown, path: string): string {
  if (value === undefined) return "none";
  if (typeof value === "number" && path === "budget.costUsd") return dollars(value);
  if (typeof value === "number" && path === "budget.minutes") return counted(value, "minute");
  return typeof value === "string" ? quote(value) : clip(JSON.stringify(value), 160);
}

function diffTexts(diff: RecipeDiff, label: string, before: string, after: string): void {
  const isShort = Math.max(before.length, after.length) <= SHORT_TEXT;
  const parts: [string, string][] = isShort ? [[before, after]] : changedParts(before, after);
  for (const [was, now] of parts.slice(0, MAX_PARTS)) diff.changes.push(`${label}: ${quote(was)} → ${quote(now)}`);
  if (parts.length > MAX_PARTS) diff.changes.push(`${label}: ${counted(parts.length - MAX_PARTS, "more change")}`);
}

function diffLists(diff: RecipeDiff, label: string, before: string[], after: string[]): void {
  const [was, now] = [keyed(before, String), keyed(after, String)];
  const only = (one: typeof was, other: typeof was) => [...one].filter(([key]) => !other.has(key)).map(([, x]) => x);
  const some = (items: string[]) =>
    listed([...items.slice(0, 5).map((x) => quote(x, 55)), ...(items.length > 5 ? [`${items.length - 5} more`] : [])]);
  const [added, removed] = [only(now, was), only(was, now)];
  if (added.length > 0) diff.changes.push(`${label}: added ${some(added)}`);
  if (removed.length > 0) diff.removals.push(`${label}: removed ${some(removed)}`);
  if (displaced([...was.keys()], [...now.keys()]).size > 0) diff.changes.push(`${label}: reordered`);
}

/** Compares field by field, so that a field unknown to the schema is reported too. */
function diffFields(
  diff: RecipeDiff,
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
    else (now === undefined ? diff.removals : diff.changes).push(`${label}: ${show(was, path)} → ${show(now, path)}`);
  }
}

const partOf = (whole: string) => (path: string) => `${whole}, ${PART_LABELS.get(path) ?? clip(path, 30)}`;

/** The fewest keys of both lists that must have moved: those outside a longest run that kept its order. */
function displaced(before: string[], after: string[]): Set<string> {
  const positions = new Map(before.map((key, index) => [key, index]));
  const kept = after.filter((key) => positions.has(key));
  // runs[n] is the run of n + 1 keys that ends earliest in `before`.
  type Run = { key: string; position: number; rest?: Run };
  const runs: Run[] = [];
  for (const key of kept) {
    const position = positions.get(key) ?? 0;
    const length = runs.findLastIndex((run) => run.position < position) + 1;
    runs[length] = { key, position, rest: runs[length - 1] };
  }
  const moved = new Set(kept);
  for (let run = runs.at(-1); run; run = run.rest) moved.delete(run.key);
  return moved;
}

function diffStart(diff: RecipeDiff, before: Start, after: Start): void {
  const [was, now] = [describeStart(before), describeStart(after)];
  const label = before.kind === "schedule" && after.kind === "schedule" ? "Schedule" : "Start";
  const fits = before.kind !== after.kind || Math.max(was.length, now.length) <= 190;
  if (was !== now && fits) diff.changes.push(`${label}: ${clip(was, 190)} → ${clip(now, 190)}`);
  else diffFields(diff, before, after, partOf(label), []);
}

function diffInputs(diff: RecipeDiff, before: Recipe, after: Recipe): void {
  const inputsOf = (recipe: Recipe) => keyed(recipe.inputs ?? [], (input) => input.name);
  const [was, now] = [inputsOf(before), inputsOf(after)];
  for (const [key, input] of now) {
    const name = quote(input.name, 64);
    const usual = input.default === undefined ? "no default" : `default ${quote(input.default, 100)}`;
    if (was.has(key)) diffFields(diff, was.get(key), input, partOf(`Input ${name}`), []);
    else diff.changes.push(`Added input ${name} (${usual}): ${quote(input.description)}`);
  }
  for (const [key, input] of was) if (!now.has(key)) diff.removals.push(`Removed input ${quote(input.name, 64)}`);
  if (displaced([...was.keys()], [...now.keys()]).size > 0) diff.changes.push("Inputs: reordered");
}

const titleOf = (step: Step) => quote(step.title, 40);

function position(recipe: Recipe, { step, lane }: PlacedStep): string {
  const siblings: Step[] = lane?.steps ?? recipe.steps;
  const previous = siblings[siblings.indexOf(step) - 1];
  const where = previous ? `after ${titleOf(previous)}` : "at the start";
  return lane ? `${where} in ${titleOf(lane)}` : where;
}

/** What a reader must know of a new step: whom it reaches, what it may use, and what it says. */
function gist(step: Step): string {
  const tools = toolsOf(step);
  const text = mainText(step)?.text;
  const facts = [
    tools.length > 0 && `using ${listed(tools)}`,
    step.kind === "notify" && `to ${step.to}`,
    step.kind === "approval" && `asking ${listed(step.approvers)}`,
    step.kind === "each" &&
      `over ${clip(
        Object.values(step.over)
          .flat()
          .map((one) => show(one, "over"))
          .join(", "),
        160,
      )}`,
    step.kind === "recipe" && `running ${step.recipe}`,
    step.when !== undefined && `only when ${quote(step.when, 60)}`,
  ];
  return facts.map((fact) => (fact ? `, ${fact}` : "")).join("") + (text ? `: ${quote(text)}` : "");
}

function diffSteps(diff: RecipeDiff, before: Recipe, after: Recipe): void {
  const stepsOf = (recipe: Recipe) => keyed(allSteps(recipe), ({ step }) => step.id);
  const [was, now] = [stepsOf(before), stepsOf(after)];
  const inLane = (steps: typeof was, id?: string) =>
    [...steps].filter(([, x]) => x.lane?.id === id).map(([key]) => key);
  const lanes = [...new Set([...now.values()].map(({ lane }) => lane?.id))];
  const moved = new Set(lanes.flatMap((id) => [...displaced(inLane(was, id), inLane(now, id))]));
  for (const [key, placed] of now) {
    const [old, { step }] = [was.get(key), placed];
    if (!old) {
      diff.changes.push(`Added step ${titleOf(step)} ${position(after, placed)}${gist(step)}`);
      continue;
    }
    if (moved.has(key) || old.lane?.id !== placed.lane?.id) {
      diff.changes.push(`Moved step ${titleOf(step)}: now ${position(after, placed)}`);
    }
    const holdsSteps = step.kind === "each" || old.step.kind === "each";
    diffFields(diff, old.step, step, partOf(`Step ${titleOf(step)}`), holdsSteps ? ["steps"] : []);
  }
  for (const [key, { step }] of was) if (!now.has(key)) diff.removals.push(`Removed step ${titleOf(step)}`);
}

/** What changed, in people's words. Both lists are empty only when the recipes are equal. */
export function diffRecipes(before: Recipe, after: Recipe): RecipeDiff {
  const diff: RecipeDiff = { changes: [], removals: [] };
  if (same(before, after)) return diff;
  diffStart(diff, before.start, after.start);
  diffFields(diff, before, after, (path) => LABELS.get(path) ?? clip(path, 30), ["start", "inputs", "steps"]);
  diffInputs(diff, before, after);
  diffSteps(diff, before, after);
  if (diff.changes.length + diff.removals.length === 0) diff.changes.push("An empty setting was added or dropped");
  const fit = (lines: string[]) => lines.map((line) => clip(line, MAX_LINE));
  return { changes: fit(diff.changes), removals: fit(diff.removals) };
}
