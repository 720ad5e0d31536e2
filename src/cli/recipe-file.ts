import { getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { readText } from "../catalog/text-file.ts";
import { Fault } from "../fault.ts";

/** The recipe in a JSON file, which may have comments and trailing commas, or be what `draft --json` printed. */
export function readRecipeFile(path: string): unknown {
  const text = readText(path);
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    const tree = parseTree(text, errors, { allowTrailingComma: true });
    // Through JSON, since the parser's objects have no prototype.
    if (tree && errors.length === 0) value = JSON.parse(JSON.stringify(getNodeValue(tree)));
  } catch (cause) {
    throw new Fault("FILE_NOT_JSON", `${path} is nested too deeply to be a recipe.`, { cause });
  }
  const [first] = errors;
  if (first) {
    const before = text.slice(0, first.offset).split(/\r\n?|\n/);
    const why = printParseErrorCode(first.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    const where = `line ${before.length}, column ${(before.at(-1)?.length ?? 0) + 1}`;
    throw new Fault("FILE_NOT_JSON", `${path}, ${where}, is not JSON: ${why}.`);
  }
  return typeof value === "object" && value && "ok" in value && "recipe" in value ? value.recipe : value;
}
