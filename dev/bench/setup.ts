// What a section sets up: scratch folders, plain JavaScript programs, and things to stop when it ends.
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { bundled } from "../../src/package.ts";

const root = mkdtempSync(join(tmpdir(), "recipebot-bench-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));
symlinkSync(bundled("node_modules"), join(root, "node_modules"), "junction");

export const scratch = (): string => mkdtempSync(join(root, "dir-"));

/** Compiles a file of `plain/`, so that it runs with no TypeScript loader. Packages load as they do for Recipebot. */
export function plain(name: "bare-bolt" | "gray-matter-bolt" | "replying-bolt" | "probe" | "meter"): string {
  const outfile = join(root, `${name}.mjs`);
  const entryPoints = [bundled(`dev/bench/plain/${name}.ts`)];
  buildSync({ entryPoints, outfile, bundle: true, packages: "external", platform: "node", format: "esm" });
  return outfile;
}

const stops: (() => unknown)[] = [];

export const atEnd = (stop: () => unknown): void => void stops.push(stop);

export async function stopAll(): Promise<void> {
  for (const stop of stops.splice(0).reverse()) await stop();
}
