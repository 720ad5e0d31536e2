// What the model is told of a team's tools. Only `closedTo` depends on who asks, so it stays out of the cached prompt.
import { GITHUB_TOOLS, mayUse, type Team, toolOf } from "../recipe/team.ts";

function connectionOf(team: Team, name: string): string | undefined {
  const connection = GITHUB_TOOLS.some((one) => one === name) ? "github" : toolOf(team, name)?.connection;
  return connection && Object.hasOwn(team.connections, connection) ? connection : undefined;
}

function caveat(team: Team, name: string): string {
  if (name === "files.write") return ", runs only as an export to GitHub Actions";
  return name === "slack.read" || connectionOf(team, name) ? "" : ", not connected";
}

export const toolLines = (team: Team): string[] =>
  Object.entries(team.tools).map(
    ([name, tool]) => `${name} (${tool.access}${caveat(team, name)}): ${tool.description}`,
  );

/** The connected tools that this person's runs could not use. */
export const closedTo = (team: Team, person?: string): string[] =>
  Object.keys(team.tools).filter((name) => {
    const connection = connectionOf(team, name);
    return connection && !mayUse(team, connection, person);
  });
