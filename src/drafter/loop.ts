import { Fault } from "../fault.ts";
import type { Finding } from "../recipe/checks/context.ts";
import { checkRecipe } from "../recipe/checks/index.ts";
import { same } from "../recipe/json.ts";
import type { Pattern } from "../recipe/patterns.ts";
import type { Team } from "../recipe/team.ts";
import { type Candidate, nextCandidate } from "./candidate.ts";
import type { DraftContext, Drafted } from "./contract.ts";
import { givesUp } from "./giving-up.ts";
import { type Situation, userMessage } from "./message.ts";
import { type Reply, readReply } from "./reply.ts";
import type { RedactedRequest } from "./request.ts";
import { closedTo } from "./team-words.ts";

const REPAIRS = 3;

type DraftedWithoutCost = Omit<Drafted, "drafterCostUsd" | "drafterTokensUsed">;

interface Dependencies {
  team: Team;
  patterns: Pattern[];
  context: DraftContext;
  ask(user: string): Promise<string>;
}

function refusal(reply: Reply, { assumptions, questions }: Candidate): DraftedWithoutCost {
  const usual = reply.chatter ? "That asks for no change." : "That is not something that a recipe can do.";
  return {
    ok: true,
    recipe: null,
    source: "refused",
    ...(reply.chatter && { chatter: true }),
    reasoning: reply.explanation || reply.reasoning || usual,
    assumptions,
    questions,
    warnings: [],
    validationErrors: [],
  };
}

const stopped = ({ message }: Fault): Finding => ({
  code: "REPAIR_STOPPED",
  path: "",
  message: `The errors could not be repaired. ${message}`,
  fix: "Ask for them to be fixed in another request.",
});

function gaveUp([first]: Finding[], cap?: Fault): Fault {
  const advice = cap?.message ?? "Try again, or say it another way.";
  return new Fault(
    first?.code ?? "DRAFTER_OUTPUT_PARSE_FAILED",
    `The model's answer could not be used. ${first?.message} ${advice}`,
  );
}

/** One call, then repairs while errors remain. Throws a Fault when there is no recipe to show for it. */
export async function draftWithRepairs(
  { input, material, givenIds }: RedactedRequest,
  dependencies: Dependencies,
): Promise<DraftedWithoutCost> {
  const { team, patterns, context, ask } = dependencies;
  const { now = new Date() } = context;
  const check = ({ value, patternId }: Candidate) =>
    checkRecipe(value, { team, catalog: context.catalog, now, hints: input.hints, patternId, givenIds });

  const existing = input.existingDraft ?? undefined;
  const { assumptions = [], questions = [] } = (existing && context.open) ?? {};
  const start: Candidate = { value: existing, reasoning: "", assumptions, questions };
  const known = existing && check(start);
  let situation: Situation = {
    input,
    material,
    closed: closedTo(team, input.requester?.id),
    channel: context.channel,
    related: context.related,
    now,
    candidate: start,
    findings: known ? [...known.validationErrors, ...known.warnings] : [],
    repairing: false,
  };

  let best: DraftedWithoutCost | undefined;
  let errors: Finding[] = [];
  const earlier: string[] = [];
  const seen = new Set<string>();

  for (let round = 0; round <= REPAIRS; round++) {
    context.onProgress?.(round === 0 ? { stage: "thinking" } : { stage: "repairing", round, errors: errors.length });
    let text: string;
    try {
      text = await ask(userMessage(situation));
    } catch (error) {
      if (!(error instanceof Fault) || context.signal?.aborted) throw error;
      if (best) return { ...best, warnings: [...best.warnings, stopped(error)] };
      throw round > 0 && error.code === "COST_CAP_REACHED" ? gaveUp(errors, error) : error;
    }

    const read = readReply(text);
    const givingUp = () => "reply" in read && givesUp(read.reply, earlier, input.description);
    if ("reply" in read && read.reply.source === "refused") {
      if (best || (existing && read.reply.chatter && givingUp())) break;
      return refusal(read.reply, start);
    }
    const timezone = input.requester?.timezone;
    const next = "reply" in read ? nextCandidate(read.reply, situation.candidate, { patterns, timezone }) : read;

    if ("findings" in next) {
      errors = next.findings;
      situation = { ...situation, unusable: { text, findings: errors } };
    } else {
      const { value, patternId, ...words } = next.candidate;
      const unchanged = same(value, existing);
      // Giving up on a change clears its errors, but must not pass for success.
      if (unchanged && givingUp()) break;

      const { recipe, ...findings } = check(next.candidate);
      errors = findings.validationErrors;
      if (recipe && (!best || errors.length < best.validationErrors.length)) {
        const source = patternId ? { source: "pattern" as const, patternId } : { source: "synthesized" as const };
        best = { ok: true, recipe, ...source, ...words, ...findings };
      }
      if (errors.length === 0 || (unchanged && best)) break;
      situation = { ...situation, candidate: next.candidate, findings: errors, repairing: true, unusable: undefined };
    }

    earlier.push(text);
    const signature = JSON.stringify(errors.map(({ code, path, message, fix }) => [code, path, message, fix]).sort());
    if (seen.has(signature)) break;
    seen.add(signature);
  }

  if (best) return best;
  throw gaveUp(errors);
}
