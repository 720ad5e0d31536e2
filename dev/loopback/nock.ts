import type { ClientRequest } from "node:http";
import { createRequire } from "node:module";
import type { Body, ReplyFnResult } from "nock";

type Request = ClientRequest & { headers: Record<string, string> };

/** Answers every GET, POST and PATCH to an origin through nock, until the function that it returns is called. */
export function serveThroughNock(
  origin: string,
  answer: (request: Request, path: string, body: Body) => Promise<ReplyFnResult>,
): () => void {
  // Loading nock patches every HTTP client in the process, which the playground and the benchmarks must not suffer.
  const nock: typeof import("nock") = createRequire(import.meta.url)("nock");
  const scope = nock(origin).persist();
  // A socket keeps its request alive. Behind nock an unanswered one is collected, and its timeout and abort with it.
  const held = new Set<Request>();
  const interceptors = ["GET", "POST", "PATCH"].map((method) => scope.intercept(/.*/, method));
  for (const interceptor of interceptors) {
    interceptor.reply(function (path, body) {
      // nock points `this.req` at the newest request, so it is read before anything is awaited.
      held.add(this.req);
      return answer(this.req, path, body);
    });
  }
  return () => {
    for (const interceptor of interceptors) nock.removeInterceptor(interceptor);
    held.clear();
  };
}
