// The ways in which the SQLite file is opened.
import { accessSync, constants, existsSync, mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import Database from "better-sqlite3";
import { codeOf, Fault, messageOf } from "../fault.ts";

export const BUSY_MS = 2000;

/** Loads better-sqlite3's compiled part, which an install without scripts or another Node leaves unusable. */
export function loadBinding(): void {
  // Read once, as the binding loads. Only a URI can ask for `immutable`.
  process.env.SQLITE_USE_URI ??= "1";
  try {
    new Database(":memory:").close();
  } catch (cause) {
    const why = messageOf(cause).split(/\n| Tried:/)[0];
    const wayOut = "Run `npm rebuild better-sqlite3` with install scripts allowed, or set DATABASE_URL.";
    throw new Fault("STORE_UNAVAILABLE", `SQLite's binding does not load (${why}). ${wayOut}`, { cause });
  }
}

function mayWrite(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** What keeps this user from writing the store, or from making it, if anything does. */
export function writeRefusal(file: string): Fault | undefined {
  let folder = dirname(file);
  while (!existsSync(folder)) folder = dirname(folder);
  const files = ["", "-wal", "-shm"].map((ending) => file + ending).filter(existsSync);
  const path = [`${folder}/`, ...files].find((one) => !mayWrite(one));
  if (!path) return undefined;
  return new Fault(
    "STORE_READ_ONLY",
    `This user cannot write to ${path}. Change its owner or permissions, or set RECIPEBOT_DATA_DIR.`,
  );
}

export function refuseUnwritable(file: string): void {
  const refusal = writeRefusal(file);
  if (refusal) throw refusal;
}

export function openForWriting(file: string, timeout = BUSY_MS): Database.Database {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  return new Database(file, { timeout });
}

/**
 * For one query or transaction by a user who cannot write. SQLite shares a file through a log beside it, which this
 * user cannot make. Without a log nobody has the file open, so it is read unshared, and `done` throws if that changed.
 */
export function openForReading(file: string): { database: Database.Database; done(): void } {
  const changedAt = () => statSync(file).mtimeMs;
  const [before, shared] = [changedAt(), existsSync(`${file}-wal`)];
  const address = shared ? file : `${pathToFileURL(file)}?immutable=1`;
  const database = new Database(address, { readonly: true, timeout: BUSY_MS });
  return {
    database,
    done() {
      database.close();
      if (!shared && changedAt() !== before)
        throw new Fault("STORE_UNAVAILABLE", `${file} changed while it was being read. Try again.`);
    },
  };
}

/** Holds a file lock that the system drops when this process ends, however it ends. Returns its release. */
export function lock(file: string, wayOut: string): () => void {
  loadBinding();
  refuseUnwritable(`${file}.lock`);
  const held = openForWriting(`${file}.lock`, 0);
  try {
    held.pragma("journal_mode = MEMORY");
    held.exec("begin exclusive");
  } catch (cause) {
    held.close();
    if (codeOf(cause) !== "SQLITE_BUSY") throw cause;
    throw new Fault("STORE_IN_USE", `Another Recipebot server is using ${file}. ${wayOut}`);
  }
  return () => held.close();
}
