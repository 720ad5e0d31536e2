import { readLocalSettings } from "../config.ts";
import { Fault } from "../fault.ts";
import { SCHEMA_VERSION } from "../store/migrations.ts";
import { lockForServer, openStore, withEngine } from "../store/open.ts";
import { isPresent, storeName } from "../store/settings.ts";
import { say } from "./terminal.ts";

export async function upgrade(): Promise<void> {
  const settings = readLocalSettings(process.env);
  const version = isPresent(settings) ? await withEngine(settings, (engine) => engine.version()) : 0;
  if (version === 0)
    throw new Fault("STORE_MISSING", "There is no store to upgrade. Check RECIPEBOT_DATA_DIR or DATABASE_URL.");
  if (version === SCHEMA_VERSION) return say(`${storeName(settings)} is already of this release's format.`);
  const unlock = await lockForServer(settings, "Stop it first.");
  await openStore(settings)
    .then((store) => store.close())
    .finally(unlock);
  say(`Upgraded ${storeName(settings)} from format ${version} to ${SCHEMA_VERSION}.`);
}
