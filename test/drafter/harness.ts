import { onTestFinished } from "vitest";
import { API_KEY, createFakeModel } from "../../dev/loopback/model.ts";
import { createDrafter } from "../../src/drafter/drafter.ts";
import { loadPatterns } from "../../src/drafter/pattern-files.ts";
import { requestBudget } from "../../src/model/budget.ts";
import { DEFAULT_MODEL } from "../../src/model/prices.ts";
import { DEFAULT_TEAM } from "../../src/recipe/team.ts";
import { ciDigest } from "../support/recipes.ts";

export const patterns = loadPatterns();
export const catalog = { find: () => undefined, withTrigger: () => [] };
const requester = { id: "U012ABCDEF", timezone: "Europe/Berlin" };

export const writes = (recipe = ciDigest, more = {}) => ({
  source: "synthesized",
  recipe,
  explanation: "One lane each.",
  ...more,
});
export const set = (path, value) => ({ op: "set", path, value });

/** The real drafter in front of a fake API that will give these replies. */
export function setUp(replies = [], options = {}) {
  const model = createFakeModel();
  onTestFinished(model.close);
  model.replies(...replies);
  const drafter = createDrafter({
    apiKey: API_KEY,
    baseUrl: model.intercept(),
    model: DEFAULT_MODEL,
    effort: "low",
    prices: {},
    team: DEFAULT_TEAM,
    patterns,
    ...options,
  });
  const draft = (input = {}, context = {}) =>
    drafter(
      { description: "Monday CI digest", requester, ...input },
      { budget: requestBudget(10), catalog, related: [], ...context },
    );
  const edit = (description, context = {}, existingDraft = ciDigest) => draft({ description, existingDraft }, context);
  return { model, draft, edit };
}

export const codes = (findings) => findings.map(({ code }) => code);
