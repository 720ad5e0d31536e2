// Where the store is, and what to say when it cannot be used. Loads no database code.
import { accessSync, constants, existsSync, lstatSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf, Fault, messageOf } from "../fault.ts";
import { isDamage, isFromDatabase } from "./outage.ts";

export interface StoreSettings {
  databaseUrl?: string;
  sqliteFile: string;
}

export const storeName = ({ databaseUrl, sqliteFile }: StoreSettings): string =>
  databaseUrl ? "PostgreSQL" : sqliteFile;

export function unusable(settings: StoreSettings, cause: unknown): Fault {
  if (cause instanceof Fault) return cause;
  const [name, why] = [storeName(settings), messageOf(cause) || codeOf(cause)];
  if (isDamage(cause)) {
    const wayOut = "Stop the server, keep the damaged store aside, and `recipebot restore` a backup into an empty one.";
    return new Fault("STORE_DAMAGED", `${name} is damaged: ${why}. ${wayOut}`, { cause });
  }
  const setting = settings.databaseUrl ? "DATABASE_URL" : "RECIPEBOT_DATA_DIR";
  return new Fault("STORE_UNAVAILABLE", `Cannot use ${name}: ${why}. Check ${setting}.`, { cause });
}

/** Turns the database's own errors into ones that are fit to show. */
export const explained = <T>(settings: StoreSettings, work: Promise<T>): Promise<T> =>
  work.catch((error: unknown) => {
    throw isFromDatabase(error) ? unusable(settings, error) : error;
  });

/** Whether there is a database to look into. A folder that this user may not read is not an empty one. */
export function isPresent(settings: StoreSettings): boolean {
  if (settings.databaseUrl) return true;
  try {
    accessSync(settings.sqliteFile, constants.R_OK);
    return true;
  } catch (cause) {
    // A link to a volume that is not mounted is not an empty folder either.
    const folder = dirname(settings.sqliteFile);
    if (codeOf(cause) === "ENOENT" && (existsSync(folder) || !lstatSync(folder, { throwIfNoEntry: false })))
      return false;
    throw unusable(settings, cause);
  }
}
