import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { type WebSocket, WebSocketServer } from "ws";
import * as z from "zod";
import { serveThroughNock } from "./nock.ts";
import type { Args } from "./refusal.ts";
import type { Reply } from "./web-api.ts";
import { newId } from "./workspace.ts";

export type Handler = (path: string, token: unknown, args: Args) => Promise<Reply>;

const argsSchema = z.record(z.string(), z.unknown());

const broken = (error: unknown): Reply => ({ status: 500, headers: {}, body: String(error) });

async function receive(handle: Handler, target: string, headers: Args, body: Buffer): Promise<Reply> {
  const { pathname, searchParams } = new URL(target, "http://slack.test");
  const type = String(headers["content-type"]);
  let sent: Args;
  if (pathname.startsWith("/upload/")) sent = { content: await uploaded(type, body) };
  else if (type.includes("json")) sent = argsSchema.parse(JSON.parse(body.toString()));
  else sent = Object.fromEntries(new URLSearchParams(body.toString()));
  const { token, ...args }: Args = { ...Object.fromEntries(searchParams), ...sent };
  for (const key of ["blocks", "view"]) if (typeof args[key] === "string") args[key] = readable(args[key]);
  return handle(pathname, /^Bearer (.+)/.exec(String(headers.authorization))?.[1] ?? token, args);
}

/** Tests read `calls`, so blocks are kept there as data. Text that is not JSON is left for the method to refuse. */
function readable(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}

async function uploaded(type: string, body: Buffer): Promise<Buffer> {
  if (!type.startsWith("multipart/")) return body;
  const form = await new Response(new Uint8Array(body), { headers: { "content-type": type } }).formData();
  const [file = ""] = form.values();
  return typeof file === "string" ? Buffer.from(file) : Buffer.from(await file.arrayBuffer());
}

/** Serves the handler through nock, on a host name of its own. */
export function intercept(handle: Handler) {
  const origin = `https://${newId("slack-").toLowerCase()}.test`;
  const close = serveThroughNock(origin, async (request, path, sent) => {
    // nock hands over JSON parsed, and bytes that are not UTF-8 as hex.
    const text = typeof sent === "string" ? sent : JSON.stringify(sent);
    const body = Buffer.from(text, /^(?:[0-9a-f]{2})+$/.test(text.slice(0, 200)) ? "hex" : "utf8");
    const reply = await receive(handle, path, request.headers, body).catch(broken);
    if (reply === "reset") throw Object.assign(new Error("socket hang up"), { code: "ECONNRESET" });
    return reply === "hang" ? new Promise(() => {}) : [reply.status, reply.body, reply.headers];
  });
  return { origin, close };
}

/** Serves the handler on 127.0.0.1, with a Socket Mode endpoint whose addresses work once each. */
export async function listen(handle: Handler, accept: (socket: WebSocket) => void) {
  const tickets = new Set<string | undefined>();
  const server = createServer(async (request, response) => {
    const reply = await buffer(request)
      .then((body) => receive(handle, request.url ?? "/", request.headers, body))
      .catch(broken);
    if (reply === "reset") response.destroy();
    else if (reply !== "hang") response.writeHead(reply.status, reply.headers).end(reply.body);
  });
  // A server that closes an idle connection just as the client reuses it would be an outage nobody asked for.
  server.keepAliveTimeout = 0;
  const verifyClient = ({ req }: { req: { url?: string } }) => tickets.delete(req.url);
  new WebSocketServer({ server, verifyClient }).on("connection", accept);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = z.object({ port: z.number() }).parse(server.address());
  return {
    origin: `http://127.0.0.1:${port}`,
    socketUrl(): string {
      const path = `/link/?ticket=${newId("")}`;
      tickets.add(path);
      return `ws://127.0.0.1:${port}${path}`;
    },
    close(): void {
      server.close();
      server.closeAllConnections();
    },
  };
}
