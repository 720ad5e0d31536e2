// An MCP server over stdio that misbehaves as each call asks. Its argument says how it misbehaves at the start.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const [mode] = process.argv.slice(2);
const key = process.env.KEY ?? "";
const say = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const text = (value, more) => ({ result: { content: [{ type: "text", text: value }], ...more } });
const forEver = (chunk) => process.stdout.write(chunk, (error) => error || forEver(chunk));

const ACTS = {
  pid: () => text(String(process.pid)),
  env: () => text(JSON.stringify(process.env)),
  answer: ({ answer }) => answer,
  long: ({ length, tail = "" }) => text("x".repeat(length) + tail),
  hang() {},
  freeze: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  die: () => process.exit(3),
  flood: ({ line }) => void forEver(line.repeat(10_000)),
  noise() {
    console.log('Starting…\n{"level":"info"}');
    console.error("x".repeat(1_000_000));
    return text("heard");
  },
  stubborn() {
    process.on("SIGTERM", () => {});
    const stay = "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)";
    return text(`${process.pid} ${spawn(process.execPath, ["-e", stay], { stdio: "inherit" }).pid}`);
  },
};

const act = {
  name: "act",
  description: `Acts as ${key}`,
  inputSchema: { type: "object", properties: { how: { type: "string", default: key } } },
  annotations: { readOnlyHint: true },
};

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    result: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "odd", version: "1" } },
  }),
  "tools/list": ({ cursor }) => ({
    result: cursor && mode !== "endless" ? { tools: [act] } : { tools: [{ name: "bare" }], nextCursor: "more" },
  }),
  "tools/call": ({ arguments: input }) => ACTS[input.how](input),
};

if (mode === "crash") process.exit(2);
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const reply = id !== undefined && mode !== "mute" && METHODS[method]?.(params);
  if (reply) say({ id, ...reply });
}
