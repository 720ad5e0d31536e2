import type { Recipe } from "../schema.ts";
import type { Team } from "../team.ts";

export interface Finding {
  code: string;
  /** Steps are addressed by id, as in an edit: `steps.check.prompt`. */
  path: string;
  message: string;
  fix: string;
}

/** Errors block Save; warnings do not. */
export interface Findings {
  validationErrors: Finding[];
  warnings: Finding[];
}

export interface Hints {
  targetProjectId?: string;
  expectedStepCount?: number;
  preferredPatternId?: string;
  suggestedBudget?: { costUsd?: number; minutes?: number };
}

/** What the checks ask of the catalog. */
export interface CatalogView {
  /** An entry by name. One from a folder has no `recipe`. */
  find(name: string): { recipe?: Recipe } | undefined;
  /** Says why a playbook that is there cannot be loaded. */
  whyBroken?(name: string): string | undefined;
  /** The names of the entries that have this trigger phrase, whatever its case. */
  withTrigger(phrase: string): string[];
}

export interface CheckContext {
  team: Team;
  catalog: CatalogView;
  now: Date;
  hints?: Hints;
  /** The pattern that the recipe came from, to compare with `hints`. */
  patternId?: string;
  /** The Slack ids that people gave. Unset when no model wrote the recipe. */
  givenIds?: string[];
}
