import { statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { checkFolder } from "../catalog/check-folder.ts";
import type { Problem } from "../catalog/types.ts";
import { recipesDirOf } from "../config.ts";
import { Fault } from "../fault.ts";
import type { Findings } from "../recipe/checks/context.ts";
import { readRecipeFile } from "./recipe-file.ts";
import { findingLines, type JsonOption, print, printJson, say, withServices } from "./terminal.ts";

function report(data: object, lines: string[], errors: number, { json }: JsonOption): void {
  if (json) printJson(data);
  else print(lines.join("\n"));
  if (!json && errors === 0) say("No errors.");
  process.exitCode = errors > 0 ? 1 : 0;
}

export async function check(path: string, options: JsonOption): Promise<void> {
  const folder = /^(RECIPE|SKILL)\.md$/i.test(basename(path)) ? dirname(resolve(path)) : path;
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    const { problems, notes } = checkFolder(folder, recipesDirOf(process.env.RECIPEBOT_RECIPES_DIR));
    const describe =
      (level: string) =>
      ({ folder, file, line, message }: Problem) =>
        `${[[folder, file].filter(Boolean).join("/"), line].filter(Boolean).join(":")}: ${level}: ${message}`;
    return report(
      { problems, notes },
      [...problems.map(describe("error")), ...notes.map(describe("note"))],
      problems.length,
      options,
    );
  }
  await withServices(async (services) => {
    let findings: Findings;
    try {
      findings = await services.check(readRecipeFile(path));
    } catch (error) {
      if (!(error instanceof Fault && error.code === "FILE_NOT_JSON")) throw error;
      findings = {
        validationErrors: [{ code: error.code, path: "", message: error.message, fix: "Correct the file." }],
        warnings: [],
      };
    }
    report(findings, findingLines(findings), findings.validationErrors.length, options);
  });
}
