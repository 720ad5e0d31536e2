import { createHash } from "node:crypto";
import { Fault } from "../fault.ts";
import type { Setup } from "./run-records.ts";
import type { Db } from "./tables.ts";
import { fromJson, timestamp } from "./tables.ts";

export const hashOf = (value: unknown): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 32);

/** Its id follows from its content, so a thousand runs of one recipe share a row. The time keeps it from being pruned. */
export async function insertSetup(tx: Db, setup: Setup): Promise<string> {
  const [id, at] = [hashOf(setup), timestamp()];
  await tx
    .insertInto("setups")
    .values({ id, setup: JSON.stringify(setup), at })
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ at }))
    .execute();
  return id;
}

export async function findSetup(db: Db, id = ""): Promise<Setup | undefined> {
  const row = await db.selectFrom("setups").select("setup").where("id", "=", id).executeTakeFirst();
  return row && fromJson(row.setup, "what a run was set up with");
}

export async function readSetup(db: Db, id?: string): Promise<Setup> {
  const setup = await findSetup(db, id);
  if (!setup) throw new Fault("SETUP_GONE", "That is too long ago. Start again from the recipe.");
  return setup;
}
