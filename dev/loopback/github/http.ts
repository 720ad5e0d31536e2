import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import * as z from "zod";
import { serveThroughNock } from "../nock.ts";
import type { Json } from "./description.ts";

export interface Request {
  method: string;
  url: URL;
  headers: Json;
  body: Json;
}

export interface Call extends Request {
  /** As GitHub's description names it: "GET /repos/{owner}/{repo}/issues". */
  route: string;
  params: Record<string, string>;
  query: Record<string, string>;
  /** What it was answered with, if it was. */
  status?: number;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  json?: unknown;
  /** A body that is not JSON, and its media type. */
  text?: string;
  type?: string;
}

export interface Wire {
  status: number;
  headers: Record<string, string>;
  body: string;
}

export type Handler = (request: Request) => Wire | "reset" | "hang";

export const ok = (json: unknown, status = 200): Reply => ({ status, json });

export const refusal = (status: number, message: string, headers?: Reply["headers"]): Reply => ({
  status,
  headers,
  json: { message, documentation_url: "https://docs.github.com/rest", status: String(status) },
});

export const NOT_FOUND = refusal(404, "Not Found");

/** The page that the call asks for, with GitHub's `Link` header. `wrap` gives the body. */
export function paged<Item>({ url, query }: Call, items: Item[], wrap: (page: Item[]) => unknown): Reply {
  const size = Math.min(Number(query.per_page ?? 30), 100);
  const page = Number(query.page ?? 1);
  const next = new URL(url);
  next.searchParams.set("page", String(page + 1));
  const headers = items.length > page * size ? { link: `<${next}>; rel="next"` } : undefined;
  return { status: 200, headers, json: wrap(items.slice((page - 1) * size, page * size)) };
}

export const listOf = <Item>(call: Call, items: Item[], shape: (item: Item) => unknown): Reply =>
  paged(call, items, (page) => page.map(shape));

const bodyOf = (sent: unknown): Json =>
  z.record(z.string(), z.unknown()).parse(typeof sent === "string" ? JSON.parse(sent || "{}") : sent);

export interface Host {
  origin: string;
  close(): void;
}

let hosts = 0;

export function intercept(handle: Handler): Host {
  const origin = `https://github-${++hosts}.test`;
  const close = serveThroughNock(origin, async ({ method, headers }, path, sent) => {
    const wire = handle({ method, url: new URL(origin + path), headers, body: bodyOf(sent) });
    if (wire === "reset") throw Object.assign(new Error("socket hang up"), { code: "ECONNRESET" });
    return wire === "hang" ? new Promise(() => {}) : [wire.status, Buffer.from(wire.body), wire.headers];
  });
  return { origin, close };
}

export async function listen(handle: Handler): Promise<Host> {
  const server = createServer(async (request, response) => {
    const { method = "", url, headers } = request;
    const wire = await text(request).then(
      (sent) => handle({ method, url: new URL(origin + url), headers, body: bodyOf(sent) }),
      () => "reset" as const,
    );
    if (wire === "reset") response.destroy();
    else if (wire !== "hang") response.writeHead(wire.status, wire.headers).end(wire.body);
  });
  // Closing an idle connection just as the client reuses it would be an outage nobody asked for.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin: string = `http://127.0.0.1:${z.object({ port: z.number() }).parse(server.address()).port}`;
  return { origin, close: () => server.close().closeAllConnections() };
}
