import { posix } from "node:path";
import { applyEdits, git } from "./edits.mjs";
import { expand, noteOf, plain } from "./references.mjs";
import { notes, output, own } from "./state.mjs";

/** @import { ListTask } from "../src/export/actions/plan.ts" */

/** @param {ListTask} task */
function itemsOf({ over, scope }) {
  const text = (/** @type {string} */ template) => plain(expand(template, scope));
  if ("items" in over) return over.items.map(text);
  if ("step" in over) return noteOf(scope.prefix + over.step)?.items ?? [];
  if ("input" in over) {
    const value = text(`{{inputs.${over.input}}}`).trim();
    return value.split(value.includes("\n") ? "\n" : ",").flatMap((item) => item.trim() || []);
  }
  applyEdits();
  const pattern = posix.normalize(text(over.glob));
  const files = git(["ls-files", "-z"]).toString().split("\0");
  return files.filter((file) => file && posix.matchesGlob(file, pattern));
}

/** @param {ListTask} task */
export function list(task) {
  const items = itemsOf(task);
  if (items.length > task.maxLanes) {
    throw new Error(
      `It has ${items.length} items, and this run has room for ${task.maxLanes}. Narrow the list, or raise the budget and export again.`,
    );
  }
  own.items = items;
  own.earlier = notes.map((note) => ({ ...note, earlier: undefined }));
  if (items.length === 0)
    own.empty = "glob" in task.over ? `No file matches ${task.over.glob}.` : "Its list was empty.";
  output("lanes", JSON.stringify(items.map((_, index) => index + 1)));
}
