import { dollars } from "../dollars.ts";
import { Fault } from "../fault.ts";
import { toName } from "../recipe/name.ts";
import { FIRST_FORMAT_WITH_RUNS, readVersion } from "../store/migrations.ts";
import { findRecipe } from "../store/recipes.ts";
import { listRuns } from "../store/runs.ts";
import type { JsonOption } from "./terminal.ts";
import { print, printJson, say, withServices } from "./terminal.ts";

const MOST_RUNS = 1000;

export const runs = (typed: string | undefined, { json }: JsonOption): Promise<void> =>
  withServices(async (services) => {
    await services.catalog.sync();
    const db = (await services.hasStore()) ? (await services.store()).db : undefined;
    const name = typed && toName(typed);
    if (name !== undefined && !services.catalog.find(name) && !(db && (await findRecipe(db, name)))) {
      const missing = `${typed} is not in the catalog. \`recipebot list\` shows the catalog.`;
      throw new Fault("RECIPE_NOT_FOUND", services.catalog.whyBroken(name) ?? missing);
    }
    const found =
      db && (await readVersion(db)) >= FIRST_FORMAT_WITH_RUNS ? await listRuns(db, MOST_RUNS, { name }) : [];
    if (json) {
      return printJson(
        found.map(
          ({ id, name: recipe, version = null, state, dueAt = null, startedAt = null, endedAt = null, costUsd }) => ({
            id,
            recipe,
            version,
            state,
            dueAt,
            startedAt,
            endedAt,
            costUsd,
          }),
        ),
      );
    }
    print(
      found
        .map((run) =>
          [
            run.at.replace(/\.\d+/, ""),
            run.state.padEnd(9),
            dollars(run.costUsd).padStart(7),
            run.version ? `${run.name} v${run.version}` : run.name,
          ].join("  "),
        )
        .join("\n"),
    );
    if (found.length === 0) say("Nothing has run yet.");
    if (found.length === MOST_RUNS) say(`These are the newest ${MOST_RUNS}.`);
  });
