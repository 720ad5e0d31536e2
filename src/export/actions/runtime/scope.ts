import { expand, type Scope, textOf, withInputs } from "../../../recipe/expand.ts";
import { lanesResult } from "../../../recipe/results.ts";
import { type Nesting, USER_INPUT } from "../plan.ts";
import { jobId, lane, lanesOf, type Note, notes, own, plan, taskOf, theRun } from "./job.ts";

export const inSight = (note: Note) =>
  !note.lane || (note.lane === lane && taskOf(note.job)?.list === taskOf(jobId)?.list);

/** The newest note of a step. That of a sub-recipe is the note of its last agent or `each`. */
export function noteOf(step: string) {
  // A gate's `onFail` may quote its own verdict.
  return [...notes, ...(own.failure ? [own] : [])].filter(inSight).findLast((note) => {
    const task = taskOf(note.job);
    if (task?.step === step) return note.skipped || note.lanes || note.result !== undefined;
    return task?.step.startsWith(`${step}/`) && (task.kind === "agent" || task.kind === "list");
  });
}

export function resultOf(step: string): string {
  const found = noteOf(step);
  if (!found?.lanes) return found?.result ?? "";
  const inside = notes.filter((note) => taskOf(note.job)?.list === found.job && (note.skipped || "result" in note));
  return lanesResult(
    found.lanes.map((item, index) => {
      const ofLane = inside.filter((note) => note.lane === index + 1);
      // A step that ran twice counts once.
      const newest = new Map(ofLane.map((note) => [taskOf(note.job)?.step, note.result ?? ""]));
      return { item: textOf(item), results: [...newest.values()] };
    }),
  );
}

export function scopeOf({ prefix, caller }: Nesting): Scope {
  const { facts, typed } = theRun();
  const base = { facts, result: (id: string) => resultOf(prefix + id), item: lanesOf(jobId)[(lane ?? 0) - 1] };
  const declared = plan.inputs.filter(({ name }) => name !== USER_INPUT);
  if (!caller) return withInputs(base, declared, typed);
  const outer = scopeOf(caller.nesting);
  return { ...base, inputs: new Map(caller.inputs.map(([name, text]) => [name, expand(text, outer)])) };
}
