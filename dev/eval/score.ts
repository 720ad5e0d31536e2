import type { DraftContext, DraftInput, DraftResult } from "../../src/drafter/contract.ts";
import { createDrafter } from "../../src/drafter/drafter.ts";
import { loadPatterns } from "../../src/drafter/pattern-files.ts";
import { requestBudget } from "../../src/model/budget.ts";
import type { Connection } from "../../src/model/client.ts";
import { DEFAULT_MODEL } from "../../src/model/prices.ts";
import { slackIdsIn } from "../../src/recipe/references.ts";
import type { Recipe } from "../../src/recipe/schema.ts";
import { type EvalCase, NOW, REQUESTER, TEAM } from "./case.ts";
import { ALWAYS } from "./expectations.ts";
import { obstaclesTo } from "./turn-on.ts";

export interface Scored {
  evalCase: EvalCase;
  /** What the drafter was given. */
  input: DraftInput;
  result: DraftResult;
  validAtOnce: boolean;
  /** The names of the expectations that do not hold. */
  unmet: string[];
  /** What would keep the draft from being turned on. Undefined for a refusal, which leaves nothing to turn on. */
  obstacles?: string[];
}

interface Thread {
  requester: DraftInput["requester"];
  channel: DraftContext["channel"];
  said: string;
  recipe?: Recipe;
  assumptions: string[];
  questions: string[];
}

/** Drafts one case, or passes over it by resolving to undefined. */
type Around = (evalCase: EvalCase, draft: () => Promise<DraftResult>) => Promise<DraftResult | undefined>;

/** Takes cases through the real drafter in order, each under the draft that its base left. */
export async function scoreCases(
  cases: EvalCase[],
  connection: Connection,
  around: Around = (_, draft) => draft(),
): Promise<Scored[]> {
  const options = { model: DEFAULT_MODEL, prices: {}, team: TEAM, patterns: loadPatterns() };
  const drafter = createDrafter({ ...connection, ...options, effort: "low" });
  const threads = new Map<string, Thread>();
  const scored: Scored[] = [];

  for (const evalCase of cases) {
    const base = evalCase.base === undefined ? undefined : threads.get(evalCase.base);
    if (evalCase.base !== undefined && !base?.recipe) continue;
    const requester = evalCase.requester ?? base?.requester ?? REQUESTER;
    const { channel = base?.channel, material = [] } = evalCase;
    const pointedAt = material.flatMap(({ from, text }) => [from, text]);
    const said = [base?.said, requester.id, channel?.id, evalCase.text, ...pointedAt].join("\n");
    const input = { description: evalCase.text, existingDraft: base?.recipe, requester };
    let repaired = false;
    const context: DraftContext = {
      budget: requestBudget(1),
      catalog: { find: () => undefined, withTrigger: () => [] },
      related: [],
      channel,
      material,
      now: NOW,
      open: base && { assumptions: base.assumptions, questions: base.questions, givenIds: slackIdsIn(said) },
      onProgress({ stage }) {
        repaired ||= stage === "repairing";
      },
    };

    const result = await around(evalCase, () => drafter(input, context));
    if (!result) continue;
    if (!result.ok) {
      scored.push({
        evalCase,
        input,
        result,
        validAtOnce: false,
        unmet: [`${result.error.code}: ${result.error.message}`],
        obstacles: ["There is no draft."],
      });
      continue;
    }
    const { recipe, assumptions, questions, validationErrors } = result;
    threads.set(evalCase.id, { requester, channel, said, recipe: recipe ?? base?.recipe, assumptions, questions });
    const unmet = [...ALWAYS, ...evalCase.expect]
      .filter(({ holds }) => !holds({ result, before: base?.recipe, said }))
      .map(({ name }) => name);
    const obstacles = recipe ? await obstaclesTo(recipe, result, requester.id) : undefined;
    scored.push({ evalCase, input, result, validAtOnce: !repaired && validationErrors.length === 0, unmet, obstacles });
  }
  return scored;
}
