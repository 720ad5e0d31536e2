import { type DraftResult, type DraftRun, MAX_DESCRIPTION } from "../drafter/contract.ts";
import type { Recipe } from "../recipe/schema.ts";
import { allSteps } from "../recipe/steps.ts";
import type { Outcome, Revision, Turn } from "../store/records.ts";
import type { Db } from "../store/tables.ts";
import { insertRevision } from "../store/threads.ts";
import { turnsBefore } from "../store/turns.ts";
import { draft } from "./draft.ts";
import { addRevision, givenIds } from "./revise.ts";
import type { Bench, Workshop } from "./workshop.ts";

const EARLIER_TURNS = 4;

/** Until there is a draft, a reply such as "make it weekly, then" means nothing without what came before it. */
export async function withEarlierRequests(db: Db, turn: Turn, text: string): Promise<string> {
  const earlier = (await turnsBefore(db, turn, EARLIER_TURNS)).flatMap(({ request, outcome }) =>
    request.kind === "ask" && outcome?.kind !== "chatter" && request.text !== text ? [request.text] : [],
  );
  const lines = [...new Set(earlier)].map((asked) => `Asked earlier, with no draft made: ${asked}`);
  const whole = [...lines, `Asking now: ${text}`].join("\n\n");
  return lines.length > 0 && whole.length <= MAX_DESCRIPTION ? whole : text;
}

export function askModel(
  workshop: Workshop,
  { description, turn, head }: { description: string; turn: Turn; head?: Revision },
  run: Pick<DraftRun, "budget" | "signal" | "onProgress">,
): Promise<DraftResult> {
  return draft(workshop, { description, existingDraft: head?.recipe, requester: turn.by }, { ...run, open: head });
}

const stepIds = (recipe: Recipe): string =>
  allSteps(recipe)
    .map(({ step }) => step.id)
    .join();

export async function recordAnswer(bench: Bench, description: string, result: DraftResult): Promise<Outcome> {
  const { tx, thread, head } = bench;
  thread.costUsd += result.drafterCostUsd;
  if (!result.ok) return { kind: "failed", code: result.error.code, text: result.error.message };

  const { recipe, patternId, reasoning, assumptions, questions, warnings, validationErrors } = result;
  if (!recipe) return { kind: result.chatter ? "chatter" : "refused", text: reasoning };

  const open = { assumptions, questions, warnings, validationErrors, givenIds: givenIds(bench, description) };
  const sameSteps = head?.reasoning && stepIds(head.recipe) === stepIds(recipe);
  const said = sameSteps ? { reasoning: head.reasoning, change: reasoning } : { reasoning };
  const outcome = await addRevision(bench, { recipe, patternId, ...said, ...open, base: head?.base });
  if (outcome.kind !== "unchanged" || !head) return outcome;

  // "Yes" can settle an assumption without changing the recipe.
  await insertRevision(tx, thread.id, { ...head, ...open });
  return { kind: "unchanged", text: reasoning };
}
