import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { pacer, waitAtMost } from "../deadline.ts";
import { type Folder, hasChanged, isPlaybookFolder, mainFileAmong, readFolder } from "./playbook-folder.ts";
import { unreadable } from "./text-file.ts";
import type { Problem } from "./types.ts";

const RESCAN_AFTER_MS = 1000;
const STALE_AFTER_MS = 1800;
const LONGEST_WAIT_MS = 1500;

/**
 * The playbook folders under `dir`. They are compared with the disk when someone asks, not when the system reports a
 * change: that costs nothing while idle, needs no inotify watches, and sees through swapped links and network mounts.
 */
export class FolderScanner {
  readonly byName = new Map<string, Folder>();
  /** What is wrong with `dir` itself. */
  problem: Problem | undefined;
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
    for (const name of this.#names()) this.#update(name);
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
    const names = new Set(this.#names());
    const pause = pacer();
    for (const name of new Set([...this.byName.keys(), ...names])) {
      if (this.#closed) return;
      if (names.has(name)) this.#update(name);
      else if (this.byName.delete(name)) this.#onChange(name);
      await pause();
    }
    this.#scannedAt = started;
  }

  #update(name: string): void {
    const known = this.byName.get(name);
    if (known && !hasChanged(known)) return;
    this.byName.set(name, readFolder(join(this.#dir, name), name));
    this.#onChange(name);
  }

  #names(): string[] {
    let names: string[] = [];
    let message: string | undefined;
    try {
      const entries = readdirSync(this.#dir, { withFileTypes: true });
      names = entries.filter((entry) => isPlaybookFolder(this.#dir, entry)).map((entry) => entry.name);
      const loose = mainFileAmong(entries.filter((entry) => entry.isFile()).map((entry) => entry.name));
      if (loose) message = `${loose} lies directly in the playbooks' folder. Give it a folder of its own there.`;
    } catch (error) {
      message = unreadable(`the playbooks' folder ${this.#dir}`, error).message;
    }
    if (message !== this.problem?.message) {
      this.problem = message ? { folder: basename(this.#dir), message } : undefined;
      this.#onChange();
    }
    return names;
  }
}
