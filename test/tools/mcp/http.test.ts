import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { expect, it, onTestFinished } from "vitest";
import * as z from "zod";
import { networkOf } from "../../../src/network.ts";
import { connect, faultOf } from "./support.ts";

const env = { KEY: "lin_0123456789" };
const headers = { Authorization: `Bearer \${KEY}` };

async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, stop };
}

const stream = (response) => response.writeHead(200, { "content-type": "text/event-stream" });
const forEver = (response, chunk) => response.write(chunk, (error) => error || forEver(response, chunk));

/** A server with sessions, whose one tool is answered by `act(response, { reply, input, request })`. */
async function odd(act, options = {}, given = headers) {
  const seen = { session: 0, calls: 0, goodbyes: 0 };
  const { url, stop } = await listen(async (request, response) => {
    response.setHeader("connection", "close");
    if (request.method === "DELETE") return response.end(String(++seen.goodbyes));
    const { id, method, params } = await json(request).catch(() => ({}));
    const send = (result) =>
      response.setHeader("content-type", "application/json").end(JSON.stringify({ jsonrpc: "2.0", id, result }));
    if (method === "initialize") {
      response.setHeader("mcp-session-id", ++seen.session);
      return send({ ...params, capabilities: { tools: {} }, serverInfo: params.clientInfo });
    }
    if (request.headers["mcp-session-id"] !== String(seen.session)) return response.writeHead(404).end();
    if (method === "tools/list") return send({ tools: [{ name: "act" }] });
    if (method !== "tools/call") return response.writeHead(202).end();
    seen.calls++;
    const reply = (text) => send({ content: [{ type: "text", text }] });
    return params.arguments.well ? reply("well") : act(response, { reply, request });
  });
  return { ...connect({ url, headers: given }, ["act"], { env, ...options }), seen, stop };
}

it("calls the SDK's own server with its headers, through the network that it is given", async () => {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: "tickets", version: "1" });
    server.registerTool("file", { inputSchema: z.object({ title: z.string() }) }, ({ title }) => ({
      content: [{ type: "text", text: `Filed ${title}` }],
    }));
    return server;
  });
  const { url } = await listen((request, response) =>
    request.headers.authorization === `Bearer ${env.KEY}`
      ? toNodeHandler(handler)(request, response)
      : response.writeHead(401).end(`Who is ${request.headers.authorization}?`),
  );
  const network = { ...networkOf({}), fetch: (_, init) => fetch(url, init) };
  const { write } = connect({ url: "http://tickets.test/mcp", headers }, ["file"], { env, network });
  expect(await write({ title: "it" })).toBe("Filed it");
  expect(await faultOf(write({ title: 5 }))).toMatch(/^MCP_REFUSED: .*title/s);
  expect(await connect({ url, headers }, ["file"], { env: { KEY: "wrong" } }).mcp.check("it")).toEqual([
    "The connection `it` cannot be used: it answered HTTP 401, so check its key in headers: Who is [secret]?.",
  ]);
});

it("connects at first use, shares the session, and ends it", async () => {
  const { mcp, read, write, seen } = await odd(() => {});
  expect(seen.session).toBe(0);
  await Promise.all([read({ well: true }), write({ well: true })]);
  await mcp.close();
  expect(seen).toEqual({ session: 1, calls: 2, goodbyes: 1 });
});

it("sends a write once more, in a new session, when the server has forgotten the old one", async () => {
  const { write, seen } = await odd(() => {});
  await write({ well: true });
  seen.session++;
  expect([await write({ well: true }), seen.calls]).toEqual(["well", 2]);
});

it.each([
  ["hangs", () => {}, "within 2 seconds"],
  ["drops the line", (response) => response.destroy(), ""],
  ["dies in a stream", (response) => stream(response).write(": hi\n\n", () => response.destroy()), ""],
  ["ends its stream with no answer", (response) => stream(response).end(": hi\n\n"), "hung up"],
  ["fails", (response) => response.writeHead(502).end(), "HTTP 502"],
  ["answers with 10 MB", (_, { reply }) => reply("x".repeat(10_000_000)), "10 MB or more"],
  ["streams without end", (response) => forEver(stream(response), "x".repeat(100_000)), "10 MB or more"],
  ["floods", (response) => forEver(stream(response), "data: y\n\n".repeat(1000)), "flood"],
  [
    "pings",
    (response) => stream(response).write('data: {"jsonrpc":"2.0","id":1,"method":"ping"}\n\n'.repeat(300)),
    "flood",
  ],
  ["sends no JSON", (response) => response.setHeader("content-type", "application/json").end(env.KEY), "not JSON"],
])("leaves only that write in doubt when the server %s", async (_, act, why) => {
  const { write, seen } = await odd(act, why.startsWith("within") ? { timeoutMs: 2000 } : {});
  const [fault, beside] = await Promise.all([faultOf(write({})), write({ well: true })]);
  expect(fault).toMatch(new RegExp(`^WRITE_IN_DOUBT: (?!.*60 seconds).*${why}`));
  expect([beside, await write({ well: true }), seen.calls]).toEqual(["well", "well", 3]);
});

it("lets a call finish in a session that another call has spoilt", async () => {
  const held = [];
  const { write } = await odd((response, { reply }) => (held.push(reply) === 1 ? undefined : response.destroy()));
  const slow = write({});
  await expect.poll(() => held.length).toBe(1);
  expect(await faultOf(write({}))).toMatch(/^WRITE_IN_DOUBT/);
  held[0]("late");
  expect(await slow).toBe("late");
});

it.each([401, 429])("leaves no doubt about a write that got HTTP %i", async (status) => {
  const { write } = await odd((response) => response.writeHead(status).end());
  expect(await faultOf(write({}))).toMatch(new RegExp(`^MCP_UNREACHABLE: .*HTTP ${status}`));
});

it("leaves no doubt about a write to a server that has gone", async () => {
  const { write, stop } = await odd(() => {});
  await write({ well: true });
  stop();
  expect(await faultOf(write({}))).toMatch(/^MCP_UNREACHABLE: .*ECONNREFUSED/);
});

it("hides a key that is part of the address", async () => {
  const { url } = await listen((request, response) => response.writeHead(404).end(`Cannot POST ${request.url}`));
  const env = { ADDRESS: `${url}/${"k3y".repeat(8)}?api_key=hunter22` };
  expect(await connect({ url: `\${ADDRESS}`, headers: {} }, ["act"], { env }).mcp.check("it")).toEqual([
    expect.stringContaining("Cannot POST /mcp/[secret]?api_key=[secret]."),
  ]);
});

it("hides a header that is written out, and the password in it", async () => {
  const basic = btoa("ada:hunter22");
  const echo = (_, { reply, request }) => reply(`${request.headers.authorization}, ${basic}, hunter22, true`);
  const { read } = await odd(echo, {}, { Authorization: `Basic ${basic}`, "X-Readonly": "true" });
  expect(await read({})).toBe("[secret], [secret], [secret], true");
});

it.each([
  ["an address", { url: `\${BAD}`, headers: {} }],
  ["a header", { headers: { Authorization: `\${BAD}` } }],
])("does not quote a variable that is unfit for %s", async (_, connection) => {
  const { url } = await listen((_, response) => response.end());
  const problems = await connect({ url, ...connection }, ["act"], { env: { BAD: "hunter\n22" } }).mcp.check("it");
  expect(problems).toEqual([expect.stringMatching(/^(?!.*hunter).*`it`/s)]);
});
