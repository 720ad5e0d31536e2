import { createServer, type RequestListener } from "node:http";
import { codeOf, Fault, messageOf } from "./fault.ts";

/** Each check resolves to whether that part works. */
export const readiness =
  (checks: Record<string, () => Promise<boolean> | boolean>): RequestListener =>
  async (_, response) => {
    const results = Object.entries(checks).map(async ([name, check]) => [name, await check()] as const);
    const parts = Object.fromEntries(await Promise.all(results));
    const ok = Object.values(parts).every(Boolean);
    response.writeHead(ok ? 200 : 503, { "content-type": "application/json" }).end(JSON.stringify({ ok, ...parts }));
  };

/** The one HTTP server. `routes` is read for each request, so it can be filled in later. */
export async function listen(routes: Map<string, RequestListener | undefined>, host: string, port: number) {
  const server = createServer((request, response) => {
    const route = routes.get(request.url?.split("?")[0] ?? "");
    // Bolt throws on any other method.
    const allowed = route && (request.method === "POST" || !request.url?.startsWith("/slack/"));
    if (allowed) route(request, response);
    else response.writeHead(route ? 405 : 404).end();
  });
  await new Promise<void>((resolve, reject) => server.once("error", reject).listen(port, host, resolve)).catch(
    (cause) => {
      const why = codeOf(cause) === "EADDRINUSE" ? "it is in use" : messageOf(cause);
      throw new Fault("CANNOT_LISTEN", `Cannot listen on ${host}:${port}: ${why}. Set HOST or PORT.`, { cause });
    },
  );
  const address = server.address();
  return {
    port: typeof address === "object" && address ? address.port : port,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
