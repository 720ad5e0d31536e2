import type { APIError } from "@anthropic-ai/sdk";
import { Fault } from "../fault.ts";

const MESSAGES = {
  API_KEY_MISSING: "Drafting needs an Anthropic API key. Set ANTHROPIC_API_KEY where Recipebot runs, and restart it.",
  API_KEY_INVALID:
    "Anthropic did not accept the API key. Set ANTHROPIC_API_KEY to a key that may use this model, and restart Recipebot.",
  API_WORKSPACE_MISSING:
    "The Anthropic API key belongs to no workspace. Set ANTHROPIC_WORKSPACE_ID to an id from Settings → Workspaces in the Anthropic Console, or use a key made for one workspace, and restart Recipebot.",
  API_WORKSPACE_INVALID:
    "ANTHROPIC_WORKSPACE_ID names no workspace that the API key may use. Copy the id, which starts with wrkspc_, from Settings → Workspaces in the Anthropic Console, and restart Recipebot.",
  MODEL_NOT_FOUND:
    "Anthropic does not know the model. Check `model` in the team file, and ANTHROPIC_BASE_URL if it is set.",
  MODEL_BILLING:
    "The Anthropic account has no credit left, or cannot be billed. Add credit or correct the payment details in the Anthropic Console.",
  MODEL_SPEND_LIMIT:
    "The Anthropic account has reached its spend limit. Raise the limit in the Anthropic Console, or wait until it resets.",
  MODEL_RATE_LIMITED: "Anthropic is limiting how fast this account may call it. Try again in a minute.",
  MODEL_OVERLOADED: "Anthropic is overloaded at the moment. Try again in a few minutes.",
  MODEL_SERVER_ERROR: "Anthropic answered with a server error. Try again in a few minutes.",
  MODEL_UNREACHABLE:
    "Anthropic could not be reached. Try again; if it goes on, check the network, and HTTPS_PROXY and ANTHROPIC_BASE_URL if they are set.",
  MODEL_STREAM_CUT: "The model's answer was cut off on the way. Try again.",
  MODEL_TIMED_OUT: "The model stopped answering. Try again.",
  MODEL_REFUSED:
    "The model declined to work on this request. Reword it, or leave out the part that may have caused this.",
  MODEL_REPLY_TOO_LONG:
    "The model ran out of room before it finished. Ask for a smaller recipe, and add the rest as edits.",
};

export const modelFault = (code: keyof typeof MESSAGES): Fault => new Fault(code, MESSAGES[code]);

/** An error that the API sent: with a status, or inside a stream with only a type. */
export function apiFault({ status, type, errorCode, apiMessage }: APIError, workspaceId?: string): Fault {
  // Several faults of the account are a plain 400 or 404, which only their wording tells apart.
  const says = (withStatus: number, words: RegExp) => status === withStatus && words.test(apiMessage ?? "");
  if (errorCode?.includes("spend_limit") || says(400, /(usage|spend) limit/i)) return modelFault("MODEL_SPEND_LIMIT");
  if (says(400, /credit balance is too low/i)) return modelFault("MODEL_BILLING");
  if (says(400, /anthropic-workspace-id|scoped to a workspace/i) || says(404, /^workspace\b/i)) {
    return modelFault(workspaceId ? "API_WORKSPACE_INVALID" : "API_WORKSPACE_MISSING");
  }
  if (status === 401 || status === 403) return modelFault("API_KEY_INVALID");
  if (status === 402 || type === "billing_error") return modelFault("MODEL_BILLING");
  if (status === 404) return modelFault("MODEL_NOT_FOUND");
  if (status === 408) return modelFault("MODEL_TIMED_OUT");
  if (status === 429 || type === "rate_limit_error") return modelFault("MODEL_RATE_LIMITED");
  if (status === 529 || type === "overloaded_error") return modelFault("MODEL_OVERLOADED");
  if (status === undefined || status >= 500) return modelFault("MODEL_SERVER_ERROR");
  // A gateway may quote the whole request back, system prompt and all.
  const reason = apiMessage?.slice(0, 200) ?? "no reason given";
  return new Fault(
    "MODEL_REQUEST_REJECTED",
    `Anthropic rejected the request (${status}: ${reason}). Check \`model\` and \`effort\` in the team file.`,
  );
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
  "MODEL_REPLY_TOO_LONG",
]);

/** Whether asking the model again can help after a failure with this code. */
export const canRetry = (code: string): boolean => !LASTING.has(code);
