import { existsSync, statSync } from "node:fs";
import { checkContext } from "../catalog/check-context.ts";
import type { Settings } from "../config.ts";
import { modelsOf } from "../config.ts";
import { dollars } from "../dollars.ts";
import { Fault } from "../fault.ts";
import { createLog } from "../log.ts";
import { checkRecipe } from "../recipe/checks/index.ts";
import { isSlackEvent } from "../recipe/events.ts";
import { textOf } from "../recipe/expand.ts";
import type { Recipe } from "../recipe/schema.ts";
import { capitalised, listed, oneLine } from "../recipe/words.ts";
import { runEndingText } from "../runs/ending-text.ts";
import { latestMatching, sampleEvent } from "../runs/events.ts";
import type { Obstacle } from "../runs/obstacles.ts";
import { obstacleText } from "../runs/obstacles.ts";
import type { Program } from "../runs/pin.ts";
import { pin, toolNamesOf } from "../runs/pin.ts";
import type { RunEnvironment } from "../runs/prepare.ts";
import { prepare } from "../runs/prepare.ts";
import { testRun } from "../runs/test-run.ts";
import type { Services } from "../services.ts";
import { checkTakesWrites } from "../store/open.ts";
import type { Happening, Setup } from "../store/run-records.ts";
import { createClient, identify } from "../tools/slack/api.ts";
import { createDirectory } from "../tools/slack/directory.ts";
import { createSlackReader } from "../tools/slack/read-tools.ts";
import { openToolbox } from "../tools/toolbox.ts";
import { readRecipeFile } from "./recipe-file.ts";
import type { JsonOption } from "./terminal.ts";
import { findingLines, print, printJson, say, withServices } from "./terminal.ts";

interface Options extends JsonOption {
  input?: string[];
  event?: string;
}

async function findProgram(services: Services, typed: string): Promise<Program> {
  const { catalog } = services;
  await catalog.sync();
  if (existsSync(typed) && statSync(typed).isFile()) {
    const { recipe, ...findings } = checkRecipe(readRecipeFile(typed), checkContext(services));
    if (recipe) return pin(catalog, recipe);
    throw new Fault("SCHEMA_INVALID", [`${typed} is not a recipe.`, ...findingLines(findings)].join("\n"));
  }
  const name = catalog.resolve(typed) ?? typed;
  const entry = catalog.find(name);
  if (entry?.recipe) return pin(catalog, entry.recipe, Number(catalog.listing(name)?.version));
  if (entry)
    throw new Fault(
      "CANNOT_RUN",
      `${name} is a playbook for agents, and has no steps of its own. Test a recipe that runs it, or run it in Slack.`,
    );
  throw new Fault(
    "RECIPE_NOT_FOUND",
    catalog.whyBroken(typed) ?? `${typed} is neither a file nor a saved recipe. \`recipebot list\` shows the catalog.`,
  );
}

function inputsOf({ inputs = [] }: Recipe, given: string[] = []): Record<string, string> {
  const names = inputs.map(({ name }) => name);
  return Object.fromEntries(
    given.map((pair) => {
      const [, name = "", value] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
      if (value !== undefined && names.includes(name)) return [name, value];
      throw new Fault(
        "USAGE",
        `--input takes NAME=VALUE, and this recipe has ${names.length > 0 ? `the inputs ${listed(names)}` : "no inputs"}.`,
      );
    }),
  );
}

function lineOf(one: Happening): string {
  const title = `## ${one.title}${one.item ? ` (${oneLine(one.item)})` : ""}`;
  if (one.kind === "message") return `${title}: would send to ${listed(one.to)}\n${textOf(one.pieces)}`;
  if (one.kind === "approval") return `${title}: would ask ${listed(one.approvers)}\n${textOf(one.pieces)}`;
  if (one.kind === "verdict") return `${title}: ${one.passed ? "passed" : "did not pass"}\n${one.text}`;
  return `${title}${one.kind === "result" ? "" : `: ${one.kind}`}${"text" in one ? `\n${one.text}` : ""}`;
}

const obstacleLine = (obstacle: Obstacle): string =>
  `- ${obstacleText(obstacle)}${obstacle.why === "input" ? ` Add --input ${obstacle.name}=VALUE.` : ""}`;

/** Slack is asked only by a recipe that reads it. */
async function connect(settings: Settings, program: Program, { event }: Options) {
  const readsSlack =
    toolNamesOf(program).includes("slack.read") || (isSlackEvent(program.recipe.start) && event === undefined);
  const { SLACK_BOT_TOKEN: botToken, SLACK_API_URL: apiUrl } = settings.env;
  if (!readsSlack || !botToken) return { toolbox: openToolbox(settings) };
  const { network } = settings;
  const client = createClient({ botToken, apiUrl, network }, createLog("silent"), 10_000);
  const reader = createSlackReader({ client, network, bot: await identify(client) });
  const isMember = async (id: string) => (await reader.profiles.one(id))?.from === "members";
  return { toolbox: openToolbox(settings, reader), directory: createDirectory(client, isMember) };
}

/** Slack shows a channel's messages only to those who are in it. */
async function joinWatched({ directory }: RunEnvironment, { channels }: Setup): Promise<void> {
  const watched = channels.find(({ roles }) => roles.includes("channel"));
  if (watched && !(await directory?.channel(watched.id))?.hasBot) await directory?.join(watched.id);
}

async function tryOut(
  services: Services,
  settings: Settings,
  environment: RunEnvironment,
  program: Program,
  options: Options,
) {
  const { recipe } = program;
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const { setup, obstacles } = await prepare(environment, program, { timezone }, inputsOf(recipe, options.input));
  if (obstacles.length > 0)
    throw new Fault("CANNOT_RUN", [`${recipe.name} cannot run:`, ...obstacles.map(obstacleLine)].join("\n"));
  const store = await services.store();
  await checkTakesWrites(store);
  if (options.event === undefined) await joinWatched(environment, setup);
  const isEvent = recipe.start.kind === "event";
  const event =
    options.event !== undefined ? sampleEvent(setup, options.event, "cli") : await latestMatching(environment, setup);
  if (isEvent && !event)
    throw new Fault(
      "USAGE",
      `${recipe.name} starts on an event, and none was found. Give a sample of its text with --event.`,
    );
  return testRun({ ...environment, store, models: modelsOf(settings) }, setup, event);
}

export const test = (typed: string, options: Options): Promise<void> =>
  withServices(async (services, settings) => {
    const { team, catalog } = services;
    const program = await findProgram(services, typed);
    if (options.event !== undefined && program.recipe.start.kind !== "event")
      throw new Fault("USAGE", `${program.recipe.name} does not start on an event, so it has no use for --event.`);
    const { toolbox, directory } = await connect(settings, program, options);
    const environment = { team, catalog, toolbox, directory, hasKey: Boolean(settings.apiKey) };
    const { state, costUsd, ending, happenings } = await tryOut(
      services,
      settings,
      environment,
      program,
      options,
    ).finally(toolbox.close);
    process.exitCode = state === "failed" ? 1 : 0;
    say(
      `${capitalised(state)}. ${ending ? `${runEndingText(ending)} ` : ""}Nothing was sent or changed. Cost ${dollars(costUsd)}.`,
    );
    if (!options.json) return print(happenings.map(lineOf).join("\n\n"));
    printJson({
      state,
      reason: ending && runEndingText(ending),
      costUsd,
      messages: happenings.flatMap((one) =>
        one.kind === "message" ? one.to.map((to) => ({ to, text: textOf(one.pieces) })) : [],
      ),
      held: happenings.flatMap((one) => (one.kind === "held" ? { step: one.step, text: one.text } : [])),
      steps: happenings.flatMap(({ step: id, title, item, ...one }) =>
        one.kind === "held" ? [] : { id, title, item, kind: one.kind, result: "text" in one ? one.text : undefined },
      ),
    });
  });
