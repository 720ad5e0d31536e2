import { Fault } from "../fault.ts";
import type { Network } from "../network.ts";
import type { Team } from "../recipe/team.ts";
import { GITHUB_TOOLS, mayUse, toolOf } from "../recipe/team.ts";
import type { Connections, Environment } from "./connections.ts";
import { fillIn } from "./connections.ts";
import type { GitHub } from "./github/github.ts";
import { openMcp } from "./mcp/index.ts";
import { identify } from "./slack/api.ts";
import { slackReadTools } from "./slack/read-tools.ts";
import { missingScopes } from "./slack/scopes.ts";
import type { SlackReader } from "./slack/transcript.ts";
import type { Tool } from "./tool.ts";

interface ToolSettings {
  team: Team;
  connections: Connections;
  people: Map<string, string>;
  env: Environment;
  network: Network;
}

const NO_GITHUB =
  "It needs GitHub, which is not connected. Ask whoever runs Recipebot to add `connections.github` to the team file.";

export type Toolbox = ReturnType<typeof openToolbox>;

/** The tools that runs can use here, by the names that recipes give them. Nothing connects until it is used. */
export function openToolbox({ team, connections, people, env, network }: ToolSettings, slack?: SlackReader) {
  const mcp = openMcp(connections, { team, env, network });
  const slackTools = slack ? slackReadTools(slack) : [];
  const onGitHub = (name: string) => GITHUB_TOOLS.find((one) => one === name);
  const connectionOf = (name: string) =>
    onGitHub(name) ? connections.github && "github" : toolOf(team, name)?.connection;
  let opened: GitHub | undefined;

  async function github(): Promise<GitHub> {
    if (!connections.github) throw new Fault("NOT_SET_UP", NO_GITHUB);
    const { openGitHub } = await import("./github/github.ts");
    const [token = "", url] = [connections.github.token, connections.github.url].map(
      (text) => text && fillIn("github", text, env),
    );
    opened ??= openGitHub({ token, url, fetch: network.fetch, people: Object.fromEntries(people) });
    return opened;
  }

  async function toolsFor(name: string): Promise<Tool[]> {
    const family = onGitHub(name);
    if (family) return (await github()).tools[family];
    return name === "slack.read" ? slackTools : mcp.tools(name);
  }

  return {
    slack,
    github,
    checkServer: mcp.check,
    close: mcp.close,
    isConnected: (name: string): boolean =>
      name === "slack.read" ? slack !== undefined : connectionOf(name) !== undefined,
    toolsOf: async (names: string[]): Promise<Tool[]> => (await Promise.all([...new Set(names)].map(toolsFor))).flat(),

    /** Why this person's run cannot use it, and how to fix that. A run from the command line has no owner. */
    whyNot(name: string, owner?: string): string | undefined {
      if (name === "files.write")
        return "It edits files, which needs a checkout. Download gives a workflow that GitHub Actions can run.";
      if (name === "slack.read") return slack ? undefined : "It reads Slack. Set SLACK_BOT_TOKEN.";
      const connection = connectionOf(name);
      if (!connection) {
        return onGitHub(name)
          ? NO_GITHUB
          : `The tool \`${name}\` is not connected. Ask whoever runs Recipebot to give it a \`connection\` in the team file.`;
      }
      if (mayUse(team, connection, owner)) return undefined;
      if (!owner)
        return `The connection \`${connection}\` serves only some people, and the command line can use only those with \`users: everyone\`. Press Test run in Slack instead.`;
      return `The connection \`${connection}\` serves only some people, and this run's owner is not among them. Let one of them start it, or ask whoever runs Recipebot to add to its \`users\`.`;
    },

    /** Who may use a connection, unless everyone may. */
    usersOf(connection: string): string[] | undefined {
      const users = Object.hasOwn(team.connections, connection) ? team.connections[connection]?.users : undefined;
      return users === "everyone" ? undefined : users;
    },

    /** The scopes that the app lacks for these tools and events. A reinstall adds them without a restart. */
    async missingScopes(uses: string[]) {
      const lacking = (granted: string[]) => missingScopes(granted, uses);
      if (!slack || lacking(slack.bot.scopes).length === 0) return [];
      return lacking((await identify(slack.client)).scopes);
    },
  };
}
