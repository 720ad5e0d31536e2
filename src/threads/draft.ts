import { type DraftContext, type DraftInput, type DraftResult, MAX_DESCRIPTION } from "../drafter/contract.ts";
import type { Workshop } from "./workshop.ts";

const RELATED_ENTRIES = 5;

/** Runs the drafter against the team's catalog. Every door drafts through here. */
export function draft(
  { drafter, catalog, caps }: Workshop,
  input: DraftInput,
  run: Omit<DraftContext, "catalog" | "related">,
): Promise<DraftResult> {
  // A library caller's input is not yet checked; the drafter will say what is wrong with it.
  const text = [input.description, ...(run.earlier ?? [])].join("\n").slice(0, MAX_DESCRIPTION);
  const found = [...catalog.mentioned(text), ...(input.existingDraft ? [] : catalog.related(text))];
  const related = [...new Set(found)].slice(0, RELATED_ENTRIES);
  const maxDrafterCostUsd = input.maxDrafterCostUsd ?? caps.perRequestUsd;
  return drafter({ ...input, maxDrafterCostUsd }, { ...run, catalog, related });
}
