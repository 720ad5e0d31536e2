import type { Tool } from "./tool.ts";
/** The tools that runs can use here, by the names that recipes give them. */
export interface Toolbox {
  isConnected(name: string): boolean;
  /** Why this person's run cannot use it, and how to fix that. A run from the command line has no owner. */
  whyNot(name: string, owner?: string): string | undefined;
  toolsOf(names: string[]): Promise<Tool[]>;
  listFiles(repo: string, glob: string): Promise<string[]>;
  /** Nothing for one that the connection cannot see. */
  repository(name: string): Promise<{ isPrivate: boolean } | undefined>;
  /** Who may use a connection, unless everyone may. */
  usersOf(connection: string): string[] | undefined;
}

export const openToolbox = (): Toolbox => ({
  isConnected: () => false,
  whyNot: (name) =>
    `The tool \`${name}\` is not connected. Take it out with Refine, or have an agent follow the recipe.`,
  toolsOf: async () => [],
  listFiles: async () => [],
  repository: async () => undefined,
  usersOf: () => undefined,
});
