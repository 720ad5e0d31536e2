import { findingText } from "../recipe/checks/findings.ts";
import { same } from "../recipe/json.ts";
import type { Pattern } from "../recipe/patterns.ts";
import { instantiatePattern } from "../recipe/patterns.ts";
import { endApprovals } from "../store/approvals.ts";
import { findRecipe } from "../store/recipes.ts";
import type { Request } from "../store/records.ts";
import { findRevision, isMember } from "../store/threads.ts";
import { checkAndAdd, givenIds, isUnsaved, type Notes } from "./add-revision.ts";
import type { TurnAnswer } from "./turn-state.ts";
import { blocked, failed, type TurnState } from "./turn-state.ts";

export const NO_NOTES: Notes = { reasoning: "", assumptions: [], questions: [], givenIds: [], editors: [] };

export async function applyPattern(
  state: TurnState,
  patterns: Pattern[],
  request: Extract<Request, { kind: "pattern" }>,
): Promise<TurnAnswer> {
  const { patternId, parameters } = request;
  const pattern = patterns.find(({ id }) => id === patternId);
  if (!pattern) return failed("PATTERN_NOT_FOUND", `The pattern ${patternId} is gone. Choose another.`);
  const made = instantiatePattern(pattern, parameters);
  if (!made.ok) return failed("PATTERN_INSTANTIATION_FAILED", made.findings.map(findingText).join(" "));
  const notes = { ...NO_NOTES, patternId, givenIds: givenIds(state, made.value), base: state.head?.base };
  return checkAndAdd(
    state,
    made.value,
    { ...notes, editors: [state.turn.by.id] },
    `Started from the pattern “${pattern.title}”`,
  );
}

export async function openSaved(state: TurnState, name: string): Promise<TurnAnswer> {
  const saved = await findRecipe(state.tx, name);
  if (!saved || saved.archived)
    return failed("RECIPE_NOT_FOUND", `${name} has been archived. Unarchive it to edit it.`);
  const base = { name, version: saved.version };
  return checkAndAdd(state, saved.recipe, { ...NO_NOTES, base, givenIds: givenIds(state, saved.recipe) });
}

/** Going back makes a new revision, so that nothing is ever lost. */
export async function goBack(state: TurnState, number: number): Promise<TurnAnswer> {
  const { tx, thread, turn, head } = state;
  if (thread.status === "discarded" && number === thread.head) {
    return { outcome: { kind: "reopened" }, changes: { status: thread.saved?.revision === number ? "saved" : "open" } };
  }
  const target = await findRevision(tx, thread.id, number);
  if (!target) return blocked({ why: "no-revision", revision: number });
  const isUndo = turn.request.kind === "undo";
  // Undoing a Redo that was never saved only takes the merge back. Any other way back is chosen over the version that
  // the thread has merged, and so may be saved over it.
  const undoesMerge = isUndo && number >= (thread.saved?.revision ?? 0);
  const base = undoesMerge || head?.base?.name !== target.recipe.name ? target.base : head.base;
  return checkAndAdd(state, target.recipe, {
    ...target,
    base,
    // Undo keeps walking backwards; after a jump it returns to where the jump began.
    parent: isUndo ? target.parent : thread.head,
    takesBack: same(base, target.base) ? target.takesBack : base?.version,
    editors: isUnsaved(thread, target) && target.editors?.length ? target.editors : [turn.by.id],
  });
}

export async function undo(state: TurnState, number: number): Promise<TurnAnswer> {
  const { head } = state;
  if (head?.number !== number) return blocked({ why: "moved-on", revision: number });
  return head.parent ? goBack(state, head.parent) : blocked({ why: "nothing-earlier" });
}

export async function discard({ tx, thread, turn }: TurnState): Promise<TurnAnswer> {
  if (thread.status !== "open") return blocked({ why: "closed", status: thread.status });
  if (!(await isMember(tx, thread.id, turn.by.id))) return blocked({ why: "not-an-editor" });
  await endApprovals(tx, { threadId: thread.id }, { reason: "discarded", by: turn.by.id });
  return { outcome: { kind: "discarded" }, changes: { status: "discarded" } };
}
