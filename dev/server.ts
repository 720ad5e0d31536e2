// The built program as a child process, for the tests, the benchmarks and the chaos run.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import pg from "pg";
import { bundled } from "../src/package.ts";

export const PROGRAM = bundled("dist/recipebot.js");

export interface Server {
  port: number;
  pid: number;
  /** SIGTERM. Resolves to the exit code. */
  stop(): Promise<number | null>;
  kill(): Promise<number | null>;
}

/** Resolves once the server logs that it is ready. It sees only `env`, and no `.env` file of the project. */
export function startServer(
  env: Record<string, string | undefined>,
  onLog: (line: string) => void = () => {},
  args = [PROGRAM, "serve"],
): Promise<Server> {
  const child = spawn(process.execPath, args, { env, cwd: tmpdir(), stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "close").then(() => child.exitCode);
  const signal = (name: NodeJS.Signals) => () => {
    child.kill(name);
    return exited;
  };
  const early: string[] = [];
  return new Promise((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => {
      onLog(line);
      if (early.length < 50) early.push(line);
      if (!line.includes('"msg":"ready"')) return;
      resolve({ port: JSON.parse(line).port, pid: child.pid ?? 0, stop: signal("SIGTERM"), kill: signal("SIGKILL") });
    });
    void exited.then((code) => reject(new Error(`The server exited with ${code}:\n${early.join("\n")}`)));
  });
}

/** Makes an empty database on the server at `adminUrl`, and gives its address. */
export async function createDatabase(adminUrl: string, name: string): Promise<string> {
  const admin = new pg.Client(adminUrl);
  await admin.connect();
  await admin.query(`create database ${admin.escapeIdentifier(name)}`).finally(() => admin.end());
  return Object.assign(new URL(adminUrl), { pathname: name }).href;
}
