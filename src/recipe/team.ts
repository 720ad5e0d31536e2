import type { Recipe } from "./schema.ts";

export interface Tool {
  description: string;
  access: "read" | "write";
  /** The MCP server behind it. A tool with none is only a name for outside agents. */
  connection?: string;
  /** The server's tools that a model is offered. */
  calls?: string[];
}

/** What a team has set up for its recipes to use. */
export interface Team {
  /** Whose runs each connection serves. How to reach it is secret, and a team goes into prompts and exports. */
  connections: Record<string, { users: "everyone" | string[] }>;
  projects: Record<string, { description: string; repos: string[] }>;
  /** The built-in tools and the team's own. */
  tools: Record<string, Tool>;
  runs: {
    defaultUsd: number;
    maxUsd: number;
    perPersonDayUsd: number;
    perWorkspaceDayUsd: number;
    /** The most runs that events may start for one recipe in an hour. */
    perRecipeHour: number;
    /** How long a finished run's results and inputs are kept. */
    keepDays: number;
    /** Judges `when` and `where`. */
    conditionModel: string;
  };
}

export const DEFAULT_TEAM: Team = {
  connections: {},
  projects: {},
  tools: {
    "files.read": { description: "Read and search files in the repository", access: "read" },
    "files.write": { description: "Create and edit files in the repository", access: "write" },
    "github.read": { description: "Read issues, pull requests, commits and CI runs", access: "read" },
    "github.write": { description: "Comment, label, and open issues and pull requests", access: "write" },
    "slack.read": { description: "Read messages and threads in channels", access: "read" },
  },
  runs: {
    defaultUsd: 5,
    maxUsd: 100,
    perPersonDayUsd: 20,
    perWorkspaceDayUsd: 100,
    perRecipeHour: 60,
    keepDays: 30,
    conditionModel: "claude-haiku-5-5",
  },
};

// Names come from people and models, and `constructor` must find nothing.
export const toolOf = (team: Team, name: string): Tool | undefined =>
  Object.hasOwn(team.tools, name) ? team.tools[name] : undefined;

/** Nobody has declared a missing tool's access, so its name has to tell, if it can. */
export const accessOf = (team: Team, name: string): Tool["access"] | undefined =>
  toolOf(team, name)?.access ?? (["read", "write"] as const).find((access) => access === name.split(".").at(-1));

export const GITHUB_TOOLS = ["github.read", "github.write", "files.read"] as const;

/** Whether a connection serves this owner. A run with no owner gets only those that are for everyone. */
export function mayUse(team: Team, connection: string, owner?: string): boolean {
  const users = Object.hasOwn(team.connections, connection) ? team.connections[connection]?.users : undefined;
  return users === "everyone" || (users ?? []).some((user) => user === owner);
}

export const projectOf = (team: Team, name: string): Team["projects"][string] | undefined =>
  Object.hasOwn(team.projects, name) ? team.projects[name] : undefined;

/** `owner/name`. GitHub has no repository called `.` or `..`, which in an address would lead somewhere else. */
export const REPOSITORY = /^[\w-]+\/(?!\.\.?$)[\w.-]+$/;

/** The repositories that a recipe's files, globs and GitHub events mean: its project's, or else its own. */
export const reposOf = ({ project, repos = [] }: Pick<Recipe, "project" | "repos">, team?: Team): string[] => [
  ...new Set(project === undefined ? repos : team && projectOf(team, project)?.repos),
];
