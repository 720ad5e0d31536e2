import type { DraftContext, DraftResult } from "../drafter/contract.ts";
import type { Recipe } from "../recipe/schema.ts";
import { allSteps } from "../recipe/steps.ts";
import { askerOf, type Outcome, type Person, type Turn } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import type { Db } from "../store/tables.ts";
import { findRevision, insertRevision } from "../store/threads.ts";
import { turnsBefore } from "../store/turns.ts";
import { addRevision, editorsWithAsker, givenIds, stillAtStake } from "./add-revision.ts";
import { draft } from "./draft.ts";
import type { Job } from "./job.ts";
import { ledgerBudget } from "./spending.ts";
import type { Bench, Workshop } from "./workshop.ts";

const EARLIER_TURNS = 4;

interface Words {
  by: Person;
  text: string;
}

/** Until there is a draft, a reply such as "make it weekly, then" means nothing without what came before it. */
async function earlierRequests(db: Db, turn: Turn, text: string): Promise<Words[]> {
  const turns = [...(await turnsBefore(db, turn, EARLIER_TURNS)), turn];
  const asked = turns.flatMap((one) =>
    one.request.kind === "ask" && one.outcome?.kind !== "chatter"
      ? { ...one.request, by: askerOf(one), number: one.number }
      : [],
  );
  const replaced = asked.filter(({ number }) => asked.some(({ replaces }) => replaces === number));
  const passedOver = [text, ...replaced.map((old) => old.text)];
  return [...new Map(asked.filter((one) => !passedOver.includes(one.text)).map((one) => [one.text, one])).values()];
}

function forModel({ by: { id, timezone = "unknown" }, text }: Words, asker: Person): string {
  const who = id === asker.id ? "" : ` by <@${id}> (“me” in it, time zone ${timezone})`;
  return `Asked earlier${who}, with no draft made: ${text}`;
}

export type Listening = Pick<DraftContext, "signal" | "onProgress">;

/** Buys the model's answer, and resolves to the work of storing it. */
export async function askModel(workshop: Workshop, store: Store, job: Job, text: string, listening: Listening) {
  const { thread, turn, persist } = job;
  const head = await persist(() => findRevision(store.db, thread.id, thread.head));
  const earlier = head || turn.number === 1 ? [] : await persist(() => earlierRequests(store.db, turn, text));
  const requester = askerOf(turn);
  // Not the job's own `write`: money is settled even by a worker that has lost its thread.
  const write: Store["write"] = (work) => persist(() => store.write(work));
  const budget = ledgerBudget(write, workshop.caps, turn.by.id, `${thread.id}:${turn.number}`);
  const input = { description: text, existingDraft: head?.recipe, requester };
  const run = { ...listening, budget, open: head, earlier: earlier.map((words) => forModel(words, requester)) };
  const result = await draft(workshop, input, run);
  return (bench: Bench) => recordAnswer(bench, text, earlier, result);
}

const stepIds = (recipe: Recipe): string =>
  allSteps(recipe)
    .map(({ step }) => step.id)
    .join();

async function recordAnswer(bench: Bench, text: string, earlier: Words[], result: DraftResult): Promise<Outcome> {
  const { tx, thread, head } = bench;
  thread.costUsd += result.drafterCostUsd;
  if (!result.ok) return { kind: "failed", code: result.error.code, text: result.error.message };

  const { recipe, patternId, reasoning, assumptions, questions, warnings, validationErrors } = result;
  if (!recipe) return { kind: result.chatter ? "chatter" : "refused", text: reasoning };

  const open = { assumptions, questions, warnings, validationErrors, givenIds: givenIds(bench, [text, earlier]) };
  const sameSteps = head?.reasoning && stepIds(head.recipe) === stepIds(recipe);
  const said = sameSteps ? { reasoning: head.reasoning, change: reasoning } : { reasoning };
  const editors = [...new Set([...earlier.map(({ by }) => by.id), ...editorsWithAsker(bench)])];
  const origin = { patternId, base: head?.base, editors, ...stillAtStake(bench, recipe) };
  const cause = [text, ...earlier.map((words) => `Earlier, <@${words.by.id}> asked: ${words.text}`)].join("\n");
  const outcome = await addRevision(bench, { recipe, ...origin, ...said, ...open }, cause);
  if (outcome.kind !== "unchanged" || !head) return outcome;

  // "Yes" can settle an assumption without changing the recipe.
  await insertRevision(tx, thread.id, { ...head, ...open });
  return { kind: "unchanged", text: reasoning };
}
