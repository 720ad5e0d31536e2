import { toFinding } from "../recipe/checks/codes.ts";
import type { Finding } from "../recipe/checks/context.ts";
import { textsIn } from "../recipe/paths.ts";
import type { Pattern } from "../recipe/patterns.ts";
import { slackIdsIn } from "../recipe/references.ts";
import { redactValue } from "../recipe/secrets.ts";
import { choices, listed, quoted } from "../recipe/words.ts";
import type { DraftContext, DraftInput } from "./contract.ts";

/** A request as the model may see it. */
export interface RedactedRequest {
  input: DraftInput;
  givenIds: string[];
  warnings: Finding[];
}

export function prepareRequest(raw: DraftInput, open: DraftContext["open"], patterns: Pattern[]): RedactedRequest {
  const { value: input, found } = redactValue(raw);

  const warnings: Finding[] = [];
  if (found.length > 0) {
    warnings.push({
      code: "CREDENTIAL_REDACTED",
      path: "",
      message: `The request held ${listed(found)}, which was taken out before the model saw it.`,
      fix: "Revoke it, since it has been shared. A recipe gets its access from tools, never from its text.",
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
    ...idsIn(input.description),
    ...(input.requester?.id ? [input.requester.id] : []),
    ...(open?.givenIds ?? idsIn(input.existingDraft)),
  ];
  return { input, givenIds, warnings };
}
