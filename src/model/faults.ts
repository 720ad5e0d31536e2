import type { APIError } from "@anthropic-ai/sdk";

export interface Failure {
  /**
   * An `outage` passes by itself. `setup` (the key, the credit, the model's name or price) lasts until someone mends it,
   * and `cap` until there is money. The same request would be `refused` again. An `unusable` answer was paid for.
   */
  kind: "outage" | "setup" | "cap" | "refused" | "unusable" | "aborted";
  code: string;
  /** Fit to show. */
  message: string;
  /** How long the API asked to be left alone. */
  retryAfterMs?: number;
}

const FAILURES = {
  API_KEY_MISSING: [
    "setup",
    "This needs an Anthropic API key. Set ANTHROPIC_API_KEY where Recipebot runs, and restart it.",
  ],
  API_KEY_INVALID: [
    "setup",
    "Anthropic did not accept the API key. Set ANTHROPIC_API_KEY to a key that may use this model, and restart Recipebot.",
  ],
  API_WORKSPACE_MISSING: [
    "setup",
    "The Anthropic API key belongs to no workspace. Set ANTHROPIC_WORKSPACE_ID to an id from Settings → Workspaces in the Anthropic Console, or use a key made for one workspace, and restart Recipebot.",
  ],
  API_WORKSPACE_INVALID: [
    "setup",
    "ANTHROPIC_WORKSPACE_ID names no workspace that the API key may use. Copy the id, which starts with wrkspc_, from Settings → Workspaces in the Anthropic Console, and restart Recipebot.",
  ],
  MODEL_NOT_FOUND: [
    "setup",
    "Anthropic does not know the model. Check `model` in the team file, and ANTHROPIC_BASE_URL if it is set.",
  ],
  MODEL_BILLING: [
    "setup",
    "The Anthropic account has no credit left, or cannot be billed. Add credit or correct the payment details in the Anthropic Console.",
  ],
  MODEL_SPEND_LIMIT: [
    "setup",
    "The Anthropic account has reached its spend limit. Raise the limit in the Anthropic Console, or wait until it resets.",
  ],
  MODEL_RATE_LIMITED: ["outage", "Anthropic is limiting how fast this account may call it. Try again in a minute."],
  MODEL_OVERLOADED: ["outage", "Anthropic is overloaded at the moment. Try again in a few minutes."],
  MODEL_SERVER_ERROR: ["outage", "Anthropic answered with a server error. Try again in a few minutes."],
  MODEL_UNREACHABLE: [
    "outage",
    "Anthropic could not be reached. Try again; if it goes on, check the network, and HTTPS_PROXY and ANTHROPIC_BASE_URL if they are set.",
  ],
  MODEL_STREAM_CUT: ["outage", "The model's answer was cut off on the way. Try again."],
  MODEL_TIMED_OUT: ["outage", "The model stopped answering. Try again."],
  MODEL_REFUSED: [
    "refused",
    "The model declined to work on this request. Reword it, or leave out the part that may have caused this.",
  ],
  MODEL_INPUT_TOO_LONG: ["refused", "The model was given more than it can hold at once. Give it less to read."],
  MODEL_REPLY_TOO_LONG: ["unusable", "The model ran out of room before it finished."],
  MODEL_REPLY_MALFORMED: ["unusable", "The model's answer did not have the form that was asked for. Try again."],
  MODEL_CALL_ABORTED: ["aborted", "The call to the model was stopped."],
} as const;

export function failure(code: keyof typeof FAILURES): Failure {
  const [kind, message] = FAILURES[code];
  return { kind, code, message };
}

/** An error that the API sent: with a status, or inside a stream with only a type. */
export function apiFailure({ status, type, errorCode, apiMessage }: APIError, workspaceId?: string): Failure {
  // Several faults of the account are a plain 400 or 404, which only their wording tells apart.
  const says = (withStatus: number, words: RegExp) => status === withStatus && words.test(apiMessage ?? "");
  if (errorCode?.includes("spend_limit") || says(400, /(usage|spend) limit/i)) return failure("MODEL_SPEND_LIMIT");
  if (says(400, /credit balance is too low/i)) return failure("MODEL_BILLING");
  if (says(400, /anthropic-workspace-id|scoped to a workspace/i) || says(404, /^workspace\b/i)) {
    return failure(workspaceId ? "API_WORKSPACE_INVALID" : "API_WORKSPACE_MISSING");
  }
  if (status === 413 || says(400, /prompt is too long/i)) return failure("MODEL_INPUT_TOO_LONG");
  if (status === 401 || status === 403) return failure("API_KEY_INVALID");
  if (status === 402 || type === "billing_error") return failure("MODEL_BILLING");
  if (status === 404) return failure("MODEL_NOT_FOUND");
  if (status === 408) return failure("MODEL_TIMED_OUT");
  if (status === 429 || type === "rate_limit_error") return failure("MODEL_RATE_LIMITED");
  if (status === 529 || type === "overloaded_error") return failure("MODEL_OVERLOADED");
  if (status === undefined || status >= 500) return failure("MODEL_SERVER_ERROR");
  // A gateway may quote the whole request back, system prompt and all.
  const reason = apiMessage?.slice(0, 200) ?? "no reason given";
  const message = `Anthropic rejected the request (${status}: ${reason}). Check \`model\` and \`effort\` in the team file.`;
  return { kind: "refused", code: "MODEL_REQUEST_REJECTED", message };
}

/** Failures that the same request would meet again, until someone changes it or the set-up. */
const LASTING = new Set([
  "INVALID_INPUT",
  "API_KEY_MISSING",
  "API_KEY_INVALID",
  "API_WORKSPACE_MISSING",
  "API_WORKSPACE_INVALID",
  "COST_CAP_REACHED",
  "MODEL_UNPRICED",
  "MODEL_NOT_FOUND",
  "MODEL_BILLING",
  "MODEL_SPEND_LIMIT",
  "MODEL_REQUEST_REJECTED",
  "MODEL_REFUSED",
  "MODEL_INPUT_TOO_LONG",
  "MODEL_REPLY_TOO_LONG",
]);

/** Whether asking the model again can help after a failure with this code. */
export const canRetry = (code: string): boolean => !LASTING.has(code);
