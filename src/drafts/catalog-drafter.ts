import type { Catalog } from "../catalog/catalog.ts";
import type { DraftContext, Drafter, DraftInput, DraftResult } from "../drafter/contract.ts";
import { MAX_DESCRIPTION } from "../drafter/contract.ts";

const RELATED_ENTRIES = 5;

export type CatalogDrafter = (
  input: DraftInput,
  context: Omit<DraftContext, "catalog" | "related">,
) => Promise<DraftResult>;

/** The drafter, told of the entries that a request may mean. Slack, MCP and the command line all draft through it. */
export const withCatalog =
  (drafter: Drafter, catalog: Catalog, perRequestUsd: number): CatalogDrafter =>
  (input, context) => {
    // A library caller's input is not yet checked; the drafter will say what is wrong with it.
    const pointedAt = (context.material ?? []).map(({ text }) => text);
    const text = [input.description, ...(context.earlier ?? []), ...pointedAt].join("\n").slice(0, MAX_DESCRIPTION);
    const found = [...catalog.mentioned(text), ...(input.existingDraft ? [] : catalog.related(text))];
    const related = [...new Set(found)].slice(0, RELATED_ENTRIES);
    const maxDrafterCostUsd = input.maxDrafterCostUsd ?? perRequestUsd;
    return drafter({ ...input, maxDrafterCostUsd }, { ...context, catalog, related });
  };
