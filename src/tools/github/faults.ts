import * as z from "zod";
import { codeOf, Fault, Unavailable } from "../../fault.ts";
import { clip, oneLine } from "../../recipe/words.ts";

export type Headers = Record<string, string | number | undefined>;

const problem = z.object({ message: z.string(), field: z.string(), code: z.string() }).partial();
const errorBody = z.object({ message: z.string(), errors: z.array(z.union([z.string(), problem])).catch([]) });

function reasonIn(body: unknown): string {
  const { data } = errorBody.safeParse(body);
  if (!data) return "no reason given";
  const details = data.errors.map((each) =>
    typeof each === "string" ? each : (each.message ?? `${each.field} is ${each.code}`),
  );
  return clip(oneLine([data.message, ...details].join(": ")), 400);
}

/** The reset is a time on GitHub's clock, so it is compared with that clock. */
function waitOf(headers: Headers): number | undefined {
  if (Number(headers["retry-after"]) >= 0) return Number(headers["retry-after"]) * 1000;
  if (headers["x-ratelimit-remaining"] !== "0") return undefined;
  const now = Date.parse(String(headers.date)) || Date.now();
  return Math.max(1000, Number(headers["x-ratelimit-reset"]) * 1000 - now) || undefined;
}

/** What an answer other than success means. `subject` is what was asked for, such as "acme/api/issues/12". */
export function faultOf(status: number, headers: Headers, body: unknown, subject: string): Fault | Unavailable {
  const reason = reasonIn(body);
  const wait = waitOf(headers);
  if (status === 429 || (status === 403 && (wait !== undefined || /rate limit/i.test(reason)))) {
    // GitHub asks for a minute where it names no wait.
    return new Unavailable("GitHub's rate limit is used up for now.", wait ?? 60_000);
  }
  if (status >= 500 || status === 408) {
    return new Unavailable(`GitHub is not working right now (${status}).`, headers["retry-after"] ? wait : 0);
  }
  if (status < 400) {
    const message = `${subject} has moved: the repository was renamed or transferred, or the issue was.`;
    return new Fault("GITHUB_MOVED", `${message} Moves are not followed, so name the new repository in the recipe.`);
  }
  if (status === 401) {
    const fix = "Put a new one in `connections.github.token`.";
    return new Fault("GITHUB_TOKEN_REFUSED", `GitHub refused the token, which may have expired. ${fix}`);
  }
  if (status === 403) {
    const needed = headers["x-accepted-github-permissions"];
    const fix =
      needed && /not accessible/.test(reason)
        ? `Give the token this permission for the repository: ${needed}.`
        : "Check the token's access and the repository's settings.";
    return new Fault("GITHUB_FORBIDDEN", `GitHub does not allow this on ${subject} (${reason}). ${fix}`);
  }
  if (status === 404) {
    const fix = "Check the spelling, and that the token has access to the repository.";
    return new Fault("GITHUB_NOT_FOUND", `GitHub has no ${subject} that the token can see. ${fix}`);
  }
  const code = { 406: "GITHUB_TOO_LARGE", 409: "GITHUB_EMPTY", 410: "GITHUB_GONE" }[status] ?? "GITHUB_REFUSED";
  return new Fault(code, `GitHub refused the request for ${subject}: ${reason}`);
}

/** For `catch`: these faults mean "nothing", and any other error is passed on. */
export const nothingIf =
  (...codes: string[]) =>
  (error: unknown): undefined => {
    if (!codes.includes(codeOf(error) ?? "")) throw error;
  };
