// The build replaces this module with the text that it gives, so an installed Recipebot needs no esbuild.
import { buildSync } from "esbuild";

const { outputFiles } = buildSync({
  absWorkingDir: import.meta.dirname,
  entryPoints: ["runtime/main.ts"],
  bundle: true,
  write: false,
  format: "esm",
  platform: "node",
  target: "node20",
  banner: {
    js: "// Written by Recipebot. The workflow calls it as: node main.mjs COMMAND [JOB]. It needs only Node 20.17.",
  },
});

/** `runtime/`, with what it uses of `recipe/`, as the one file that an export carries. */
export const SCRIPT = outputFiles.map(({ text }) => text).join("");
