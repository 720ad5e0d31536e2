// Revisions of a playbook that a person wrote. No model is asked.

import { LineFault } from "../catalog/lines.ts";
import { readWritten } from "../catalog/read-written.ts";
import { isWritten, toWritten, type Written } from "../recipe/written.ts";
import { findRecipe } from "../store/recipes.ts";
import type { Writing } from "../store/records.ts";
import { findRevision } from "../store/threads.ts";
import { checkAndAdd, editorsWithAsker, remainingWarnings } from "./add-revision.ts";
import { mergeIntoHead } from "./merging.ts";
import { NO_NOTES, openSaved } from "./revise.ts";
import { failed, type TurnAnswer, type TurnState } from "./turn-state.ts";

const NOT_A_PLAYBOOK = failed("NOT_A_PLAYBOOK", "This draft is a recipe. Send a playbook to Recipebot's DM.");

function add(state: TurnState, playbook: Written, cause: string): Promise<TurnAnswer> {
  const notes = { ...NO_NOTES, base: state.head?.base, editors: editorsWithAsker(state) };
  return checkAndAdd(state, playbook, { ...notes, ...remainingWarnings(state, playbook) }, cause);
}

/** A text whose frontmatter names a saved playbook follows that one's newest version, so the thread shows what differs. */
async function addFirst(state: TurnState, playbook: Written, cause: string): Promise<TurnAnswer> {
  const { tx, thread } = state;
  const saved = playbook.frontmatter ? await findRecipe(tx, playbook.name) : undefined;
  if (!isWritten(saved?.recipe) || saved.archived) return add(state, playbook, cause);
  const opened = await openSaved(state, playbook.name);
  const head = await findRevision(tx, thread.id, 1);
  const replaced = await add({ ...state, thread: { ...thread, ...opened.changes }, head }, playbook, cause);
  return replaced.outcome.kind === "revised" ? replaced : opened;
}

/** `text` is the request's own, or that of its file. It takes the place of all that the draft had. */
export async function write(state: TurnState, request: Writing, text: string): Promise<TurnAnswer> {
  const { head } = state;
  if (head && !isWritten(head.recipe)) return NOT_A_PLAYBOOK;
  const file = request.file?.name;
  let playbook: Written;
  try {
    playbook = toWritten({ ...readWritten(text, head?.recipe, file), ...request.details });
  } catch (error) {
    if (!(error instanceof LineFault)) throw error;
    return failed(error.code, `${file ?? "The text"}, line ${error.line}: ${error.message} Then send it again.`);
  }
  if (!playbook.body.trim())
    return failed("PLAYBOOK_INVALID", `${file ?? "That"} has no text to follow. Add some, and send it again.`);
  return (head ? add : addFirst)(state, playbook, file ? `Uploaded ${file}` : "Wrote the text");
}

/** What was changed in a form that showed `revision`, on top of whatever has happened since. */
export async function rewrite(state: TurnState, { details, text }: Writing, revision: number): Promise<TurnAnswer> {
  const { tx, thread, head } = state;
  const seen = (await findRevision(tx, thread.id, revision))?.recipe;
  if (!head || !isWritten(head.recipe) || !isWritten(seen)) return NOT_A_PLAYBOOK;
  return mergeIntoHead(state, head, seen, toWritten({ ...seen, ...details, body: text ?? seen.body }));
}
