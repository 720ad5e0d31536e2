import { isMap, isScalar, LineCounter, parseDocument } from "yaml";
import { messageOf } from "../fault.ts";
import { LineFault } from "./lines.ts";
import { withValuesQuoted } from "./quoting.ts";

/** The fields of the frontmatter that the catalog reads. */
export interface Fields {
  name?: ValueOnLine<string>;
  description?: ValueOnLine<string>;
  triggers?: ValueOnLine<string[]>;
  version?: ValueOnLine<string>;
}
type ValueOnLine<Value = unknown> = { line: number; value: Value };

const PHRASE_KEY = /^(?:keyword|phrase|pattern|command|example|trigger|value|primary|secondary)s?$/;
const PHRASE = /(?:"([^"]*)"|'([^']*)'|“([^“”]*)”)(?=[ \t]*(?:[,，、\n]|$))|[^\s,，、][^,，、\n]*/g;
/** An alias can make a list hold itself. */
const MAX_TRIGGER_DEPTH = 8;

/** Reads the lines of the frontmatter whose opening `---` is the first of them, on `firstLine`. */
export function readFields(lines: string[], firstLine: number): Fields {
  const source = withValuesQuoted(lines, firstLine);
  const lineCounter = new LineCounter();
  // The failsafe schema keeps `1.10` and `9:30` as they were typed.
  const options = { schema: "failsafe", merge: true, uniqueKeys: false, prettyErrors: false, lineCounter };
  const document = parseDocument(source, options);
  const lineAt = (offset = 0) => firstLine + lineCounter.linePos(offset).line - 1;
  const [error] = document.errors;
  if (error) {
    const message = `This line is not YAML: ${error.message}. Check its indentation, quotes and brackets.`;
    // The place that is reported includes any comments above the fault.
    const comments = /^(?:\s*#.*\n)*/.exec(source.slice(error.pos[0]))?.[0] ?? "";
    throw new LineFault(lineAt(error.pos[0] + comments.length), message);
  }
  let data: unknown;
  try {
    data = document.toJS({ mapAsMap: true });
  } catch (cause) {
    throw new LineFault(firstLine, `The frontmatter's YAML aliases cannot be used: ${messageOf(cause)}.`);
  }

  /** A field of a map, whatever the case of its key. One that `<<` merged in has no line of its own. */
  function field(map: unknown, node: unknown, name: string): ValueOnLine | undefined {
    const isIt = (key: unknown) => String(key).toLowerCase() === name;
    const [line = firstLine, again] = (isMap(node) ? node.items : []).flatMap(({ key }) =>
      isScalar(key) && isIt(key.value) ? lineAt(key.range?.[0]) : [],
    );
    if (again) throw new LineFault(again, `\`${name}\` is also on line ${line}. Keep one of the two.`);
    const found = map instanceof Map ? [...map].find(([key]) => isIt(key)) : undefined;
    return found && { line, value: found[1] };
  }
  const own = (name: string) => field(data, document.contents, name);
  const ownOrMetadata = (name: string) => own(name) ?? field(own("metadata")?.value, document.get("metadata"), name);
  return {
    name: asText("name", own("name")),
    description: asText("description", own("description")),
    triggers: asPhrases(ownOrMetadata("triggers")),
    version: asText("version", ownOrMetadata("version")),
  };
}

function asText(name: string, field?: ValueOnLine): ValueOnLine<string> | undefined {
  if (!field) return undefined;
  const value = field.value ?? "";
  if (typeof value === "string") return { ...field, value: value.trim() };
  throw new LineFault(field.line, `\`${name}\` must be text. Write it after the colon.`);
}

/** A list, text with commas, or either under keys such as `keywords:`, as other tools' formats have them. */
function asPhrases(field?: ValueOnLine): ValueOnLine<string[]> | undefined {
  if (!field) return undefined;
  const { line, value: all } = field;

  function phrasesIn(value: unknown, depth: number): string[] {
    if (depth > MAX_TRIGGER_DEPTH) throw new LineFault(line, "`triggers` is nested too deeply. Make it one list.");
    if (typeof value === "string") return [value.replace(/^“([^“”]*)”$/, "$1")];
    if (Array.isArray(value)) return value.flatMap((item) => phrasesIn(item, depth + 1));
    const entries = value instanceof Map ? [...value] : [];
    return entries.flatMap(([key, inner]) => {
      if (PHRASE_KEY.test(key)) return phrasesIn(inner, depth + 1);
      // `- review: the code` is a phrase with a colon in it.
      const isPhrase =
        depth > 0 && entries.length === 1 && typeof inner === "string" && !/^(?:type|name|id)$/.test(key);
      return isPhrase ? `${key}: ${inner}` : [];
    });
  }
  const phrases =
    typeof all === "string"
      ? Array.from(
          all
            .replace(/^(?:null|~)$/, "")
            .replace(/^[-*•] /gm, "")
            .matchAll(PHRASE),
          (match) => match[1] ?? match[2] ?? match[3] ?? match[0],
        )
      : phrasesIn(all, 0);
  return { line, value: [...new Set(phrases.map((phrase) => phrase.trim()))].filter(Boolean) };
}
