import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** A file or folder that ships with Recipebot, wherever it is installed. */
export const bundled = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

export const version = (): string => JSON.parse(readFileSync(bundled("package.json"), "utf8")).version;
