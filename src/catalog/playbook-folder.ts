import { type Dirent, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { join, sep } from "node:path";
import { Fault } from "../fault.ts";
import { toName } from "../recipe/name.ts";
import { type Frontmatter, frontmatterOf } from "./frontmatter.ts";
import { conflictIn, LineFault } from "./lines.ts";
import { readText, unreadable } from "./text-file.ts";
import type { Listing, Problem } from "./types.ts";

/** One playbook's folder, as it was when it was read. It has a listing or a problem. */
export interface Folder {
  /** Empty if no name can be made of the folder's. */
  name: string;
  /** Where it is in the playbooks' folder, such as `ops/rotate-logs`. */
  place: string;
  path: string;
  /** `RECIPE.md` or `SKILL.md`. */
  file?: string;
  listing?: Listing;
  problem?: Problem;
  /** Harmless, but worth telling the author. */
  notes?: Problem[];
  /** How each path looked when it was read, to tell later whether it changed. */
  stamps: Map<string, string>;
  files?: string[];
}

export const MAIN_FILES = ["RECIPE.md", "SKILL.md"];
export const MAX_FILES = 1000;

/** One in the usual case wins, since a skill may have a `recipe.md` among its other files. */
export const mainFileAmong = (names: string[]): string | undefined =>
  MAIN_FILES.find((main) => names.includes(main)) ??
  MAIN_FILES.map((main) => names.find((name) => name.toLowerCase() === main.toLowerCase())).find(Boolean);

export const isHidden = (name: string): boolean =>
  name.startsWith(".") || name === "node_modules" || name === "__MACOSX";

/** `toName` would drop such letters, and what is left is not what was meant. */
export const hasOtherScript = (text: string): boolean => /(?!\p{Script=Latin})\p{L}/u.test(text);

/** A repository that is one skill often keeps it in `skill/`, which says nothing, so it goes by the folder above. */
export function nameAt(place: string): string {
  const own = place.split("/").findLast((part) => !/^(?:\..*|skills?)$/i.test(part)) ?? place;
  return hasOtherScript(own) ? "" : toName(own);
}

/** Never throws: what is wrong becomes the folder's problem. */
export function readFolder(path: string, place: string): Folder {
  const folder: Folder = { name: nameAt(place), place, path, stamps: new Map() };
  try {
    stamp(folder, "");
    const file = mainFileAmong(readdirSync(path));
    if (!file)
      throw new Fault("PLAYBOOK_INVALID", "The folder has no RECIPE.md or SKILL.md. Add one, or move the folder out.");
    folder.file = file;
    if (!folder.name)
      throw new Fault(
        "PLAYBOOK_INVALID",
        "A name needs Latin letters or digits. Rename the folder, say to weekly-digest.",
      );
    const text = readFile(folder, file);
    const conflict = conflictIn(text);
    if (conflict) throw conflict;
    addListing(folder, file, frontmatterOf(text));
  } catch (error) {
    const line = error instanceof LineFault ? error.line : undefined;
    folder.problem = { folder: place, message: unreadable("the folder", error).message, file: folder.file, line };
  }
  return folder;
}

export const hasChanged = ({ stamps }: Folder): boolean => [...stamps].some(([path, then]) => stampOf(path) !== then);

/** The folder's other files: no dotfiles, and no links that lead out of it. */
export function filesOf(folder: Folder): string[] {
  folder.files ??= listFiles(folder).sort();
  return folder.files;
}

export function readFile(folder: Folder, file: string): string {
  stamp(folder, file);
  return readText(confined(folder, file), file);
}

function addListing(folder: Folder, file: string, { fields, line, possibleTitle }: Frontmatter): void {
  function need(key: keyof typeof fields, example: string): void {
    if (fields[key]?.value.length) return;
    throw new LineFault(fields[key]?.line ?? line, `The frontmatter has no \`${key}\`. Add \`${key}: ${example}\`.`);
  }
  function note(line: number, message: string): void {
    folder.notes = [...(folder.notes ?? []), { folder: folder.place, message, file, line }];
  }

  const isSkill = file.toLowerCase() === "skill.md";
  if (!isSkill) need("name", folder.name);
  need("description", "what this playbook does");
  if (!isSkill) need("triggers", '["a phrase that finds it"]');
  const { name, description, triggers, version } = fields;
  folder.listing = { name: folder.name, description: description?.value ?? "", triggers: triggers?.value ?? [] };
  if (version?.value) folder.listing.version = version.value;
  if (name?.value !== folder.name) {
    note(
      name?.line ?? line + 1,
      `The playbook is listed under its folder's name. Write \`name: ${folder.name}\` to match.`,
    );
  }
  if (possibleTitle)
    note(possibleTitle, "This line is read as a comment. If it is a heading, add a --- line above it.");
}

function listFiles(folder: Folder): string[] {
  const files: string[] = [];
  const prefixes = [""];
  for (const prefix of prefixes) {
    stamp(folder, prefix);
    for (const entry of entriesIn(join(folder.path, prefix))) {
      const file = prefix + entry.name;
      if (isHidden(entry.name) || file === folder.file) continue;
      if (entry.isDirectory() && prefixes.length < MAX_FILES) prefixes.push(`${file}/`);
      else if (entry.isFile() || (statOf(join(folder.path, file))?.isFile() && targetOf(folder, file)))
        files.push(file);
      if (files.length === MAX_FILES) return files;
    }
  }
  return files;
}

function confined(folder: Folder, file: string): string {
  let target: string | undefined;
  try {
    target = targetOf(folder, file);
  } catch (error) {
    throw unreadable(file, error);
  }
  if (target) return target;
  throw new Fault(
    "FILE_NOT_FOUND",
    `${file} is a link to a hidden file or out of its folder. Put the file itself there.`,
  );
}

function targetOf(folder: Folder, file: string): string | undefined {
  const root = realpathSync.native(folder.path) + sep;
  const target = realpathSync.native(join(folder.path, file));
  return target.startsWith(root) && !target.slice(root.length).split(sep).some(isHidden) ? target : undefined;
}

function entriesIn(path: string): Dirent[] {
  try {
    return readdirSync(path, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Taken before the read, so that a write in between shows as a change. */
function stamp(folder: Folder, file: string): void {
  const path = join(folder.path, file);
  if (!folder.stamps.has(path)) folder.stamps.set(path, stampOf(path));
}

function stampOf(path: string): string {
  const stats = statOf(path);
  return stats ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() : "missing";
}

export function statOf(path: string, stat = statSync): Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
