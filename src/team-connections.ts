import { type Document, isCollection, visit } from "yaml";
import * as z from "zod";
import { DEFAULT_TEAM, type Team, type Tool, toolOf } from "./recipe/team.ts";
import { choices, quoted } from "./recipe/words.ts";
import { choice, listOf, person, text } from "./team-values.ts";
import { type Connections, isWebAddress, VARIABLE, variablesIn } from "./tools/connections.ts";

// The team file's `connections`, `tools` and `people`. No message quotes a connection's text, which may be a secret.

const AS_VARIABLE = `Write a variable as \${NAME}, with only letters, digits and _ in the braces`;

const argument = z
  .string({ error: ({ input }) => (input === undefined ? "Is missing" : "Must be text. Put it in quotes") })
  .refine((value) => !value.replace(VARIABLE, "").includes("${"), AS_VARIABLE);
/** Only an argument can be meant for a shell, so anywhere else `$NAME` is a slip. */
const setting = argument.trim().refine((value) => !/(?:^|\s)\$[A-Z_][A-Z0-9_]+$/.test(value), AS_VARIABLE);
const filled = setting.min(1, "Is empty");
const address = filled.refine(
  (value) => variablesIn(value).length > 0 || isWebAddress(value),
  "Must be an http or https address, with no password in it",
);
const settings = (name: RegExp, message: string) =>
  z.record(z.string().regex(name, message), setting, {
    error: ({ code }) => (code === "invalid_type" ? "Must be names with values, like { NAME: value }" : undefined),
  });

const USERS = "Say whose runs may use it: everyone, or Slack member ids like [U012ABCDEF] (profile, ⋮, Copy member ID)";
const users = z.unknown().transform((value, context): Team["connections"][string]["users"] => {
  if (/^everyone$/i.test(String(value).trim())) return "everyone";
  const ids = listOf(person).safeParse(value).data ?? [];
  if (ids.length === 0) context.addIssue(USERS);
  return ids;
});

const github = z.strictObject({ users, token: filled, url: address.optional() }, { error: whenEmpty("token") });

function whenEmpty(needs: string): z.core.$ZodErrorMap {
  return ({ code }) => (code === "invalid_type" ? `Must have users, and ${needs}` : undefined);
}

const server = z
  .strictObject(
    {
      users,
      url: address.optional(),
      headers: settings(/^[\w!#$%&'*+.^`|~-]+$/, "Must be a header's name, like Authorization").optional(),
      command: filled.optional(),
      args: z.array(argument, "Must be a list, like [server.js, --quiet]").optional(),
      env: settings(/^[A-Za-z_]\w*$/, "Must be a variable's name, like API_KEY").optional(),
    },
    { error: whenEmpty("url or command") },
  )
  .superRefine((given, context) => {
    if (!given.url === !given.command)
      return context.addIssue(
        "Must have either url, for a server elsewhere, or command, for one that Recipebot starts",
      );
    for (const key of given.url ? (["args", "env"] as const) : (["headers"] as const)) {
      const message = `Goes only with ${given.url ? "command" : "url"}`;
      if (given[key]) context.addIssue({ code: "custom", path: [key], message });
    }
  });

export const connectionsSchema = z.object({ github: github.optional() }).catchall(server);

export const toolSchema = z.strictObject({
  description: text.default(""),
  access: choice("read", "write"),
  connection: text.optional(),
  calls: listOf(text.pipe(z.string().regex(/^[^\s*]+$/, "Must be the exact name of one of the server's tools")))
    .transform((calls) => [...new Set(calls)])
    .optional(),
});

export const peopleSchema = z
  .record(z.string().regex(/^@?[\w-]+(\[bot\])?$/, "Must be a GitHub login, like octocat"), person)
  .transform((given, context) => {
    const people = new Map<string, string>();
    for (const [written, id] of Object.entries(given)) {
      const login = written.replace("@", "").toLowerCase();
      if (people.has(login)) context.addIssue({ code: "custom", path: [written], message: "Is given twice" });
      people.set(login, id);
    }
    return people;
  });

/** YAML would make 1.1 of the argument `1.10`, and 7 of the login `007`. */
export function keepAsWritten(document: Document): void {
  for (const part of [document.get("connections"), document.get("people")].filter(isCollection)) {
    visit(part, {
      Scalar(_, node) {
        if (["number", "boolean"].includes(typeof node.value)) node.value = node.source;
      },
    });
  }
}

function linkFault(name: string, { connection, calls }: Tool, known: string[]): [key: string, message: string] | false {
  if (connection === undefined) return calls !== undefined && ["calls", "Needs a connection beside it"];
  if (toolOf(DEFAULT_TEAM, name)) return ["connection", "A built-in tool takes none. Give your tool another name"];
  if (connection === "github")
    return ["connection", "`github` serves github.read and github.write. Give an MCP server another name"];
  if (!known.includes(connection)) {
    const others = choices(known.filter((one) => one !== "github"));
    const fix = `Add it under connections${others && `, or use ${others}`}`;
    return ["connection", `There is no connection ${quoted(connection)}. ${fix}`];
  }
  return !calls?.length && ["calls", "List the server's tools that a model may use, like [create_issue]"];
}

/** What is wrong between the tools and the connections that they name. */
export const linkFaults = (tools: Record<string, Tool>, known: string[]): z.core.$ZodIssue[] =>
  Object.entries(tools).flatMap(([name, tool]) => {
    const fault = linkFault(name, tool, known);
    return fault ? [{ code: "custom", path: ["tools", name, fault[0]], message: fault[1] }] : [];
  });

/** Parts how each connection is reached, which is secret, from who may use it. */
export function splitConnections(
  given: z.infer<typeof connectionsSchema> | undefined,
  cwd: string,
): { connections: Connections; users: Team["connections"] } {
  const { github, ...servers } = given ?? {};
  const mcp = Object.entries(servers).map(([name, { url, headers = {}, command = "", args = [], env = {} }]) => [
    name,
    url ? { url, headers } : { command, args, env, cwd },
  ]);
  return {
    connections: { github: github && { token: github.token, url: github.url }, mcp: Object.fromEntries(mcp) },
    users: Object.fromEntries(
      Object.entries(given ?? {}).flatMap(([name, one]) => (one ? [[name, { users: one.users }]] : [])),
    ),
  };
}
