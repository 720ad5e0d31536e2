import { readdirSync, readFileSync } from "node:fs";
import { extname, join, parse } from "node:path";
import YAML from "yaml";
import { Fault, messageOf } from "../fault.ts";
import { bundled } from "../package.ts";
import { type Pattern, parsePattern } from "../recipe/patterns.ts";

const BUNDLED = bundled("patterns");
const EXTENSIONS = [".yml", ".yaml", ".json"];

function patternFiles(dir: string): string[] {
  try {
    return readdirSync(dir)
      .filter((file) => !file.startsWith(".") && EXTENSIONS.includes(extname(file).toLowerCase()))
      .sort()
      .map((file) => join(dir, file));
  } catch (cause) {
    const message = `The patterns folder ${dir} cannot be read (${messageOf(cause)}). Create it, or correct \`patternsDir\`.`;
    throw new Fault("PATTERN_INVALID", message, { cause });
  }
}

function readPattern(path: string): Pattern {
  try {
    return parsePattern(parse(path).name, YAML.parse(readFileSync(path, "utf8")));
  } catch (cause) {
    throw new Fault("PATTERN_INVALID", `${path}: ${messageOf(cause)}`, { cause });
  }
}

/** The bundled patterns and those in the team's folder, which win on the same id. */
export function loadPatterns(dir?: string): Pattern[] {
  const patterns = [...patternFiles(BUNDLED), ...(dir ? patternFiles(dir) : [])].map(readPattern);
  return [...new Map(patterns.map((pattern) => [pattern.id, pattern])).values()];
}
