import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { isJSONRPCRequest, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { waitAtMost } from "../../deadline.ts";
import { codeOf, messageOf } from "../../fault.ts";
import type { StdioConnection } from "../connections.ts";
import { allowance } from "./allowance.ts";

/** For a server to end by itself when its input ends, and again after SIGTERM. */
const GRACE_MS = 500;

const running = new Set<ChildProcess>();

function signalGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  if (child.pid === undefined || !running.has(child)) return;
  try {
    process.kill(-child.pid, signal);
  } catch {
    // The group has ended, or this is Windows, which has none.
    child.kill(signal);
  }
}

process.on("exit", () => {
  for (const child of running) signalGroup(child, "SIGKILL");
});

/**
 * The SDK's own transport ends only the process that it started, which leaves the server behind `npx` or a shell
 * running, and it reads a flood for ever. `lost` hears why the server can no longer be used.
 */
export function stdioTransport({ command, args, env, cwd }: StdioConnection, lost: (why: string) => void): Transport {
  const buffer = new ReadBuffer();
  let count = allowance("line");
  let child: ChildProcess | undefined;
  let exited: Promise<true> | undefined;
  let closing: Promise<void> | undefined;

  function read(chunk: Buffer): void {
    try {
      count(chunk);
      buffer.append(chunk);
    } catch (error) {
      child?.stdout?.destroy();
      lost(messageOf(error));
      return;
    }
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        transport.onmessage?.(message);
      } catch {
        // Some servers log JSON to stdout.
      }
    }
  }

  async function stop(): Promise<void> {
    transport.onclose?.();
    if (child?.pid === undefined || !exited) return;
    child.stdin?.end();
    for (const signal of ["SIGTERM", "SIGKILL"] as const) {
      if (!(await waitAtMost(GRACE_MS, exited))) signalGroup(child, signal);
    }
    await exited;
    for (const pipe of [child.stdin, child.stdout]) pipe?.destroy();
  }

  const transport: Transport = {
    async start() {
      const started = spawn(command, args, { cwd, env, stdio: ["pipe", "pipe", "ignore"], detached: true });
      child = started;
      if (started.pid !== undefined) running.add(started);
      exited = new Promise((resolve) =>
        started.once("exit", () => {
          signalGroup(started, "SIGKILL");
          running.delete(started);
          resolve(true);
        }),
      );
      // After `close`, not `exit`, so that a last answer is still read.
      started.on("close", (code, signal) => lost(`its process ended (${signal ?? `exit code ${code}`})`));
      started.on("error", (error) => {
        const hint = command.includes(" ") ? ". Put its arguments in args" : "";
        lost(codeOf(error) === "ENOENT" ? `there is no command \`${command}\`${hint}` : error.message);
      });
      // A broken pipe shows as the process's end, or as no answer.
      for (const pipe of [started.stdin, started.stdout]) pipe?.on("error", () => {});
      started.stdout?.on("data", read);
      await once(started, "spawn");
    },
    async send(message) {
      if (isJSONRPCRequest(message)) count = allowance("line");
      child?.stdin?.write(serializeMessage(message));
    },
    close: () => (closing ??= stop()),
  };
  return transport;
}
