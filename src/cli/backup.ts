import { randomUUID } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { type FileHandle, open, rename } from "node:fs/promises";
import { readLocalSettings } from "../config.ts";
import { Fault } from "../fault.ts";
import { backUp, restore } from "../store/backup.ts";
import { SCHEMA_VERSION } from "../store/migrations.ts";
import { lockForServer, withEngine } from "../store/open.ts";
import { isPresent } from "../store/settings.ts";
import { say } from "./terminal.ts";

function refuseExisting(path: string): void {
  if (existsSync(path)) throw new Fault("FILE_EXISTS", `${path} already exists. Name a new file.`);
}

/** Writes aside and then renames, so that a file with this name is always whole. */
async function writeWhole<T>(path: string, fill: (file: FileHandle) => Promise<T>): Promise<T> {
  refuseExisting(path);
  // A name of its own keeps two backups that run at once out of one file.
  const partial = `${path}.${randomUUID().slice(0, 8)}.partial`;
  process.once("exit", () => rmSync(partial, { force: true }));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(1));
  const file = await open(partial, "wx", 0o600);
  const result = await fill(file)
    .then((filled) => file.sync().then(() => filled))
    .finally(() => file.close());
  refuseExisting(path);
  await rename(partial, path);
  return result;
}

export async function backup(path: string): Promise<void> {
  const settings = readLocalSettings(process.env);
  const missing = new Fault("STORE_MISSING", "There is no store to back up. Check RECIPEBOT_DATA_DIR or DATABASE_URL.");
  if (!isPresent(settings)) throw missing;
  const rows = await withEngine(settings, async (engine) => {
    if ((await engine.version()) === 0) throw missing;
    return writeWhole(path, (file) => backUp(engine, (line) => file.appendFile(`${line}\n`)));
  });
  say(`Wrote ${rows} rows to ${path}.`);
}

/** `readline` reads a thousand lines ahead, however long they are. */
async function* readLines(file: FileHandle): AsyncGenerator<string> {
  let line = "";
  for await (const chunk of file.createReadStream({ encoding: "utf8", autoClose: false })) {
    const [rest, ...begun] = String(chunk).split("\n");
    line += rest;
    for (const next of begun) {
      yield line.endsWith("\r") ? line.slice(0, -1) : line;
      line = next;
    }
  }
  if (line) yield line;
}

export async function restoreFrom(path: string): Promise<void> {
  const settings = readLocalSettings(process.env);
  const file = await open(path);
  const rows = await withEngine(settings, async (engine) => {
    const version = await engine.version();
    const upgrades = version > 0 && version < SCHEMA_VERSION;
    const unlock = upgrades ? await lockForServer(settings, "Stop it first: restoring upgrades the store.") : undefined;
    return restore(engine, readLines(file)).finally(unlock);
  }).finally(() => file.close());
  say(`Restored ${rows} rows from ${path}.`);
}
