import { jobId, lane, laneItems, notes, own, plan, taskOf, theRun } from "./state.mjs";

/**
 * @import { Scope } from "../src/export/actions/plan.ts"
 * @import { Note } from "./state.mjs"
 * @typedef {{ text: string, from?: string }} Piece `from` is set on text that a model or an event wrote.
 */

const REFERENCE = /(?<!\$)\{\{ *(item|(?:inputs|steps|run|event)\.[\w-]+) *\}\}/;

export const plain = (/** @type {Piece[]} */ pieces) => pieces.map((piece) => piece.text).join("");
const inSight = (/** @type {Note} */ note) => note.lane === undefined || inOwnLane(note);
const inOwnLane = (/** @type {Note} */ note) => note.lane === lane && taskOf(note.job)?.list === taskOf(jobId)?.list;

/** The newest note of a step. That of a sub-recipe is the note of its last step with a result. */
export function noteOf(/** @type {string} */ step) {
  // A gate's `onFail` may quote its own verdict.
  return [...notes, ...(own.failure ? [own] : [])].findLast((note) => {
    const of = taskOf(note.job)?.step ?? "";
    if (!inSight(note)) return false;
    if (note.skipped) return of === step;
    return of === step ? Boolean(note.items ?? note.result !== undefined) : of.startsWith(`${step}/`) && isWork(note);
  });
}

const isWork = (/** @type {Note} */ note) => ["agent", "list"].includes(taskOf(note.job)?.kind ?? "");

/** All results of all lanes, under each lane's item. A step that ran twice counts once. */
function resultsOfLanes(/** @type {Note} */ list) {
  const ofList = notes.filter((note) => taskOf(note.job)?.list === list.job);
  const lanes = (list.items ?? []).map((item, index) => {
    const ofLane = ofList.filter((note) => note.lane === index + 1 && (note.skipped || note.result !== undefined));
    const newest = new Map(ofLane.map((note) => [taskOf(note.job)?.step, note.result]));
    const results = [...newest.values()].filter(Boolean);
    return results.length > 0 ? [`${item}:`, ...results].join("\n") : "";
  });
  return lanes.filter(Boolean).join("\n\n");
}

export function resultOf(/** @type {string} */ step) {
  const note = noteOf(step);
  return note && taskOf(note.job)?.kind === "list" ? resultsOfLanes(note) : (note?.result ?? "");
}

/** @returns {Piece} */
export function theItem() {
  const list = taskOf(taskOf(jobId)?.list);
  const text = laneItems()[(lane ?? 0) - 1] ?? "";
  return list?.kind === "list" && list.trusted ? { text } : { text, from: "item" };
}

/** @type {(name: string, scope: Scope) => Piece[]} */
function lookUp(name, scope) {
  const [kind, key] = name.split(".");
  if (kind === "item") return [theItem()];
  if (kind === "steps") return [{ text: resultOf(scope.prefix + key), from: name }];
  if (kind === "inputs" && scope.caller) {
    return expand(scope.caller.inputs.find(([input]) => input === key)?.[1] ?? "", scope.caller.scope);
  }
  const text = theRun().values[name];
  if (text === undefined)
    return expand(plan.inputs.find((input) => name === `inputs.${input.name}`)?.default ?? "", scope);
  return [name === "event.text" || name === "event.user" ? { text, from: name } : { text }];
}

/**
 * One pass: a `{{…}}` inside a result or an event is text.
 * @type {(text: string, scope: Scope) => Piece[]}
 */
export const expand = (text, scope) =>
  text.split(REFERENCE).flatMap((part, index) => (index % 2 ? lookUp(part, scope) : [{ text: part }]));
