import { Fault } from "../fault.ts";

// Any text here may be a secret, or hold a `${NAME}` that stands for one. None of it belongs in `Team`.

interface GitHubConnection {
  token: string;
  /** The API's address, for GitHub Enterprise. */
  url?: string;
}

export interface HttpConnection {
  url: string;
  headers: Record<string, string>;
}

export interface StdioConnection {
  command: string;
  args: string[];
  env: Record<string, string>;
  /** The team file's folder. */
  cwd: string;
}

export interface Connections {
  github?: GitHubConnection;
  mcp: Record<string, HttpConnection | StdioConnection>;
}

export type Environment = Record<string, string | undefined>;

export const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

export const variablesIn = (text: string): string[] => Array.from(text.matchAll(VARIABLE), ([, name = ""]) => name);

/** Empty when it is not set. */
export const variableValue = (variable: string, env: Environment): string =>
  (Object.hasOwn(env, variable) && env[variable]?.trim()) || "";

/** A text of the connection `name`, with each `${NAME}` read from the environment. */
export const fillIn = (name: string, text: string, env: Environment): string =>
  text.replace(VARIABLE, (_, variable: string) => {
    const value = variableValue(variable, env);
    if (value) return value;
    const fix = "Set it in Recipebot's environment or in .env, and restart.";
    throw new Fault("CONNECTION_UNSET", `The connection \`${name}\` needs ${variable}, which is not set. ${fix}`);
  });

/** `fetch` refuses an address with a password in it, and quotes it in the error. */
export function isWebAddress(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password } = new URL(text);
  return /^https?:$/.test(protocol) && !username && !password;
}
