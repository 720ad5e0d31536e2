import { existsSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import { Fault } from "../fault.ts";
import { backUp, restore } from "../store/backup.ts";
import { say, withServices } from "./terminal.ts";

export const backup = (path: string): Promise<void> =>
  withServices(async (services) => {
    if (!(await services.hasStore()))
      throw new Fault("STORE_MISSING", "There is no store to back up. Check RECIPEBOT_DATA_DIR or DATABASE_URL.");
    if (existsSync(path)) throw new Fault("FILE_EXISTS", `${path} already exists. Name a new file.`);
    const store = await services.store();
    // Written aside and then renamed, so that a file with this name is always whole.
    const partial = `${path}.partial`;
    const file = await open(partial, "w", 0o600);
    try {
      const rows = await backUp(store, (line) => file.appendFile(`${line}\n`));
      await file.sync();
      await file.close();
      await rename(partial, path);
      say(`Wrote ${rows} rows to ${path}.`);
    } finally {
      await file.close();
      await rm(partial, { force: true });
    }
  });

export const restoreFrom = (path: string): Promise<void> =>
  withServices(async (services) => {
    const file = await open(path);
    async function* lines() {
      yield* file.readLines();
    }
    const rows = await restore(await services.store(), lines()).finally(() => file.close());
    say(`Restored ${rows} rows from ${path}.`);
  });
