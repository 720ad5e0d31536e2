import { toName } from "../recipe/name.ts";
import { type Details, headingOf, toWritten, type Written } from "../recipe/written.ts";
import { frontmatterOf, hasFrontmatter } from "./frontmatter.ts";
import { conflictIn } from "./lines.ts";
import { hasOtherScript } from "./playbook-folder.ts";

/** Empty if no name can be made of it. */
export const nameFrom = (text = ""): string => (hasOtherScript(text) ? "" : toName(text));

/** A file's name says nothing when it is the one that all such files have. */
const nameOfFile = (file = ""): string =>
  nameFrom(file.replace(/\.\w{1,10}$/, "")).replace(/^(?:skill|recipe|readme|untitled)(?:-\d+)?$/, "");

/**
 * A text as a playbook. What its frontmatter leaves out comes from `known`, and a name at last from the file or the
 * heading. Throws the `LineFault` that the same text would have in a folder.
 */
export function readWritten(text: string, known: Partial<Details> = {}, file?: string): Written {
  const conflict = conflictIn(text);
  if (conflict) throw conflict;
  const { fields, body = text } = hasFrontmatter(text) ? frontmatterOf(text) : {};
  return toWritten({
    name: nameFrom(fields?.name?.value) || known.name || nameOfFile(file) || nameFrom(headingOf(body)),
    description: fields?.description?.value || known.description || "",
    triggers: fields?.triggers?.value ?? known.triggers ?? [],
    frontmatter: text.slice(0, text.length - body.length),
    body,
  });
}
