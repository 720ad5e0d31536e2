import { basename } from "node:path";
import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { pacer, waitAtMost } from "../deadline.ts";
import { depthOf, type Finding, findPlaybooks, realPath } from "./layout.ts";
import { type Folder, hasChanged } from "./playbook-folder.ts";
import type { Problem } from "./types.ts";

const RESCAN_AFTER_MS = 1000;
const STALE_AFTER_MS = 1800;
const LONGEST_WAIT_MS = 1500;

/**
 * The playbook folders under `dir`. They are compared with the disk when someone asks, not when the system reports a
 * change: that costs nothing while idle, needs no inotify watches, and sees through swapped links and network mounts.
 */
export class FolderScanner {
  /** The folder that has each name, whether or not it loads. */
  byName = new Map<string, Folder>();
  /** In order of place. */
  problems: Problem[] = [];
  #byPlace = new Map<string, Folder>();
  readonly #dir: string;
  readonly #onChange: (name?: string) => void;
  #scannedAt = performance.now();
  #scanning: Promise<void> | undefined;
  #closed = false;

  constructor(dir: string, onChange: (name?: string) => void) {
    this.#dir = dir;
    this.#onChange = onChange;
  }

  load(): void {
    this.#take([...findPlaybooks(this.#dir)]);
  }

  /** Resolves once `byName`, or `only` that folder, is under two seconds old. In steady use nobody waits. */
  async refresh(only = ""): Promise<void> {
    const age = performance.now() - this.#scannedAt;
    if (this.#closed || age < RESCAN_AFTER_MS) return;
    this.#scanning ??= this.#rescan().finally(() => {
      this.#scanning = undefined;
    });
    const wanted = this.byName.get(only);
    if (age <= STALE_AFTER_MS || (wanted?.listing && !hasChanged(wanted))) return;
    // On a slow disk an old answer is better than none: Slack waits for three seconds.
    await waitAtMost(LONGEST_WAIT_MS, this.#scanning);
  }

  close(): void {
    this.#closed = true;
  }

  async #rescan(): Promise<void> {
    await setImmediate();
    const started = performance.now();
    const pause = pacer();
    const findings: Finding[] = [];
    for (const finding of findPlaybooks(this.#dir, (place) => this.#unchanged(place))) {
      if (this.#closed) return;
      findings.push(finding);
      await pause();
    }
    this.#take(findings);
    this.#scannedAt = started;
  }

  #unchanged(place: string): Folder | undefined {
    const known = this.#byPlace.get(place);
    return known && !hasChanged(known) ? known : undefined;
  }

  #take(findings: Finding[]): void {
    const folders = findings.flatMap((finding) => (finding && "folder" in finding ? finding.folder : []));
    const strays = findings.flatMap((finding) => (finding && "stray" in finding ? finding.stray : []));
    const { byName: namesBefore, problems: problemsBefore } = this;
    this.#byPlace = new Map(folders.map((folder) => [folder.place, folder]));
    this.byName = new Map();
    for (const folder of folders) {
      const rival = this.byName.get(folder.name);
      if (folder.name && (!rival || precedence(folder, rival) < 0)) this.byName.set(folder.name, folder);
    }
    this.problems = [...strays, ...folders.flatMap((folder) => this.#problemOf(folder) ?? [])].sort(byFolder);

    for (const name of new Set([...namesBefore.keys(), ...this.byName.keys()]))
      if (namesBefore.get(name) !== this.byName.get(name)) this.#onChange(name);
    if (!isDeepStrictEqual(problemsBefore, this.problems)) this.#onChange();
  }

  #problemOf(folder: Folder): Problem | undefined {
    const holder = this.byName.get(folder.name) ?? folder;
    if (holder === folder) return folder.problem;
    if (realPath(holder.path) === realPath(folder.path)) return undefined;
    const message = `${holder.place} has the same name, ${folder.name}, and is used instead. Rename or remove one of the two.`;
    return { folder: folder.place, message };
  }
}

export const byFolder = (one: Problem, other: Problem): number => one.folder.localeCompare(other.folder, "en");

/** Which of two folders gets their name. A clone must never take it from a folder at the top. */
function precedence(one: Folder, other: Folder): number {
  const by = (rank: (folder: Folder) => number | boolean) => Number(rank(one)) - Number(rank(other));
  return (
    by(({ place }) => /(?:^|\/)\./.test(place)) ||
    by(({ place }) => depthOf(place)) ||
    by(({ place, name }) => basename(place) !== name) ||
    (one.place < other.place ? -1 : 1)
  );
}
