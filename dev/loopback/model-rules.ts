// The models, accounts and faults of the Messages API.

export const MODELS = [
  "claude-sonnet-5-6",
  "claude-sonnet-5-5",
  "claude-sonnet-5",
  "claude-sonnet-4-6",
  "claude-opus-5-6",
  "claude-opus-5-5",
  "claude-haiku-5-5",
];

export interface HttpError {
  status: number;
  type: string;
  message: string;
  errorCode?: string;
}

export const HTTP_FAULTS = {
  rate_limit: { status: 429, type: "rate_limit_error", message: "This request would exceed your rate limit." },
  overloaded: { status: 529, type: "overloaded_error", message: "Overloaded" },
  server_error: { status: 500, type: "api_error", message: "Internal server error" },
  bad_key: { status: 401, type: "authentication_error", message: "Invalid API key." },
  billing: { status: 402, type: "billing_error", message: "There is a problem with your payment details." },
  no_credit: {
    status: 400,
    type: "invalid_request_error",
    message: "Your credit balance is too low to access the Anthropic API.",
  },
  spend_limit: {
    status: 429,
    type: "rate_limit_error",
    message: "Your organization has reached its monthly spend limit.",
    errorCode: "enforced_spend_limit_reached",
  },
  contract_spend_limit: {
    status: 429,
    type: "rate_limit_error",
    message: "Your organization has reached the spend limit of its contract.",
    errorCode: "contract_spend_limit_reached",
  },
  own_spend_limit: {
    status: 400,
    type: "invalid_request_error",
    message: "You have reached your specified API usage limits.",
  },
} satisfies Record<string, HttpError>;

/** Faults that arrive with HTTP 200. `stall` stops part-way through the answer, and `stall_at_start` before it. */
export const STREAM_FAULTS = [
  "refusal",
  "max_tokens",
  "model_context_window_exceeded",
  "schema_enforcement_failed",
  "stream_error",
  "cut",
  "stall",
  "stall_at_start",
] as const;

export interface Account {
  /** Set when the key has no workspace of its own, so that each request must name this one. */
  workspaceId?: string;
  noCredit?: boolean;
}

/** Why the `anthropic-workspace-id` header, or the lack of it, is refused. */
export function workspaceError({ workspaceId }: Account, sent: unknown): HttpError | undefined {
  const invalid = (message: string) => ({ status: 400, type: "invalid_request_error", message });
  if (sent === workspaceId) return undefined;
  if (sent === undefined) {
    return invalid("This API key is not scoped to a workspace, so send the anthropic-workspace-id header.");
  }
  if (!/^wrkspc_\w+$/.test(String(sent))) return invalid("anthropic-workspace-id header must be a valid workspace ID.");
  return { status: 404, type: "not_found_error", message: `Workspace ${sent} not found.` };
}
