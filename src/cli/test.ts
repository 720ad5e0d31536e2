import { existsSync, statSync } from "node:fs";
import { checkContext } from "../catalog/check-context.ts";
import { modelsOf } from "../config.ts";
import { dollars } from "../dollars.ts";
import { Fault } from "../fault.ts";
import { checkRecipe } from "../recipe/checks/index.ts";
import { textOf } from "../recipe/expand.ts";
import type { Recipe } from "../recipe/schema.ts";
import { capitalised, listed, oneLine } from "../recipe/words.ts";
import { runEndingText } from "../runs/ending-text.ts";
import { obstacleText } from "../runs/obstacles.ts";
import { pin } from "../runs/pin.ts";
import { prepare } from "../runs/prepare.ts";
import { testRun } from "../runs/test-run.ts";
import type { Services } from "../services.ts";
import type { Happening } from "../store/run-records.ts";
import { openToolbox } from "../tools/toolbox.ts";
import { readRecipeFile } from "./recipe-file.ts";
import type { JsonOption } from "./terminal.ts";
import { findingLines, print, printJson, say, withServices } from "./terminal.ts";

interface Options extends JsonOption {
  input?: string[];
  event?: string;
}

async function findRecipeToTest(services: Services, typed: string): Promise<Recipe> {
  const { catalog } = services;
  await catalog.sync();
  if (existsSync(typed) && statSync(typed).isFile()) {
    const { recipe, ...findings } = checkRecipe(readRecipeFile(typed), checkContext(services));
    if (recipe) return recipe;
    throw new Fault("SCHEMA_INVALID", [`${typed} is not a recipe.`, ...findingLines(findings)].join("\n"));
  }
  const recipe = catalog.find(catalog.resolve(typed) ?? typed)?.recipe;
  if (recipe) return recipe;
  throw new Fault(
    "RECIPE_NOT_FOUND",
    `${typed} is neither a file nor a saved recipe. \`recipebot list\` shows the catalog.`,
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

export const test = (typed: string, options: Options): Promise<void> =>
  withServices(async (services, settings) => {
    const { team, catalog } = services;
    const recipe = await findRecipeToTest(services, typed);
    if (recipe.start.kind === "event" && options.event === undefined)
      throw new Fault("USAGE", `${recipe.name} starts on an event. Give a sample of its text with --event.`);
    const environment = { team, catalog, toolbox: openToolbox(), hasKey: Boolean(settings.apiKey) };
    const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    const { setup, obstacles } = await prepare(
      environment,
      pin(catalog, recipe),
      { timezone },
      inputsOf(recipe, options.input),
    );
    if (obstacles.length > 0)
      throw new Fault(
        "CANNOT_RUN",
        [`${recipe.name} cannot run:`, ...obstacles.map((one) => `- ${obstacleText(one)}`)].join("\n"),
      );

    const dependencies = { ...environment, store: await services.store(), models: modelsOf(settings) };
    const event = options.event === undefined ? undefined : { text: options.event, user: "cli", url: "cli" };
    const { state, costUsd, ending, happenings } = await testRun(dependencies, setup, event);
    process.exitCode = state === "failed" ? 1 : 0;
    say(
      `${capitalised(state)}. ${ending ? `${runEndingText(ending)} ` : ""}Nothing was sent or changed. Cost ${dollars(costUsd)}.`,
    );
    if (!options.json) return print(happenings.map(lineOf).join("\n\n"));
    printJson({
      state,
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
