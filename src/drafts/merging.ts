// Revisions that join two people's edits: from a form, or on top of a newer version.

import { checkContext } from "../catalog/check-context.ts";
import { forkPoint } from "../catalog/publish.ts";
import { checkRecipe } from "../recipe/checks/index.ts";
import { applyEdits } from "../recipe/edits.ts";
import { same } from "../recipe/json.ts";
import { mergeRecipes } from "../recipe/merge.ts";
import type { Recipe } from "../recipe/schema.ts";
import { findRecipe, findVersion } from "../store/recipes.ts";
import type { Draft, Request, Revision } from "../store/records.ts";
import { findRevision } from "../store/threads.ts";
import { checkAndAdd, editorsWithAsker, givenIds, type Notes, remainingWarnings } from "./add-revision.ts";
import type { TurnAnswer } from "./turn-state.ts";
import { blocked, failed, type TurnState } from "./turn-state.ts";

/** What the model said of `head` that is still sure to hold of a recipe that it has not seen. */
function stillTrue(head: Revision, recipe: Recipe): Pick<Notes, "reasoning" | "assumptions" | "questions"> {
  const behaviour = ({ name, title, description, triggers, ...rest }: Recipe) => rest;
  if (same(behaviour(head.recipe), behaviour(recipe))) {
    const labels = ({ name, title, description, triggers }: Recipe) => [name, title, description, ...triggers];
    const replaced = labels(head.recipe).filter((label) => !labels(recipe).includes(label));
    return { ...head, assumptions: head.assumptions.filter((note) => !replaced.some((label) => note.includes(label))) };
  }
  // The drafter leaves an input with no default for each fact that it has to ask for.
  const isUnanswered = recipe.inputs?.some((input) => input.default === undefined);
  return { reasoning: "", assumptions: [], questions: isUnanswered ? head.questions : [] };
}

/** Follows `head` with a recipe that no model wrote. */
async function follow(state: TurnState, head: Revision, recipe: Recipe, more: Partial<Notes>): Promise<TurnAnswer> {
  const { reasoning, assumptions, questions } = stillTrue(head, recipe);
  const said = { reasoning, assumptions, questions, change: undefined };
  const { outcome, changes } = await checkAndAdd(state, recipe, {
    ...head,
    ...said,
    parent: head.number,
    ...more,
    ...remainingWarnings(state, recipe, more.clash),
  });
  const dropped = [...head.assumptions, ...head.questions].filter(
    (note) => ![...assumptions, ...questions].includes(note),
  );
  return { outcome: outcome.kind === "revised" && dropped.length > 0 ? { ...outcome, dropped } : outcome, changes };
}

/** Both sides' edits, with ours where they clash, and then also the recipe that theirs would give. */
function merge(base: Recipe, ours: Recipe, theirs: Recipe, side: string): [Recipe, Draft["clash"]] {
  const [merged, otherwise] = [mergeRecipes(base, ours, theirs), mergeRecipes(base, theirs, ours)];
  return [merged, same(merged, otherwise) ? undefined : { side, recipe: otherwise }];
}

/** The edits are to `revision`. Turns that were ahead in the queue may have made later ones. */
export async function applyHandEdits(
  state: TurnState,
  { edits, revision }: Extract<Request, { kind: "edit" }>,
): Promise<TurnAnswer> {
  const { tx, thread, head } = state;
  if (!head) return blocked({ why: "no-draft" });
  const seen = (await findRevision(tx, thread.id, revision ?? 0)) ?? head;
  const edited = applyEdits(seen.recipe, edits);
  const ours = edited.ok && checkRecipe(edited.value, checkContext(state)).recipe;
  if (!ours) return failed("EDIT_FAILED", "These edits do not fit the draft. Open the form again.");
  return mergeIntoHead(state, head, seen.recipe, ours, edits);
}

/** Follows `head` with what the asker made of `seen`. `typed` is what they gave for that. */
export function mergeIntoHead(state: TurnState, head: Revision, seen: Recipe, ours: Recipe, typed?: unknown) {
  const [recipe, clash] = merge(seen, ours, head.recipe, `revision ${head.number}`);
  return follow(state, head, recipe, { clash, givenIds: givenIds(state, typed), editors: editorsWithAsker(state) });
}

/** Lays this thread's edits over the version that someone else saved meanwhile. */
export async function redo(state: TurnState): Promise<TurnAnswer> {
  const { tx, thread, head } = state;
  const name = head?.recipe.name ?? "";
  const fork = head && (await forkPoint(tx, name, thread.id, head.base));
  const base = fork ? await findVersion(tx, name, fork) : undefined;
  const theirs = await findRecipe(tx, name);
  if (!head || !base || !theirs) return blocked({ why: "nothing-newer" });
  const [recipe, clash] = merge(base.recipe, head.recipe, theirs.recipe, `version ${theirs.version}`);
  return follow(state, head, recipe, {
    clash,
    base: { name, version: theirs.version },
    givenIds: givenIds(state, theirs.recipe),
    change: `This thread's edits, on top of version ${theirs.version}.`,
  });
}

export async function takeTheirs(state: TurnState, number: number): Promise<TurnAnswer> {
  const { head } = state;
  return head?.number === number && head.clash
    ? follow(state, head, head.clash.recipe, {})
    : blocked({ why: "moved-on", revision: number });
}
