import { existsSync } from "node:fs";
import { basename, join, posix, resolve } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { messageOf } from "../fault.ts";
import { FolderScanner } from "./folder-scanner.ts";
import { realPath } from "./layout.ts";
import { conflictIn, linesOutsideCode } from "./lines.ts";
import { type Folder, filesOf, MAX_FILES, readFile, readFolder } from "./playbook-folder.ts";
import type { Problem } from "./types.ts";

/** A Markdown link, a link definition, or a path in backticks that starts with `references/`. */
const REFERENCE =
  /\]\((?:<([^<>]{1,300})>|([^\s()]{1,300}))|^\[[^\]^]{1,100}\]: +(\S+\.\w+)$|`(references\/[^\s`]{1,300}\.\w+)`|`[^`]*`/g;
/** An address, an anchor, or a placeholder such as `{url}`. */
const NOT_A_FILE = /^(?:[a-z][a-z0-9+.-]*:|[#/~])|[{}<>*$]|^[^./]*$/i;

/**
 * Checks a folder of playbooks, or one playbook's own folder. Problems keep a playbook out; notes do not.
 * `served` is the folder that the catalog reads, which is never taken for one playbook.
 */
export function checkFolder(dir: string, served?: string): { problems: Problem[]; notes: Problem[] } {
  const path = resolve(dir);
  const single = readFolder(path, basename(path));
  const isSingle = single.file && !(served && realPath(served) === realPath(path));
  const all = new FolderScanner(path, () => {});
  if (!isSingle) all.load();
  const folders = isSingle ? [single] : [...all.byName.values()];
  if (folders.length === 0 && all.problems.length === 0) {
    const message = "There are no playbooks here. Each is a folder that holds a RECIPE.md or a SKILL.md.";
    return { problems: [], notes: [{ folder: single.place, message }] };
  }
  return {
    problems: isSingle && single.problem ? [single.problem] : all.problems,
    notes: folders.flatMap((folder) => (folder.listing && folder.file ? notesOn(folder, folder.file) : [])),
  };
}

function notesOn(folder: Folder, main: string): Problem[] {
  const pages = [main, ...filesOf(folder).filter((file) => file.endsWith(".md"))];
  const notes = pages.flatMap((file) => {
    try {
      const text = readFile(folder, file);
      const conflict = conflictIn(text);
      if (conflict) return { folder: folder.place, message: conflict.message, file, line: conflict.line };
      return danglingLinks(folder, file, text);
    } catch (error) {
      return { folder: folder.place, message: messageOf(error), file };
    }
  });
  if (filesOf(folder).length === MAX_FILES) {
    notes.push({ folder: folder.place, message: "Only the first 1,000 files are served. Move the others out." });
  }
  return [...(folder.notes ?? []), ...notes];
}

function danglingLinks(folder: Folder, file: string, markdown: string): Problem[] {
  const notes = new Map<string, Problem>();
  for (const [text, line] of linesOutsideCode(markdown)) {
    for (const match of text.matchAll(REFERENCE)) {
      const link = match[1] ?? match[2] ?? match[3] ?? match[4];
      if (!link || NOT_A_FILE.test(link) || notes.has(link)) continue;
      const message = faultOfLink(folder, match[4] ? "." : posix.dirname(file), link);
      if (message) notes.set(link, { folder: folder.place, message, file, line });
    }
  }
  return [...notes.values()];
}

function faultOfLink(folder: Folder, base: string, link: string): string | undefined {
  const target = posix.join(base, unescapeUrl(link.replace(/[#?].*/, "")));
  if (!existsSync(join(folder.path, target))) return `${link} does not exist. Add the file, or correct the link.`;
  if (target.startsWith("../")) return `${link} is outside this folder, so agents cannot load it as one of its files.`;
  return undefined;
}
