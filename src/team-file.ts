import { dirname, resolve } from "node:path";
import { type Document, isNode, LineCounter, parseDocument, visit, type YAMLError } from "yaml";
import * as z from "zod";
import { conflictIn } from "./catalog/lines.ts";
import { readText } from "./catalog/text-file.ts";
import type { SpendCaps } from "./drafts/spending.ts";
import { Fault, messageOf } from "./fault.ts";
import { DEFAULT_MODEL, type Price, priceOf, priceSchema } from "./model/prices.ts";
import { DEFAULT_TEAM, type Team } from "./recipe/team.ts";
import type { Commands } from "./slack/intents.ts";
import {
  connectionsSchema,
  keepAsWritten,
  linkFaults,
  peopleSchema,
  splitConnections,
  toolSchema,
} from "./team-connections.ts";
import { choice, listOf, matching, person, text } from "./team-values.ts";
import type { Connections } from "./tools/connections.ts";

export interface TeamFile {
  team: Team;
  connections: Connections;
  /** Slack member ids, by GitHub login in lower case. */
  people: Map<string, string>;
  caps: SpendCaps;
  approvers: string[];
  commands: Commands;
  model: string;
  effort: "low" | "medium" | "high";
  prices: Record<string, Price>;
  patternsDir?: string;
}

export const DEFAULT_TEAM_FILE: TeamFile = {
  team: DEFAULT_TEAM,
  connections: { mcp: {} },
  people: new Map(),
  caps: { perRequestUsd: 1, perPersonDayUsd: 5, perWorkspaceDayUsd: 50 },
  approvers: [],
  commands: { recipe: "/recipe", draft: "/draft" },
  model: DEFAULT_MODEL,
  effort: "low",
  prices: {},
};

const amount = z.preprocess(
  (value) =>
    typeof value === "string" && /^\s*\$?\d+(\.\d+)?\s*$/.test(value) ? Number(value.replace("$", "")) : value,
  z.number("Must be a number of US dollars, like 5 or 2.50").nonnegative(),
);
const command = matching(/^\/?[a-z0-9_-]{1,31}$/, "Must be a slash command, like /recipe").transform((name) =>
  name.replace(/^\/?/, "/"),
);
const repo = matching(/^[\w.-]+\/[\w.-]+$/, "Must be owner/name, like acme/api");

const count = z.coerce
  .number("Must be a whole number, like 30")
  .int("Must be a whole number, like 30")
  .min(1)
  .max(100_000);

const schema = z
  .strictObject({
    projects: z.record(z.string(), z.strictObject({ description: text.default(""), repos: listOf(repo) })),
    tools: z.record(z.string(), toolSchema),
    connections: connectionsSchema,
    people: peopleSchema,
    drafting: z.strictObject({ perRequestUsd: amount, perPersonDayUsd: amount, perWorkspaceDayUsd: amount }).partial(),
    runs: z
      .strictObject({
        defaultUsd: amount,
        maxUsd: amount,
        perPersonDayUsd: amount,
        perWorkspaceDayUsd: amount,
        conditionModel: text,
        perRecipeHour: count,
        keepDays: count,
      })
      .partial(),
    model: text,
    effort: choice("low", "medium", "high"),
    prices: z.record(z.string(), priceSchema),
    approvers: listOf(person),
    commands: z.strictObject({ recipe: command, draft: command }).partial(),
    patternsDir: text,
  })
  .partial();

/** People write `Use when: …` and `posts to #ops` unquoted and mean the whole line, which YAML refuses or cuts. */
const quoteDescriptions = (source: string): string =>
  source.replace(/^( +description: +)((?:[^\s"'|>#]|#[^\s#]).*)$/gm, (line, key: string, value: string) =>
    /: |(?:^| )#\S/.test(value) && !/[,}]\s*$/.test(value)
      ? key + JSON.stringify(value.replace(/ # .*/, "").trimEnd())
      : line,
  );

/** YAML reports an unclosed quote where the text runs out, which may be many lines below it. */
function startOf({ code, pos }: YAMLError, document: Document): number {
  let start = pos[0];
  if (code !== "MISSING_CHAR") return start;
  visit(document, {
    Scalar(_, { range }) {
      if (range?.[1] === pos[0]) start = range[0];
    },
  });
  return start;
}

/** Reads `recipebot.yml`. Its faults come together in one `Fault`, each with its line. */
export function readTeamFile(path: string): TeamFile {
  const lines = new LineCounter();
  const source = readText(path).replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
  const document = parseDocument(quoteDescriptions(source), {
    lineCounter: lines,
    prettyErrors: false,
    merge: true,
  });
  const at = (offset = 0) => `${path}, line ${lines.linePos(offset).line}`;
  const fault = (...faults: string[]) => new Fault("TEAM_FILE_INVALID", faults.join("\n"));
  const conflict = conflictIn(source);
  if (conflict) throw fault(`${path}, line ${conflict.line}: ${conflict.message}`);
  const [syntax] = document.errors;
  if (syntax) {
    const isVariable = source.split("\n")[lines.linePos(syntax.pos[0]).line - 1]?.match(/[:,[] *[^"',:[]*\$\{/);
    const hint = isVariable ? ` Inside { } or [ ], a text with \${NAME} needs quotes.` : "";
    throw fault(`${at(startOf(syntax, document))} is not YAML: ${syntax.message}.${hint}`);
  }
  keepAsWritten(document);

  let data: unknown;
  try {
    // A key with nothing after it is a key left out.
    data = document.toJS({ reviver: (_, value) => value ?? undefined });
  } catch (error) {
    throw fault(`${path}: ${messageOf(error)}.`);
  }
  const { data: file, error } = schema.safeParse(data ?? {});
  const describe = (issue: z.core.$ZodIssue) => {
    const keys = [...issue.path, ...(issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [])];
    const node = [keys, keys.slice(0, -1), keys.slice(0, -2)].map((where) => document.getIn(where, true)).find(isNode);
    const { message } = (issue.code === "invalid_key" && issue.issues[0]) || issue;
    return `${at(node?.range?.[0])}: ${[issue.path.join("."), message].filter(Boolean).join(": ")}.`;
  };
  if (!file) throw fault(...error.issues.map(describe));
  const unlinked = linkFaults(file.tools ?? {}, Object.keys(file.connections ?? {}));
  if (unlinked.length > 0) throw fault(...unlinked.map(describe));

  const usual = DEFAULT_TEAM_FILE;
  const { projects = {}, tools, runs, drafting, commands, patternsDir, ...rest } = file;
  const { connections, users } = splitConnections(file.connections, resolve(dirname(path)));
  const result = {
    ...usual,
    ...rest,
    connections,
    people: file.people ?? usual.people,
    team: {
      connections: users,
      projects,
      tools: { ...usual.team.tools, ...tools },
      runs: { ...usual.team.runs, ...runs },
    },
    caps: { ...usual.caps, ...drafting },
    commands: { ...usual.commands, ...commands },
    patternsDir: patternsDir && resolve(dirname(path), patternsDir),
  };
  if (result.commands.recipe === result.commands.draft) throw fault(`${path}: the two commands need different names.`);
  const { defaultUsd, maxUsd } = result.team.runs;
  if (runs?.defaultUsd === undefined) result.team.runs.defaultUsd = Math.min(defaultUsd, maxUsd);
  else if (defaultUsd > maxUsd)
    throw fault(`${path}: runs.defaultUsd (${defaultUsd}) is over runs.maxUsd (${maxUsd}). Lower it.`);
  for (const model of [result.model, result.team.runs.conditionModel]) priceOf(model, result.prices);
  return result;
}
