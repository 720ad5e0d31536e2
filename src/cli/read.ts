import { type JsonOption, print, printJson, say, withServices } from "./terminal.ts";

export const list = ({ json }: JsonOption): Promise<void> =>
  withServices(async ({ catalog }) => {
    await catalog.sync();
    const [recipes, problems] = [catalog.list(), catalog.problems()];
    if (json) return printJson({ recipes, problems });
    const width = recipes.reduce((widest, { name }) => Math.max(widest, name.length), 0);
    print(
      recipes.map(({ name, description }) => `${name.padEnd(width)}  ${description.replace(/\s+/g, " ")}`).join("\n"),
    );
    say(problems.map(({ folder, message }) => `problem in ${folder}: ${message}`).join("\n"));
  });

export const show = (name: string, file?: string): Promise<void> =>
  withServices(async ({ catalog, noteLoad }) => {
    await catalog.sync();
    process.stdout.write(catalog.read(catalog.resolve(name) ?? name, file || undefined));
    noteLoad(name);
  });

export const patterns = ({ json }: JsonOption): Promise<void> =>
  withServices(async (services) => {
    const all = await services.patterns();
    if (json)
      printJson(
        all.map(({ id, title, description, parameters, example }) => ({ id, title, description, parameters, example })),
      );
    else print(all.map(({ id, title, description }) => `${id}: ${title}\n  ${description}`).join("\n"));
  });
