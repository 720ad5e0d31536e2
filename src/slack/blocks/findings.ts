// Findings are worded for the model too, which knows the recipe's fields by name. People see boxes and cards.

import type { KnownBlock } from "@slack/types";
import type { Finding, Findings } from "../../recipe/checks/context.ts";
import { findingText } from "../../recipe/checks/findings.ts";
import { list, present } from "./blocks.ts";
import { withMentions } from "./plain-words.ts";

const FIXES = new Map([
  ["TOOL_NOT_FOUND", "Choose another, or ask whoever runs Recipebot to add it."],
  ["TOOL_MISSING", "Whoever runs Recipebot can add it."],
  ["BUDGET_OVER_CAP", "Lower it, or ask whoever runs Recipebot to raise the cap."],
  ["RECIPIENT_INVALID", "Choose one person or channel."],
  ["APPROVER_INVALID", "Choose a person."],
  ["APPROVER_NOT_NAMED", "Choose a person."],
]);

export const findingWords = (finding: Finding): string =>
  findingText({ ...finding, fix: FIXES.get(finding.code) ?? finding.fix });

/** At a box, which says by itself which field is meant. */
export const findingAtBox = (finding: Finding): string =>
  findingWords(finding).replace(
    /^(?:Entry (\d+) of )?“[\w.]+” (?=is |has |must |cannot be (?:“|\w+\.))/,
    (whole, entry?: string) => {
      if (!/^(?:SCHEMA_INVALID|PATTERN_INSTANTIATION_FAILED)$/.test(finding.code)) return whole;
      return entry ? `Line ${entry} ` : "This ";
    },
  );

/** An input with no value is what the drafter's questions ask for, and would be said twice. */
function unasked(warnings: Finding[], questions: string[]): Finding[] {
  const others = warnings.filter(({ code }) => code !== "INPUT_NEEDS_DEFAULT");
  return warnings.length - others.length <= questions.length ? others : warnings;
}

export function findingLists({ validationErrors, warnings }: Findings, questions: string[] = []): KnownBlock[] {
  // An id that may be made up has no name to show.
  const worded = (one: Finding) => (one.code === "ID_NOT_GIVEN" ? findingWords(one) : withMentions(findingWords(one)));
  return present(
    list("⛔ Errors to fix before saving", validationErrors.map(worded), 1200),
    list("⚠️ Warnings", unasked(warnings, questions).map(worded), 1000),
  );
}
