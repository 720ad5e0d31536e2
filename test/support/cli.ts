import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PROGRAM } from "../../dev/server.ts";
import { freshDatabase } from "./postgres.ts";
import { scratch } from "./workspace.ts";

/** The built command line, run in an empty folder with only these settings. */
export async function openTerminal(settings = {}) {
  const cwd = scratch();
  const env = { DATABASE_URL: await freshDatabase(), ...settings };
  const run = (...args) =>
    new Promise((resolve) => {
      execFile(process.execPath, [PROGRAM, ...args], { cwd, env }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
    });
  function write(name, content) {
    writeFileSync(join(cwd, name), typeof content === "string" ? content : JSON.stringify(content));
    return name;
  }
  return { cwd, env, run, write, json: async (...args) => JSON.parse((await run(...args, "--json")).stdout) };
}
