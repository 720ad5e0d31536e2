import { checkRecipe } from "../recipe/checks/index.ts";
import { diffRecipes } from "../recipe/diff.ts";
import { applyEdits, type Edit } from "../recipe/edits.ts";
import { mergeRecipes } from "../recipe/merge.ts";
import { instantiatePattern } from "../recipe/patterns.ts";
import { slackIdsIn } from "../recipe/references.ts";
import { findRecipe, findVersion } from "../store/recipes.ts";
import type { Draft, Outcome, Request } from "../store/records.ts";
import { timestamp } from "../store/tables.ts";
import { addMember, findRevision, insertRevision } from "../store/threads.ts";
import { forkPoint } from "./publish.ts";
import { type Bench, blocked, checkContext } from "./workshop.ts";

type Notes = Omit<Draft, "recipe" | "warnings" | "validationErrors">;

const NO_NOTES: Notes = { reasoning: "", assumptions: [], questions: [], givenIds: [] };

/** The ids known so far, the asker's own, and those in what they just gave. */
export const givenIds = ({ head, turn }: Bench, given: unknown): string[] => [
  ...new Set([
    ...(head?.givenIds ?? []),
    turn.by.id,
    ...slackIdsIn(typeof given === "string" ? given : JSON.stringify(given)),
  ]),
];

function causeOf(request: Request): string {
  switch (request.kind) {
    case "ask":
      return request.text;
    case "pattern":
      return `Started from the ${request.patternId} pattern`;
    case "open":
      return `Opened ${request.name} from the catalog`;
    case "undo":
      return `Undid revision ${request.revision}`;
    case "restore":
      return `Went back to revision ${request.revision}`;
    case "redo":
      return "Redid the edits on the newest saved version";
    default:
      return "Edited by hand";
  }
}

/** Makes `draft` the newest revision, unless nothing would change. */
export async function addRevision({ tx, thread, turn, head, catalog }: Bench, draft: Draft): Promise<Outcome> {
  const diff = head && diffRecipes(head.recipe, draft.recipe);
  const same = diff?.changes.length === 0 && diff.removals.length === 0;
  if (same && head?.base?.version === draft.base?.version) return { kind: "unchanged", text: "" };

  thread.head += 1;
  thread.status = "open";
  thread.awaiting = undefined;
  const stamp = { number: thread.head, by: turn.by.id, cause: causeOf(turn.request), at: timestamp() };
  const sameJob = head?.recipe.name === draft.recipe.name && head.recipe.description === draft.recipe.description;
  const similar = sameJob || draft.base ? head?.similar : catalog.similar(draft.recipe)?.name;
  await insertRevision(tx, thread.id, { parent: head?.number, ...draft, ...stamp, similar });
  await addMember(tx, thread.id, turn.by.id);
  return { kind: "revised", revision: thread.head, diff };
}

async function checkAndAdd(bench: Bench, value: unknown, notes: Notes): Promise<Outcome> {
  const { recipe, ...findings } = checkRecipe(value, { ...checkContext(bench), givenIds: notes.givenIds });
  if (recipe) return addRevision(bench, { ...notes, ...findings, recipe });
  const faults = findings.validationErrors.map((finding) => `${finding.path}: ${finding.message}`);
  return { kind: "failed", code: "SCHEMA_INVALID", text: `That would not be a recipe. ${faults.join(" ")}` };
}

export async function applyPattern(bench: Bench, patternId: string, parameters: unknown): Promise<Outcome> {
  const pattern = bench.patterns.find(({ id }) => id === patternId);
  if (!pattern) {
    return { kind: "failed", code: "PATTERN_NOT_FOUND", text: `The pattern ${patternId} is gone. Choose another.` };
  }
  const made = instantiatePattern(pattern, parameters);
  if (!made.ok) {
    const text = made.findings.map((finding) => `${finding.message} ${finding.fix}`).join(" ");
    return { kind: "failed", code: "PATTERN_INSTANTIATION_FAILED", text };
  }
  const notes = { ...NO_NOTES, patternId, givenIds: givenIds(bench, made.value), base: bench.head?.base };
  return checkAndAdd(bench, made.value, notes);
}

export async function applyHandEdits(bench: Bench, edits: Edit[]): Promise<Outcome> {
  const { head } = bench;
  if (!head) return blocked("There is no draft to edit yet. Describe one, or start from a pattern.");
  const edited = applyEdits(head.recipe, edits);
  if (!edited.ok) {
    const text = `The draft changed while the form was open, and these edits no longer fit it. ${edited.finding.message} Open the form again.`;
    return { kind: "failed", code: edited.finding.code, text };
  }
  return checkAndAdd(bench, edited.value, {
    ...head,
    change: undefined,
    parent: head.number,
    givenIds: givenIds(bench, edits),
  });
}

export async function openSaved(bench: Bench, name: string): Promise<Outcome> {
  const saved = await findRecipe(bench.tx, name);
  if (!saved || saved.archived) {
    return { kind: "failed", code: "RECIPE_NOT_FOUND", text: `${name} has been archived. Unarchive it to edit it.` };
  }
  const base = { name, version: saved.version };
  return checkAndAdd(bench, saved.recipe, { ...NO_NOTES, base, givenIds: givenIds(bench, saved.recipe) });
}

/** Going back makes a new revision, so that nothing is ever lost. */
export async function goBack(bench: Bench, number: number): Promise<Outcome> {
  const { tx, thread } = bench;
  if (thread.status === "discarded" && number === thread.head) {
    thread.status = thread.saved?.revision === number ? "saved" : "open";
    return { kind: "reopened" };
  }
  const target = await findRevision(tx, thread.id, number);
  if (!target) return blocked(`There is no revision ${number}. Pick one from Revisions in the card's menu.`);
  // Undo keeps walking backwards; after a jump it returns to where the jump began.
  const parent = bench.turn.request.kind === "undo" ? target.parent : thread.head;
  return checkAndAdd(bench, target.recipe, { ...target, parent });
}

export async function undo(bench: Bench, number: number): Promise<Outcome> {
  const { head } = bench;
  if (head?.number !== number) {
    return blocked(`The draft has moved on since revision ${number}. To go back, use Revisions in the card's menu.`);
  }
  return head.parent ? goBack(bench, head.parent) : blocked("There is nothing earlier to go back to.");
}

/** Lays this thread's edits over the version that someone else saved meanwhile. */
export async function redo(bench: Bench): Promise<Outcome> {
  const { tx, thread, head } = bench;
  const name = head?.recipe.name ?? "";
  const fork = head && (await forkPoint(tx, thread.id, head));
  const base = fork ? await findVersion(tx, name, fork) : undefined;
  const theirs = await findRecipe(tx, name);
  if (!head || !base || !theirs)
    return blocked("This draft already builds on the newest version. Save it from the card.");
  return checkAndAdd(bench, mergeRecipes(base.recipe, head.recipe, theirs.recipe), {
    ...head,
    parent: head.number,
    base: { name, version: theirs.version },
    givenIds: givenIds(bench, theirs.recipe),
    change: `This thread's edits, on top of version ${theirs.version}. Where both changed the same thing, this thread's edit stands.`,
  });
}
