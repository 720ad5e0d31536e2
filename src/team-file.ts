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

export interface TeamFile {
  team: Team;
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
const text = z.preprocess(
  (value) => (typeof value === "object" ? value : String(value)),
  z.string("Must be text. Put it in quotes").trim(),
);
const matching = (pattern: RegExp, message: string) => text.pipe(z.string().regex(pattern, message));
const choice = <const Name extends string>(...names: Name[]) =>
  text.transform((name) => name.toLowerCase()).pipe(z.enum(names));
const listOf = <T>(item: z.ZodType<T>) =>
  z.preprocess((value) => (typeof value === "string" ? value.split(/[\s,]+/).filter(Boolean) : value), z.array(item));
const command = matching(/^\/?[a-z0-9_-]{1,31}$/, "Must be a slash command, like /recipe").transform((name) =>
  name.replace(/^\/?/, "/"),
);
const person = text
  .transform((id) => id.replace(/^<?@|(\|.*)?>$/g, ""))
  .pipe(
    z.string().regex(/^[UW][A-Z0-9]{2,}$/, "Must be a Slack member id, like U012ABCDEF (profile, ⋮, Copy member ID)"),
  );
const repo = matching(/^[\w.-]+\/[\w.-]+$/, "Must be owner/name, like acme/api");

const schema = z
  .strictObject({
    projects: z.record(z.string(), z.strictObject({ description: text.default(""), repos: listOf(repo) })),
    tools: z.record(z.string(), z.strictObject({ description: text.default(""), access: choice("read", "write") })),
    drafting: z.strictObject({ perRequestUsd: amount, perPersonDayUsd: amount, perWorkspaceDayUsd: amount }).partial(),
    runs: z
      .strictObject({
        defaultUsd: amount,
        maxUsd: amount,
        perPersonDayUsd: amount,
        perWorkspaceDayUsd: amount,
        conditionModel: text,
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
  if (syntax) throw fault(`${at(startOf(syntax, document))} is not YAML: ${syntax.message}.`);

  let data: unknown;
  try {
    // A key with nothing after it is a key left out.
    data = document.toJS({ reviver: (_, value) => value ?? undefined });
  } catch (error) {
    throw fault(`${path}: ${messageOf(error)}.`);
  }
  const { data: file, error } = schema.safeParse(data ?? {});
  if (!file) {
    const describe = (issue: z.core.$ZodIssue) => {
      const keys = [...issue.path, ...(issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [])];
      const node = [keys, keys.slice(0, -1)].map((where) => document.getIn(where, true)).find(isNode);
      return `${at(node?.range?.[0])}: ${[issue.path.join("."), issue.message].filter(Boolean).join(": ")}.`;
    };
    throw fault(...error.issues.map(describe));
  }

  const usual = DEFAULT_TEAM_FILE;
  const { projects = {}, tools, runs, drafting, commands, patternsDir, ...rest } = file;
  const result = {
    ...usual,
    ...rest,
    team: { projects, tools: { ...usual.team.tools, ...tools }, runs: { ...usual.team.runs, ...runs } },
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
