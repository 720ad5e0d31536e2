// Where playbooks are looked for in the playbooks' folder, which may hold whole repositories or be one.

import { type Dirent, lstatSync, readdirSync, realpathSync } from "node:fs";
import { basename, join, posix, sep } from "node:path";
import { frontmatterOf } from "./frontmatter.ts";
import { type Folder, isHidden, MAIN_FILES, mainFileAmong, readFolder, statOf } from "./playbook-folder.ts";
import { readText, unreadable } from "./text-file.ts";
import type { Problem } from "./types.ts";

/** `clone/plugins/NAME/skills/CATEGORY/NAME` is six deep. */
const MAX_DEPTH = 8;
/** In each top folder, not counting playbooks. A link to a whole disk must not hold up the start. */
const MAX_SEARCHED = 10_000;

/** Hidden, yet where some collections keep what they publish. */
const HIDDEN_CATEGORY = /^\.(?:curated|experimental|system)$/;
/** The skills in these are there to be tested on. */
const FIXTURES = /^(?:_*fixtures_*|testdata)$/;
const USUAL_FOLDER = /^(?:assets|bin|dist|docs?|examples|hooks|images|lib|scripts|spec|src|templates|tests?|tools)$/i;
const USUAL_FILE =
  /^(?:readme|licen[cs]e|changelog|contributing|code.of.conduct|security|notice|third.party|agents|claude|gemini|_?index)(?:[._-].*)?\.md$/i;

/** A playbook, something that looks like a failed attempt at one, or nothing: a step after which to pause. */
export type Finding = { folder: Folder } | { stray: Problem } | undefined;

/** Gives what was read from this place before, if it has not changed since. */
type Unchanged = (place: string) => Folder | undefined;

/** Everything under `root`. A playbook's own subfolders are not searched. */
export function* findPlaybooks(root: string, unchanged: Unchanged = () => undefined): Generator<Finding> {
  let entries: Dirent[];
  try {
    entries = readdirSync(root, { withFileTypes: true });
  } catch (error) {
    return yield stray(basename(root), unreadable(`the playbooks' folder ${root}`, error).message);
  }
  const main = mainFileAmong(fileNames(entries));
  if (main)
    yield stray(basename(root), `${main} lies directly in the playbooks' folder. Give it a folder of its own there.`);

  const empty: string[] = [];
  const depths = new Set<number>();
  for (const entry of entries) {
    const isFolder = entry.isSymbolicLink() ? !statOf(join(root, entry.name))?.isFile() : entry.isDirectory();
    const top = isFolder && placeToSearch("", entry.name);
    if (!top) continue;
    let isEmpty = true;
    for (const finding of searchTopFolder(root, top, unchanged)) {
      if (finding) isEmpty = false;
      if (finding && "folder" in finding) depths.add(depthOf(finding.folder.place));
      yield finding;
    }
    if (isEmpty && !isHidden(entry.name) && !USUAL_FOLDER.test(top)) empty.push(top);
  }
  // A repository that keeps its playbooks further down has other uses for its top.
  const hasOtherUses = isRepository(entries) && depths.size > 0 && !depths.has(1);
  const none = `The folder has no RECIPE.md or SKILL.md, down to ${MAX_DEPTH} levels. Add one, or move the folder out.`;
  if (!hasOtherUses) yield* empty.map((top) => stray(top, none));
  yield* looseFiles(root, "", entries, hasOtherUses);
}

function* searchTopFolder(root: string, top: string, unchanged: Unchanged): Generator<Finding> {
  const places = [top];
  /** The folders in which no playbook has been found yet, with what they hold. */
  const held = new Map<string, Dirent[]>();
  let searched = 0;
  for (const place of places) {
    const found = unchanged(place) ?? lookAt(root, place);
    if (!Array.isArray(found)) {
      yield { folder: found };
      const parent = posix.dirname(place);
      const beside = held.get(parent);
      if (beside) yield* looseFiles(root, parent, beside, isRepository(beside));
      held.delete(parent);
      continue;
    }
    if (place === top && isWithin(realPath(root), realPath(join(root, top))))
      return yield stray(top, "This link leads back to the playbooks' folder, or above it. Remove it.");
    if (++searched > MAX_SEARCHED)
      return yield stray(top, "Only its first 10,000 folders were searched. Keep just the part with the playbooks.");
    held.set(place, found);
    for (const entry of found) {
      const next = (entry.isDirectory() || entry.isSymbolicLink()) && placeToSearch(place, entry.name);
      if (!next || depthOf(next) > MAX_DEPTH || FIXTURES.test(entry.name)) continue;
      if (entry.isDirectory() && (!isHidden(entry.name) || isRealFolder(join(root, next)))) places.push(next);
      else yield linkOut(root, top, next);
    }
    yield;
  }
}

/** The playbook at this place, or else what the folder holds. */
function lookAt(root: string, place: string): Folder | Dirent[] {
  const path = join(root, place);
  let entries: Dirent[];
  try {
    entries = readdirSync(path, { withFileTypes: true });
  } catch {
    // Reading it as a playbook gives the reason. An agent's hidden folder need not have a `skills`.
    return place.includes("/") && !statOf(path)?.isDirectory() ? [] : readFolder(path, place);
  }
  const main = mainFileAmong(entries.map(({ name }) => name));
  if (!main) return entries;
  const folder = readFolder(path, place);
  if (folder.listing || !place.includes("/")) return folder;
  // Inside a repository, a `recipe.md` that is no playbook is just a document, and a linked SKILL.md mirrors another.
  const target = realPath(join(path, main));
  const isMirror = !isWithin(target, realPath(path)) && isWithin(target, realPath(root));
  return MAIN_FILES.includes(main) && !(isMirror && MAIN_FILES.includes(basename(target))) ? folder : entries;
}

/** Agents keep skills in a hidden folder of their own, as in `.claude/skills`. Nothing else in one is looked at. */
function placeToSearch(parent: string, name: string): string | undefined {
  const place = posix.join(parent, name);
  if (!isHidden(name) || (parent && HIDDEN_CATEGORY.test(name))) return place;
  return /^\.[^.]/.test(name) && name !== ".git" ? `${place}/skills` : undefined;
}

/** Links below the top are not followed: one that stays inside leads to what is found anyway. */
const isRealFolder = (path: string): boolean => statOf(path, lstatSync)?.isDirectory() === true;

function linkOut(root: string, top: string, place: string): Finding {
  const target = realPath(join(root, place));
  if (isWithin(target, realPath(root)) || isWithin(target, realPath(join(root, top)))) return undefined;
  if (!MAIN_FILES.some((main) => statOf(join(root, place, main)))) return undefined;
  return stray(place, "This link leads out of the playbooks' folder. Only a link at the top of that folder may.");
}

/** Where documents are to be expected, only a file that names and describes itself was meant as a playbook. */
function looseFiles(root: string, parent: string, entries: Dirent[], amongDocuments: boolean): Finding[] {
  return fileNames(entries).flatMap((name) => {
    const place = posix.join(parent, name);
    if (!/\.md$/i.test(name) || isHidden(name) || USUAL_FILE.test(name) || mainFileAmong([name])) return [];
    const isDocument = amongDocuments || (parent && /^[A-Z\d_-]+\.md$/.test(name));
    if (isDocument && !describesItself(join(root, place))) return [];
    const fix = `Move this file to ${name.slice(0, -".md".length)}/SKILL.md, or move it out.`;
    return stray(place, `A playbook needs a folder of its own. ${fix}`);
  });
}

function describesItself(path: string): boolean {
  try {
    const { name, description } = frontmatterOf(readText(path)).fields;
    return Boolean(name && description);
  } catch {
    return false;
  }
}

const stray = (folder: string, message: string): Finding => ({ stray: { folder, message } });
const fileNames = (entries: Dirent[]): string[] => entries.filter((entry) => entry.isFile()).map(({ name }) => name);
const isRepository = (entries: Dirent[]): boolean => entries.some(({ name }) => name === ".git");
export const depthOf = (place: string): number => place.split("/").length;
const isWithin = (path: string, folder: string): boolean => join(path, sep).startsWith(join(folder, sep));

/** A dead link stands for itself. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
