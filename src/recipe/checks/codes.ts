import { redactSecrets } from "../secrets.ts";
import { clip } from "../words.ts";
import type { Finding } from "./context.ts";

/** Every finding's code. docs/recipes.md says what each means, and a test holds its table to this one. */
export const CODES = {
  error: [
    "SCHEMA_INVALID",
    "CREDENTIAL_FOUND",
    "STEP_CAP_EXCEEDED",
    "DUPLICATE_ID",
    "DUPLICATE_INPUT",
    "EACH_EMPTY",
    "REFERENCE_INVALID",
    "STEP_NOT_FOUND",
    "STEP_NOT_FINISHED",
    "STEP_IN_LANE",
    "INPUT_NOT_FOUND",
    "INPUT_CYCLE",
    "ITEM_OUTSIDE_EACH",
    "EVENT_NOT_AVAILABLE",
    "RETRY_INVALID",
    "RETRY_REPEATS_ACTION",
    "TOOL_NOT_FOUND",
    "PROJECT_NOT_FOUND",
    "REPOS_INVALID",
    "EVENT_NOT_FOUND",
    "CHANNEL_INVALID",
    "EMOJI_INVALID",
    "SUBRECIPE_NOT_FOUND",
    "SUBRECIPE_CYCLE",
    "SUBRECIPE_INPUT_MISSING",
    "SUBRECIPE_INPUT_UNKNOWN",
    "RECIPIENT_INVALID",
    "APPROVER_INVALID",
    "APPROVER_NOT_NAMED",
    "TIMEZONE_INVALID",
    "CRON_INVALID",
    "CRON_NEVER_FIRES",
    "INTERVAL_INVALID",
    "WORKING_DAY_INVALID",
    "HOLIDAYS_UNKNOWN",
    "BUDGET_OVER_CAP",
    "EDIT_FAILED",
  ],
  warning: [
    "WRITE_UNGUARDED",
    "RETRY_MAY_REPEAT",
    "TOOL_MISSING",
    "INPUT_NEEDS_DEFAULT",
    "INPUT_UNUSED",
    "RESULT_UNUSED",
    "PLACEHOLDER_LEFT",
    "ID_NOT_GIVEN",
    "CONCURRENCY_UNUSED",
    "TRIGGER_TAKEN",
    "PROJECT_HINT_IGNORED",
    "PATTERN_HINT_IGNORED",
    "BUDGET_HINT_IGNORED",
    "CRON_DAY_OR_WEEKDAY",
    "CRON_UNEVEN_STEP",
    "CRON_SKIPS_MONTHS",
    "CRON_CLOCK_CHANGE",
    "CRON_TOO_FREQUENT",
  ],
} as const;

export type Code = (typeof CODES)["error" | "warning"][number];

export const isError = (code: Code): boolean => CODES.error.some((error) => error === code);

/** The one place that findings are made, so that none can carry a credential. */
export function toFinding(code: Code, path: string, message: string, fix: string): Finding {
  const safe = (text: string) => redactSecrets(text).text;
  return { code, path: clip(safe(path), 300), message: safe(message), fix: safe(fix) };
}
