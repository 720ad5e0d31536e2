import { resolve } from "node:path";
import { onTestFinished } from "vitest";
import { networkOf } from "../../../src/network.ts";
import { DEFAULT_TEAM } from "../../../src/recipe/team.ts";
import { openMcp } from "../../../src/tools/mcp/index.ts";

export const node = (script, args = [], env = {}) => ({
  command: "node",
  args: [resolve(script), ...args],
  env,
  cwd: ".",
});

/** A team with one connection, `it`, whose `calls` are under both `it.read` and `it.write`. */
export function connect(connection, calls, { env = {}, github = undefined, ...options } = {}) {
  const tool = (access) => ({ description: "", access, connection: "it", calls });
  const team = {
    ...DEFAULT_TEAM,
    tools: { ...DEFAULT_TEAM.tools, "it.read": tool("read"), "it.write": tool("write") },
  };
  const mcp = openMcp({ github, mcp: { it: connection } }, { team, env, network: networkOf(env), ...options });
  onTestFinished(() => mcp.close());
  const using =
    (teamTool) =>
    async (input, call = calls[0], signal = new AbortController().signal) => {
      const tools = await mcp.tools(teamTool);
      return tools[calls.indexOf(call)].prepare(input).perform({ signal, marker: "m", timezone: "UTC" });
    };
  return { mcp, read: using("it.read"), write: using("it.write") };
}

/** "CODE: message" of the fault that it must end in. */
export const faultOf = (work) =>
  work.then(
    (result) => `No fault, but ${result}`,
    (error) => `${error.code}: ${error.message}${error.cause ? " (with a cause)" : ""}`,
  );
