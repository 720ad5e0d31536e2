import type { TeamCatalog } from "../catalog/check-context.ts";
import type { DraftContext, DraftResult } from "../drafter/contract.ts";
import type { PlaybookRefiner } from "../drafter/playbook-refiner.ts";
import { isDmChannel } from "../recipe/recipients.ts";
import type { Recipe } from "../recipe/schema.ts";
import { allSteps } from "../recipe/steps.ts";
import { isWritten } from "../recipe/written.ts";
import { askerOf, type Person, type Thread, type Turn } from "../store/records.ts";
import type { Db } from "../store/tables.ts";
import { findRevision, insertRevision } from "../store/threads.ts";
import { turnsBefore } from "../store/turns.ts";
import { addRevision, editorsWithAsker, givenIds, remainingWarnings } from "./add-revision.ts";
import type { CatalogDrafter } from "./catalog-drafter.ts";
import type { ClaimedTurn } from "./claimed-turn.ts";
import type { TurnAnswer, TurnState } from "./turn-state.ts";
import { failed } from "./turn-state.ts";

const EARLIER_TURNS = 4;

export interface Models extends TeamCatalog {
  drafter: CatalogDrafter;
  refiner: PlaybookRefiner;
}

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

/** What "here" means: where the draft was asked for, even if it had to move, and from then on where its card is. */
function channelOf({ head, askedIn, channel }: Thread): DraftContext["channel"] {
  const id = head === 0 ? (askedIn ?? channel) : channel;
  return id ? { id, isDm: isDmChannel(id) } : undefined;
}

/** Buys the model's answer, and resolves to the work of storing it. */
export async function askModel(
  { drafter, refiner, catalog }: Models,
  { db, thread, turn, retry }: ClaimedTurn,
  text: string,
  call: Pick<DraftContext, "budget" | "signal" | "onProgress">,
): Promise<(state: TurnState) => Promise<TurnAnswer>> {
  const head = await retry(() => findRevision(db, thread.id, thread.head));
  const earlier = head || turn.number === 1 ? [] : await retry(() => earlierRequests(db, turn, text));
  const requester = askerOf(turn);
  const input = { description: text, existingDraft: head?.recipe, requester };
  const result = isWritten(head?.recipe)
    ? await refiner(head.recipe, text, { ...call, catalog, material: thread.material })
    : await drafter(input, {
        ...call,
        open: head,
        channel: channelOf(thread),
        material: thread.material,
        earlier: earlier.map((words) => forModel(words, requester)),
      });
  return async (state) => {
    const { outcome, changes } = await recordAnswer(state, text, earlier, result);
    return { outcome, changes: { ...changes, costUsd: state.thread.costUsd + result.drafterCostUsd } };
  };
}

const stepIds = (recipe: Recipe): string =>
  allSteps(recipe)
    .map(({ step }) => step.id)
    .join();

async function recordAnswer(
  state: TurnState,
  text: string,
  earlier: Words[],
  result: DraftResult,
): Promise<TurnAnswer> {
  const { tx, thread, head } = state;
  if (!result.ok) return failed(result.error.code, result.error.message);

  const { recipe, patternId, reasoning, assumptions, questions, warnings, validationErrors } = result;
  if (!recipe && result.chatter) return { outcome: { kind: "chatter", text: reasoning } };
  if (!recipe) {
    const servedBy = head ? undefined : state.catalog.mentioned(text)[0]?.name;
    return { outcome: { kind: "refused", text: reasoning, servedBy } };
  }

  const given = givenIds(state, [text, earlier, thread.material ?? [], channelOf(thread)?.id ?? ""]);
  const open = { assumptions, questions, warnings, validationErrors, givenIds: given };
  const sameSteps = head?.reasoning && stepIds(head.recipe) === stepIds(recipe);
  const said = sameSteps ? { reasoning: head.reasoning, change: reasoning } : { reasoning };
  const editors = [...new Set([...earlier.map(({ by }) => by.id), ...editorsWithAsker(state)])];
  const origin = { patternId, base: head?.base, editors, ...remainingWarnings(state, recipe) };
  const cause = [text, ...earlier.map((words) => `Earlier, <@${words.by.id}> asked: ${words.text}`)].join("\n");
  const answer = await addRevision(state, { recipe, ...origin, ...said, ...open }, cause);
  if (answer.outcome.kind !== "unchanged" || !head)
    return { ...answer, changes: { ...answer.changes, material: undefined } };

  // "Yes" can settle an assumption without changing the recipe.
  await insertRevision(tx, thread.id, { ...head, ...open });
  return { outcome: { kind: "unchanged", text: reasoning } };
}
