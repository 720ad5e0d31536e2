import { execSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { build, type Plugin } from "esbuild";
import { SCRIPT } from "../src/export/actions/script.ts";
import { recipeJsonSchema } from "../src/recipe/json-schema.ts";

const finishedScript: Plugin = {
  name: "finished-script",
  setup: ({ onLoad }) =>
    onLoad({ filter: /actions[\\/]script\.ts$/ }, () => ({
      contents: `export const SCRIPT = ${JSON.stringify(SCRIPT)}`,
    })),
};

rmSync("dist", { recursive: true, force: true });
// Everything lands directly in dist/, one folder below the package's root, as src/package.ts expects.
await build({
  entryPoints: { recipebot: "src/cli/main.ts", index: "src/index.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  plugins: [finishedScript],
});
execSync("tsc -p tsconfig.build.json", { stdio: "inherit" });
writeFileSync("dist/recipe.schema.json", `${JSON.stringify(recipeJsonSchema(), null, 2)}\n`);
