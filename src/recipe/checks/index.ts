import { pathsIn } from "../paths.ts";
import type { Recipe } from "../schema.ts";
import { excessOf } from "../size.ts";
import { checkApprovers } from "./approvers.ts";
import { checkSubRecipes, checkTriggers } from "./catalog.ts";
import { type Code, isError, toFinding } from "./codes.ts";
import type { CheckContext, Findings } from "./context.ts";
import { checkDefaults } from "./defaults.ts";
import { checkEvent } from "./event.ts";
import { checkFlow } from "./flow.ts";
import { checkGuards } from "./guards.ts";
import { checkPeople } from "./people.ts";
import { checkRepeats } from "./repeats.ts";
import { checkSchedule } from "./schedule.ts";
import { checkShape } from "./shape.ts";
import { checkStructure } from "./structure.ts";
import { type Report, toSubject } from "./subject.ts";
import { checkHints, checkRepos, checkTeam, checkTools } from "./team.ts";
import { checkCredentials, checkPlaceholders } from "./texts.ts";

const CHECKS = [
  checkStructure,
  checkFlow,
  checkDefaults,
  checkSchedule,
  checkEvent,
  checkPeople,
  checkApprovers,
  checkTools,
  checkGuards,
  checkRepeats,
  checkTeam,
  checkRepos,
  checkSubRecipes,
  checkTriggers,
  checkPlaceholders,
  checkHints,
];

/** More of one kind would only flood a card or a repair prompt; they show once these are fixed. */
const MAX_PER_CODE = 20;

/**
 * The findings for any value. `recipe` is that same value whenever it has a recipe's types, errors or not, so that a
 * faulty draft can still be shown and edited. Such a recipe may carry unknown keys: tell steps apart by `kind`.
 */
export function checkRecipe(value: unknown, context: CheckContext): Findings & { recipe?: Recipe } {
  const excess = excessOf(value);
  if (excess) {
    const finding = toFinding("SCHEMA_INVALID", excess.trail.join("."), excess.message, excess.fix);
    return { validationErrors: [finding], warnings: [] };
  }

  const findings: Findings = { validationErrors: [], warnings: [] };
  const pathOf = pathsIn(value);
  const reported = new Map<Code, Set<string>>();
  const report: Report = (code, trail, message, fix) => {
    const [seen, path] = [reported.get(code) ?? new Set<string>(), pathOf(trail)];
    if (seen.size >= MAX_PER_CODE || seen.has(path + message)) return;
    reported.set(code, seen.add(path + message));
    (isError(code) ? findings.validationErrors : findings.warnings).push(toFinding(code, path, message, fix));
  };

  checkCredentials(value, report);
  if (!checkShape(value, report)) return findings;
  const subject = toSubject(value, context, report);
  for (const check of CHECKS) check(subject);
  return { ...findings, recipe: value };
}
