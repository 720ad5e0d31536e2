import { Fault } from "../../fault.ts";
import type { Network } from "../../network.ts";
import { type Team, toolOf } from "../../recipe/team.ts";
import { listed } from "../../recipe/words.ts";
import { type Connections, type Environment, fillIn, isWebAddress } from "../connections.ts";
import type { Tool } from "../tool.ts";
import { type Server, toTool, unreachable } from "./calls.ts";
import { createLink } from "./link.ts";
import { secretHider } from "./secrets.ts";
import type { Offer } from "./session.ts";

export interface Mcp {
  /** A team tool's `calls`, in their order. None for a tool that has no connection. */
  tools(teamTool: string, signal?: AbortSignal): Promise<Tool[]>;
  /** Connects, and says what is wrong with the connection or with any tool's `calls` on it. Empty if all is well. */
  check(connection: string): Promise<string[]>;
  /** Ends every server that was started. Calls under way fail. */
  close(): Promise<void>;
}

interface Options {
  team: Team;
  env: Environment;
  network: Network;
  /** For connecting, and for each call. */
  timeoutMs?: number;
}

type Connection = Connections["mcp"][string];

function filledIn(name: string, connection: Connection, env: Environment): Connection {
  const fill = (text: string) => fillIn(name, text, env);
  const fillAll = (texts: Record<string, string>) =>
    Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, fill(text)]));
  if ("command" in connection) {
    const { command, args, cwd } = connection;
    const { PATH, HOME } = process.env;
    const basics = { ...(PATH && { PATH }), ...(HOME && { HOME }) };
    return { command: fill(command), args: args.map(fill), env: { ...basics, ...fillAll(connection.env) }, cwd };
  }
  const url = fill(connection.url);
  if (isWebAddress(url)) return { url, headers: fillAll(connection.headers) };
  const message = `The url of the connection \`${name}\` must be an http or https address, with no password in it.`;
  throw new Fault("MCP_UNREACHABLE", message);
}

/** The team's MCP servers. Nothing is loaded, read or started until one is used. */
export function openMcp(connections: Connections, { team, env, network, timeoutMs = 60_000 }: Options): Mcp {
  const servers = new Map<string, Server>();
  let isClosed = false;
  const toolsOn = (name: string) => Object.entries(team.tools).filter(([, tool]) => tool.connection === name);

  async function serverOf(name: string): Promise<Server> {
    const connection = Object.hasOwn(connections.mcp, name) ? connections.mcp[name] : undefined;
    if (!connection) throw new Fault("MCP_UNREACHABLE", `The team file has no MCP connection \`${name}\`.`);
    const { createSession } = await import("./session.ts");
    const newSession = () => {
      if (isClosed)
        throw new Fault("MCP_UNREACHABLE", `The connection \`${name}\` is closed, as Recipebot is stopping.`);
      return createSession(filledIn(name, connection, env), network, timeoutMs);
    };
    const wanted = toolsOn(name).flatMap(([, tool]) => tool.calls ?? []);
    const server = servers.get(name) ?? {
      name,
      link: createLink(newSession, wanted, "command" in connection),
      hide: secretHider(connections, env),
    };
    servers.set(name, server);
    return server;
  }

  async function connect(name: string, signal?: AbortSignal): Promise<[Server, Offer[]]> {
    const server = await serverOf(name);
    const outcome = await server.link.offers(signal);
    if ("why" in outcome) throw unreachable(server, outcome);
    return [server, outcome.value];
  }

  function toolsFrom([server, offers]: [Server, Offer[]], teamTool: string): Tool[] {
    const { calls = [], access = "write" } = toolOf(team, teamTool) ?? {};
    const lacking = calls.filter((call) => !offers.some(({ name }) => name === call));
    if (lacking.length > 0) {
      // A session lists its tools once, and the server may have these by the next attempt.
      server.link.renew();
      const message = `The connection \`${server.name}\` has no ${listed(
        lacking.map((call) => `\`${call}\``),
        "or",
      )}.`;
      throw new Fault("MCP_CALL_UNUSABLE", `${message} Correct tools.${teamTool}.calls in the team file.`);
    }
    const chosen = calls.flatMap((call) => offers.filter(({ name }) => name === call));
    return chosen.map((offer) => toTool(server, teamTool, access, offer));
  }

  function problem(error: unknown): string[] {
    if (error instanceof Fault) return [error.message];
    throw error;
  }

  return {
    async tools(teamTool, signal) {
      const connection = toolOf(team, teamTool)?.connection;
      return connection === undefined ? [] : toolsFrom(await connect(connection, signal), teamTool);
    },
    check: (name) =>
      connect(name).then(
        (connected) =>
          toolsOn(name).flatMap(([teamTool]) => {
            try {
              toolsFrom(connected, teamTool);
              return [];
            } catch (error) {
              return problem(error);
            }
          }),
        problem,
      ),
    async close() {
      isClosed = true;
      await Promise.all([...servers.values()].map(({ link }) => link.close()));
    },
  };
}
