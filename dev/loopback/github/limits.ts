import { type Call, type Reply, refusal } from "./http.ts";

const MINUTE_MS = 60_000;

/** A count that starts again when its time is up. */
function allowance(limit: number, ms: number, now: () => Date) {
  let used = 0;
  let resetAt = 0;
  return {
    left(): number {
      if (now().getTime() >= resetAt) [used, resetAt] = [0, now().getTime() + ms];
      return limit - used;
    },
    take: () => void used++,
    headers: () => ({
      "x-ratelimit-limit": String(limit),
      "x-ratelimit-remaining": String(limit - used),
      "x-ratelimit-reset": String(Math.ceil(resetAt / 1000)),
    }),
  };
}

export const SECONDARY = refusal(403, "You have exceeded a secondary rate limit.", { "retry-after": "60" });

/** GitHub's limits: requests in an hour, and searches and creations in a minute. */
export function createLimits(perHour: number, now: () => Date) {
  const core = allowance(perHour, 60 * MINUTE_MS, now);
  const creations = allowance(80, MINUTE_MS, now);
  const searches = new Map([
    ["GET /search/issues", allowance(30, MINUTE_MS, now)],
    ["GET /search/code", allowance(10, MINUTE_MS, now)],
  ]);

  return (call: Call, respond: () => Reply): Reply => {
    const own = searches.get(call.route) ?? core;
    if (own.left() <= 0) return refusal(403, "API rate limit exceeded for user ID 1.", own.headers());
    if (call.method === "POST") {
      if (creations.left() <= 0) return SECONDARY;
      creations.take();
    }
    const reply = respond();
    if (reply.status !== 304) own.take();
    return { ...reply, headers: { ...own.headers(), ...reply.headers } };
  };
}
