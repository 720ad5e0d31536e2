import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { checkContext } from "../catalog/check-context.ts";
import type { Format } from "../export/formats.ts";
import { hashesOf, hashesPath, hashOf, parseHashes, type Written } from "../export/hashes.ts";
import { exportRecipe } from "../export/index.ts";
import { Fault } from "../fault.ts";
import { findingText } from "../recipe/checks/findings.ts";
import { checkEntry } from "../recipe/checks/written.ts";
import type { Services } from "../services.ts";
import { listVersions } from "../store/recipes.ts";
import { print, say, withServices } from "./terminal.ts";

interface ExportOptions {
  to: string;
  format: Format;
  all?: boolean;
  force?: boolean;
}

const read = (to: string, path: string) =>
  existsSync(join(to, path)) ? readFileSync(join(to, path), "utf8") : undefined;

/** For each of these files that is there: whether it is as an export wrote it. */
function findUntouched(to: string, written: Written[]): Map<string, boolean> {
  const untouched = new Map<string, boolean>();
  for (const [path, hash] of written) {
    const text = read(to, path);
    if (text !== undefined) untouched.set(path, untouched.get(path) || hashOf(text) === hash);
  }
  return untouched;
}

async function exportOne(services: Services, name: string, { to, format, force }: ExportOptions): Promise<void> {
  const { team, catalog } = services;
  const [latest] = await listVersions((await services.store()).db, name, 2 ** 31 - 1, 1);
  const bundle = latest && exportRecipe(latest.recipe, format, { team, catalog, version: latest.version });
  const errors =
    bundle?.ok === false
      ? bundle.refusals
      : (await checkEntry(latest?.recipe, checkContext(services))).validationErrors;
  if (!bundle?.ok || errors.length > 0) {
    const reasons = errors.map((error) => `- ${findingText(error)}`);
    throw new Fault("EXPORT_REFUSED", [`${name} cannot be exported as ${format}:`, ...reasons].join("\n"));
  }

  const record = hashesPath(name, format);
  const recorded = parseHashes(name, format, read(to, record) ?? "");
  const written = [...hashesOf(bundle.files), ...(recorded ?? [])].filter(([path]) => path !== record);
  const untouched = findUntouched(to, written);
  const changed = Object.keys(bundle.files)
    .filter((path) => untouched.get(path) === false)
    .join(", ");
  if (changed && !force) {
    const why = recorded
      ? `it would overwrite changes in ${changed}. Add --force to overwrite them.`
      : `it may overwrite changes in ${changed}: without the hashes in ${record}, a person's change cannot be told from an earlier export. Look at their history, and add --force to overwrite them.`;
    throw new Fault("EXPORT_REFUSED", `${name} was not written, since ${why}`);
  }

  // Removals come first and the hashes last, so that an export that was cut short can be run again.
  for (const [path, isUntouched] of untouched) {
    if (path in bundle.files) continue;
    if (isUntouched) rmSync(join(to, path));
    say(
      `${join(to, path)} is no longer needed${isUntouched ? ", and was removed" : ". It has changes, so it was kept"}.`,
    );
  }
  for (const [path, text] of Object.entries(bundle.files)) {
    mkdirSync(dirname(join(to, path)), { recursive: true });
    writeFileSync(join(to, path), text);
    print(join(to, path));
  }
  say(
    [
      ...bundle.secrets.map((secret) => `Set the repository secret ${secret.name}: ${secret.why}`),
      ...bundle.notes,
    ].join("\n"),
  );
}

export const exportCommand = (typed: string | undefined, options: ExportOptions): Promise<void> =>
  withServices(async (services) => {
    const { catalog } = services;
    if (Boolean(typed) === Boolean(options.all)) throw new Fault("USAGE", "Name one recipe, or use --all.");
    await catalog.sync();
    const saved = catalog.list().flatMap(({ name }) => (catalog.isSaved(name) ? [name] : []));
    const name = typed && (catalog.resolve(typed) ?? typed);
    if (name && !saved.includes(name)) {
      const what = catalog.find(name) ? "is a playbook folder, which you can copy as it is" : "is not in the catalog";
      throw new Fault(
        "RECIPE_NOT_FOUND",
        catalog.whyBroken(name) ?? `${name} ${what}. Saved recipes: ${saved.slice(0, 50).join(", ") || "none"}.`,
      );
    }
    if (saved.length === 0) say("There are no saved recipes to export.");
    for (const one of name ? [name] : saved) {
      await exportOne(services, one, options).catch((error: unknown) => {
        if (!(error instanceof Fault)) throw error;
        say(error.message);
        process.exitCode = 1;
      });
    }
  });
