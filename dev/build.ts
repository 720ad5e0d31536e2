import { execSync } from "node:child_process";
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { recipeJsonSchema } from "../src/recipe/json-schema.ts";

rmSync("dist", { recursive: true, force: true });
execSync("tsc -p tsconfig.build.json", { stdio: "inherit" });
chmodSync("dist/cli/main.js", 0o755);
writeFileSync("dist/recipe.schema.json", `${JSON.stringify(recipeJsonSchema(), null, 2)}\n`);
