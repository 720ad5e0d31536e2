import { Fault } from "../fault.ts";
import type { Db } from "./tables.ts";

/** A row that one worker at a time may work on. */
export interface Claimable {
  table: "threads" | "runs" | "notices";
  id: string;
}

/** Makes `claim` the only token that may write for the row. */
export async function setClaim(tx: Db, { table, id }: Claimable, claim: string): Promise<void> {
  await tx.updateTable(table).set({ claim }).where("id", "=", id).execute();
}

export const claimOf = async (db: Db, { table, id }: Claimable): Promise<string | null | undefined> =>
  (await db.selectFrom(table).select("claim").where("id", "=", id).executeTakeFirst())?.claim;

/** Locks the row until `tx` ends, unless another worker has taken it over. */
export async function lockClaimed(tx: Db, { table, id }: Claimable, claim: string): Promise<void> {
  const ours = tx.updateTable(table).set({ claim }).where("id", "=", id).where("claim", "=", claim);
  if (!(await ours.returning("id").executeTakeFirst()))
    throw new Fault("CLAIM_LOST", "Another worker has taken this over.");
}
