import type { Finding } from "../recipe/checks/context.ts";
import type { Pattern } from "../recipe/patterns.ts";
import { slackIdsIn } from "../recipe/references.ts";
import { redactSecrets } from "../recipe/secrets.ts";
import type { DraftInput, DraftRun } from "./contract.ts";

/** A request as the model may see it. */
export interface Request {
  input: DraftInput;
  givenIds: string[];
  warnings: Finding[];
}

const mapTexts = <T>(value: T, change: (text: string) => string): T =>
  JSON.parse(JSON.stringify(value), (_key, field) => (typeof field === "string" ? change(field) : field));

export function prepareRequest(raw: DraftInput, open: DraftRun["open"], patterns: Pattern[]): Request {
  const found = new Set<string>();
  const input = mapTexts(raw, (text) => {
    const redacted = redactSecrets(text);
    for (const kind of redacted.found) found.add(kind);
    return redacted.text;
  });

  const warnings: Finding[] = [];
  if (found.size > 0) {
    warnings.push({
      code: "CREDENTIAL_REDACTED",
      path: "",
      message: `A credential (${[...found].join(", ")}) was taken out before the model saw the request.`,
      fix: "Revoke it, since it has been shared. A recipe gets its access from tools, never from its text.",
    });
  }
  const { preferredPatternId, ...otherHints } = input.hints ?? {};
  if (preferredPatternId && !patterns.some(({ id }) => id === preferredPatternId)) {
    input.hints = otherHints;
    warnings.push({
      code: "PATTERN_HINT_UNKNOWN",
      path: "",
      message: `There is no pattern \`${preferredPatternId}\`, so that hint was ignored.`,
      fix: `Choose one of ${patterns.map(({ id }) => id).join(", ")}.`,
    });
  }

  const givenIds = new Set([...slackIdsIn(input.description), ...(open?.givenIds ?? [])]);
  if (input.requester?.id) givenIds.add(input.requester.id);
  if (!open) {
    mapTexts(input.existingDraft ?? null, (text) => {
      for (const id of slackIdsIn(text)) givenIds.add(id);
      return text;
    });
  }
  return { input, givenIds: [...givenIds], warnings };
}
