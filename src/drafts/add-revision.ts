import { checkContext } from "../catalog/check-context.ts";
import { checkEntry } from "../recipe/checks/written.ts";
import { diffRecipes } from "../recipe/diff.ts";
import { same } from "../recipe/json.ts";
import { mergeRecipes } from "../recipe/merge.ts";
import { textsIn } from "../recipe/paths.ts";
import { slackIdsIn } from "../recipe/references.ts";
import type { Recipe } from "../recipe/schema.ts";
import { listed } from "../recipe/words.ts";
import { endApprovals } from "../store/approvals.ts";
import { askerOf, type Draft, type Request, type Revision, type Thread } from "../store/records.ts";
import { timestamp } from "../store/tables.ts";
import { addMember, insertRevision } from "../store/threads.ts";
import type { TurnAnswer } from "./turn-state.ts";
import { failed, type TurnState } from "./turn-state.ts";

export type Notes = Omit<Draft, "recipe" | "warnings" | "validationErrors">;

/** The ids known so far, the asker's own, and those in what they just gave. */
export const givenIds = ({ head, turn }: TurnState, given: unknown): string[] => [
  ...new Set([...(head?.givenIds ?? []), askerOf(turn).id, ...textsIn(given).flatMap(({ text }) => slackIdsIn(text))]),
];

export const isUnsaved = ({ saved }: Thread, { number }: Revision): boolean => number > (saved?.revision ?? 0);

/** Those whose unsaved edits are in the newest revision, and the asker. */
export function editorsWithAsker({ thread, head, turn }: TurnState): string[] {
  const earlier = head && isUnsaved(thread, head) ? (head.editors ?? [head.by]) : [];
  return [...new Set([...earlier, askerOf(turn).id])];
}

/** The warnings about a colleague's work that still hold once `head` has become `recipe`, with any new clash. */
export function remainingWarnings(
  { thread, head }: TurnState,
  recipe: Recipe,
  fresh?: Draft["clash"],
): Pick<Draft, "clash" | "takesBack"> {
  const { clash, takesBack } = head && isUnsaved(thread, head) ? head : { clash: undefined, takesBack: undefined };
  // An edit of the very thing that clashed wins this merge too, and so settles it.
  const theirs = head && clash && mergeRecipes(head.recipe, recipe, clash.recipe);
  if (!theirs || same(theirs, recipe)) return { clash: fresh, takesBack };
  const side = listed([clash.side, ...(fresh ? [fresh.side] : [])]);
  return { clash: { side, recipe: mergeRecipes(recipe, fresh?.recipe ?? recipe, theirs) }, takesBack };
}

function causeOf(request: Request): string {
  switch (request.kind) {
    case "open":
      return `Opened ${request.name} from the catalog`;
    case "undo":
      return `Undid revision ${request.revision}`;
    case "restore":
      return `Went back to revision ${request.revision}`;
    case "redo":
      return "Redid the edits on the newest saved version";
    case "take-theirs":
      return "Took the other side where both had changed the same thing";
    default:
      return "Edited by hand";
  }
}

/** Makes `draft` the newest revision, unless nothing would change. */
export async function addRevision(
  { tx, thread, turn, head, catalog }: TurnState,
  draft: Draft,
  cause = causeOf(turn.request),
): Promise<TurnAnswer> {
  const isSame = head && same(head.recipe, draft.recipe) && head.base?.version === draft.base?.version;
  if (isSame) return { outcome: { kind: "unchanged", text: "" } };

  const number = thread.head + 1;
  const by = askerOf(turn).id;
  const stamp = { number, by, cause, at: timestamp() };
  const sameJob = head?.recipe.name === draft.recipe.name && head.recipe.description === draft.recipe.description;
  const similar = sameJob || draft.base ? head?.similar : catalog.similar(draft.recipe)?.name;
  await insertRevision(tx, thread.id, { parent: head?.number, ...draft, ...stamp, similar });
  await addMember(tx, thread.id, by);
  await endApprovals(tx, { threadId: thread.id }, { reason: "edited", by });
  const diff = head && diffRecipes(head.recipe, draft.recipe);
  return { outcome: { kind: "revised", revision: number, diff }, changes: { head: number, status: "open" } };
}

export async function checkAndAdd(state: TurnState, value: unknown, notes: Notes, cause?: string): Promise<TurnAnswer> {
  const { recipe, ...findings } = await checkEntry(value, { ...checkContext(state), givenIds: notes.givenIds });
  if (recipe) return addRevision(state, { ...notes, ...findings, recipe }, cause);
  const faults = findings.validationErrors.map((finding) => `${finding.path}: ${finding.message}`);
  return failed("SCHEMA_INVALID", `That would not be a recipe. ${faults.join(" ")}`);
}
