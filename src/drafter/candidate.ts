import type { Finding } from "../recipe/checks/context.ts";
import { applyEdits } from "../recipe/edits.ts";
import { own } from "../recipe/json.ts";
import { toName } from "../recipe/name.ts";
import { instantiatePattern, type Pattern } from "../recipe/patterns.ts";
import { notesAfter, type OpenNotes } from "./notes.ts";
import type { Reply } from "./reply.ts";
import { tidyRecipe, withZone } from "./tidy.ts";

/** A draft as the model has left it, before any check. */
export interface Candidate extends OpenNotes {
  /** Undefined until there is a first draft. */
  value: unknown;
  patternId?: string;
  reasoning: string;
}

interface PatternsAndZone {
  patterns: Pattern[];
  timezone?: string;
}

type Built<T> = T | { findings: Finding[] };

function fromPattern(
  reply: Reply,
  { patterns, timezone }: PatternsAndZone,
): Built<{ value: unknown; patternId: string }> {
  const pattern = patterns.find(({ id }) => id === toName(reply.patternId ?? ""));
  if (!pattern) {
    const message = `There is no pattern \`${reply.patternId ?? ""}\`.`;
    const fix = `Use one of ${patterns.map(({ id }) => id).join(", ")}, or write the recipe in full.`;
    return { findings: [{ code: "PATTERN_NOT_FOUND", path: "patternId", message, fix }] };
  }
  const made = instantiatePattern(pattern, withZone(tidyRecipe(reply.parameters), timezone));
  return made.ok ? { value: made.value, patternId: pattern.id } : made;
}

/** What the reply's edits apply to: a pattern, a recipe that it wrote in full, or the draft that it was shown. */
function baseOf(reply: Reply, before: Candidate, given: PatternsAndZone): Built<Omit<Candidate, keyof OpenNotes>> {
  const said = reply.explanation ?? reply.reasoning ?? "";
  const reasoning = said || before.reasoning;
  const namesPattern = reply.source ? reply.source === "pattern" : reply.patternId !== undefined;

  if (reply.recipe !== undefined && !(namesPattern && reply.parameters)) {
    return { value: tidyRecipe(reply.recipe), reasoning };
  }
  if (reply.edits && before.value !== undefined && !reply.parameters) {
    return { ...before, reasoning: [...new Set([before.reasoning, said])].join(" ").trim() };
  }
  if (namesPattern) return { ...fromPattern(reply, given), reasoning };

  const fix = before.value === undefined ? "Give `recipe` in full." : "Give `edits`, or `recipe` in full.";
  return {
    findings: [{ code: "SYNTHESIZED_RECIPE_MISSING", path: "recipe", message: "The reply held no recipe.", fix }],
  };
}

/** The draft after a reply, or why the reply cannot be used. */
export function nextCandidate(
  reply: Reply,
  before: Candidate,
  given: PatternsAndZone,
): Built<{ candidate: Candidate }> {
  const base = baseOf(reply, before, given);
  if ("findings" in base) return { findings: base.findings };
  const edited = reply.edits?.length ? applyEdits(base.value, reply.edits) : { ok: true as const, value: base.value };
  if (!edited.ok) return { findings: [edited.finding] };

  const zoneBefore = own(own(before.value, "start"), "timezone");
  // An answer to a question leaves even a faulty draft as it is.
  const value = edited.value === before.value ? before.value : withZone(edited.value, zoneBefore || given.timezone);
  return { candidate: { ...base, ...notesAfter(before, reply), value } };
}
