import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Format } from "../export/formats.ts";
import { exportRecipe } from "../export/index.ts";
import { Fault } from "../fault.ts";
import type { Recipe } from "../recipe/schema.ts";
import type { Services } from "../services.ts";
import { listVersions } from "../store/recipes.ts";
import { print, say, withServices } from "./terminal.ts";

interface Options {
  to: string;
  format: Format;
  all?: boolean;
  force?: boolean;
}

const EARLIER_VERSIONS = 20;

/** Git on Windows changes line ends, which is no change by a person. */
const withPlainLineEnds = (text?: string) => text?.replaceAll("\r\n", "\n");

/** Exports are deterministic, so a file that equals an earlier version's is untouched, and safe to replace. */
async function exportOne(services: Services, name: string, { to, format, force }: Options): Promise<void> {
  const { team, catalog } = services;
  const versions = await listVersions((await services.store()).db, name, 2 ** 31 - 1, EARLIER_VERSIONS);
  const build = ({ recipe, version }: { recipe: Recipe; version: number }) =>
    exportRecipe(recipe, format, { team, catalog, version });
  const [bundle, ...earlier] = versions.map(build);
  const errors = (await services.check(versions[0]?.recipe)).validationErrors;
  if (!bundle?.ok || errors.length > 0) {
    const reasons = [...errors, ...(bundle && !bundle.ok ? bundle.refusals : [])].map(
      ({ message, fix }) => `- ${message} ${fix}`,
    );
    throw new Fault("EXPORT_REFUSED", [`${name} cannot be exported as ${format}:`, ...reasons].join("\n"));
  }

  const ours = [bundle, ...earlier].flatMap((made) => (made.ok ? [made.files] : []));
  const onDisk = [...new Set(ours.flatMap(Object.keys))].filter((path) => existsSync(join(to, path)));
  function isUntouched(path: string): boolean {
    const text = withPlainLineEnds(readFileSync(join(to, path), "utf8"));
    return ours.some((files) => withPlainLineEnds(files[path]) === text);
  }
  const changed = onDisk.filter((path) => path in bundle.files && !isUntouched(path));
  if (changed.length > 0 && !force) {
    throw new Fault(
      "EXPORT_REFUSED",
      `${name} was not written, since it would overwrite changes in ${changed.join(", ")}. Add --force to overwrite them.`,
    );
  }
  for (const [path, text] of Object.entries(bundle.files)) {
    mkdirSync(dirname(join(to, path)), { recursive: true });
    writeFileSync(join(to, path), text);
    print(join(to, path));
  }
  for (const path of onDisk.filter((path) => !(path in bundle.files))) {
    const untouched = isUntouched(path);
    if (untouched) rmSync(join(to, path));
    say(
      `${join(to, path)} is no longer needed${untouched ? ", and was removed" : ". It has changes, so it was kept"}.`,
    );
  }
  say(
    [
      ...bundle.secrets.map((secret) => `Set the repository secret ${secret.name}: ${secret.why}`),
      ...bundle.notes,
    ].join("\n"),
  );
}

export const exportCommand = (typed: string | undefined, options: Options): Promise<void> =>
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
        `${name} ${what}. Saved recipes: ${saved.slice(0, 50).join(", ") || "none"}.`,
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
