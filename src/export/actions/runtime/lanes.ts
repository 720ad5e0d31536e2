import { posix } from "node:path";
import { expand, laneItems, textOf } from "../../../recipe/expand.ts";
import type { ListTask } from "../plan.ts";
import { applyEdits, git } from "./edits.ts";
import { notes, output, own } from "./job.ts";
import { noteOf, scopeOf } from "./scope.ts";

function found({ over, nesting }: ListTask): string[] | undefined {
  if ("step" in over) {
    const note = noteOf(nesting.prefix + over.step);
    return note?.items ?? note?.lanes?.map(textOf);
  }
  if (!("glob" in over)) return undefined;
  applyEdits();
  const pattern = posix.normalize(textOf(expand(over.glob, scopeOf(nesting))));
  const files = git(["ls-files", "-z"]).toString().split("\0");
  return files.filter((file) => file && posix.matchesGlob(file, pattern));
}

export function list(task: ListTask) {
  const items = laneItems(task.over, scopeOf(task.nesting), found(task));
  if (items.length > task.maxLanes) {
    throw new Error(
      `It has ${items.length} items, and this run has room for ${task.maxLanes}. Narrow the list, or raise the budget and export again.`,
    );
  }
  own.lanes = items;
  own.earlier = notes.map((note) => ({ ...note, earlier: undefined }));
  if (items.length === 0)
    own.empty = "glob" in task.over ? `No file matches ${task.over.glob}.` : "Its list was empty.";
  output("lanes", JSON.stringify(items.map((_, index) => index + 1)));
}
