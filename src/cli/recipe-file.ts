import { readText } from "../catalog/text-file.ts";
import { Fault, messageOf } from "../fault.ts";

/** The recipe in a JSON file, which may also be what `draft --json` printed. */
export function readRecipeFile(path: string): unknown {
  const text = readText(path);
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value && "ok" in value && "recipe" in value ? value.recipe : value;
  } catch (cause) {
    // The parser's message can quote the file, and a credential with it.
    const why = messageOf(cause).replace(/, (\.\.\.)?".*/s, "");
    const position = /position (\d+)/.exec(why)?.[1];
    const where = position ? `${path}, line ${text.slice(0, Number(position)).split("\n").length},` : path;
    throw new Fault(
      "FILE_NOT_JSON",
      `${where} is not valid JSON: ${why}. JSON has no comments, single quotes or trailing commas.`,
      { cause },
    );
  }
}
