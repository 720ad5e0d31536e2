import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import * as z from "zod";
import { Fault } from "../../src/fault.ts";
import type { FakeSlack } from "../loopback/slack.ts";
import { sessionOf } from "./session.ts";

const PAGE = `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Recipebot playground</title><link rel="icon" href="data:,"><link rel="stylesheet" href="/page.css">
<body><script type="module" src="/page.js"></script></html>`;

const HEADERS = new Map([
  ["content-security-policy", "default-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'"],
  ["x-content-type-options", "nosniff"],
  ["cache-control", "no-store"],
]);

async function bundle(): Promise<Map<string, { type: string; text: string }>> {
  const { outputFiles } = await build({
    entryPoints: ["page/app.tsx", "page/style.css"].map((path) => fileURLToPath(new URL(path, import.meta.url))),
    bundle: true,
    minify: true,
    format: "esm",
    outdir: "/",
    write: false,
  });
  const built = (extension: string) => outputFiles.find(({ path }) => path.endsWith(extension))?.text ?? "";
  return new Map([
    ["/", { type: "text/html", text: PAGE }],
    ["/page.js", { type: "text/javascript", text: built(".js") }],
    ["/page.css", { type: "text/css", text: built(".css") }],
  ]);
}

/** Any site that is open in the same browser can send requests here, and with a key they would cost money. */
function isOwnPage({ headers: { host, origin }, method, socket }: IncomingMessage): boolean {
  if (![`127.0.0.1:${socket.localPort}`, `localhost:${socket.localPort}`].includes(host ?? "")) return false;
  return origin === `http://${host}` || (origin === undefined && method === "GET");
}

/** Serves the page on 127.0.0.1 and gives its address. */
export async function servePage(slack: FakeSlack, port: number): Promise<string> {
  const assets = await bundle();

  async function route(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { pathname, searchParams } = new URL(request.url ?? "/", "http://127.0.0.1");
    const session = sessionOf(slack, searchParams.get("as"));
    const asset = assets.get(pathname);
    if (asset) return response.setHeader("content-type", `${asset.type}; charset=utf-8`).end(asset.text);
    if (pathname === "/act" && request.method === "POST") {
      await session.act(await json(request));
      return response.end();
    }
    if (pathname === "/screen") {
      response.setHeader("content-type", "text/event-stream");
      let shown = "";
      const show = () => {
        const screen = JSON.stringify(session.screen());
        if (screen !== shown) response.write(`data: ${screen}\n\n`);
        shown = screen;
      };
      show();
      return response.on("close", slack.onChange(show));
    }
    const file = pathname === "/file" && slack.download(searchParams.get("id") ?? "");
    if (file) return response.setHeader("content-type", "application/octet-stream").end(file);
    return response.writeHead(404).end("There is no such page.");
  }

  const server = createServer((request, response) => {
    response.setHeaders(HEADERS).setHeader("content-type", "text/plain; charset=utf-8");
    if (!isOwnPage(request)) response.writeHead(403).end("The playground answers only its own page on 127.0.0.1.");
    else route(request, response).catch((error: Error) => response.writeHead(400).end(error.message));
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((cause: Error) => {
    throw new Fault("PORT_UNAVAILABLE", `Port ${port} cannot be used (${cause.message}). Set PORT to another.`);
  });
  return `http://127.0.0.1:${z.object({ port: z.number() }).parse(server.address()).port}`;
}
