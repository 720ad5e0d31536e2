/** A failure whose message is fit to show: it names the cause and the way out. */
export class Fault extends Error {
  override readonly name = "Fault";
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The `code` that Node, the database drivers and `Fault` put on their errors. */
export const codeOf = (error: unknown): string | undefined =>
  error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;

/** What lies beneath "fetch failed", such as a proxy's refusal. */
export const causeOf = (error: unknown): string =>
  error instanceof Error && error.cause instanceof Error
    ? causeOf(error.cause)
    : messageOf(error) || String(codeOf(error));

/** A service is away for now, so the same call can work later. */
export class Unavailable extends Error {
  readonly retryAfterMs: number;

  constructor(message: string, retryAfterMs = 0) {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}
