import { toFinding } from "../recipe/checks/codes.ts";
import type { Finding } from "../recipe/checks/context.ts";
import { textsIn } from "../recipe/paths.ts";
import type { Pattern } from "../recipe/patterns.ts";
import { slackIdsIn } from "../recipe/references.ts";
import { redactValue } from "../recipe/secrets.ts";
import { choices, counted, listed, quoted } from "../recipe/words.ts";
import { type DraftContext, type DraftInput, MAX_MATERIAL, MAX_MATERIAL_PIECES, type Material } from "./contract.ts";
import { fitMaterial } from "./material.ts";

/** A request as the model may see it. */
export interface RedactedRequest {
  input: DraftInput;
  material: Material[];
  givenIds: string[];
  warnings: Finding[];
}

export function prepareRequest(raw: DraftInput, context: DraftContext, patterns: Pattern[]): RedactedRequest {
  const { open, channel } = context;
  // Credentials go before the cut, which could make one unrecognisable.
  const { value, found } = redactValue({ input: raw, pointedAt: context.material ?? [] });
  const { input } = value;
  const { material, cut } = fitMaterial(value.pointedAt);

  const warnings: Finding[] = [];
  if (found.length > 0) {
    warnings.push({
      code: "CREDENTIAL_REDACTED",
      path: "",
      message: `The request held ${listed(found)}, which was taken out before the model saw it.`,
      fix: "Revoke it, since it has been shared. A recipe gets its access from tools, never from its text.",
    });
  }
  if (cut.length > 0) {
    warnings.push({
      code: "MATERIAL_CUT",
      path: "",
      message: `Not all of ${choices(cut, "and")} was read: the limit is ${counted(MAX_MATERIAL, "character")}, from at most ${MAX_MATERIAL_PIECES} messages and files.`,
      fix: "If the rest matters, paste that part in a reply.",
    });
  }
  const { preferredPatternId, ...otherHints } = input.hints ?? {};
  if (preferredPatternId && !patterns.some(({ id }) => id === preferredPatternId)) {
    input.hints = otherHints;
    const message = `There is no pattern ${quoted(preferredPatternId)}, so that hint was ignored.`;
    warnings.push(toFinding("PATTERN_HINT_IGNORED", "steps", message, `Use ${choices(patterns.map(({ id }) => id))}.`));
  }

  const idsIn = (value: unknown) => textsIn(value).flatMap(({ text }) => slackIdsIn(text));
  const givenIds = [
    ...idsIn([input.description, material]),
    ...(channel ? [channel.id] : []),
    ...(input.requester?.id ? [input.requester.id] : []),
    ...(open?.givenIds ?? idsIn(input.existingDraft)),
  ];
  return { input, material, givenIds, warnings };
}
