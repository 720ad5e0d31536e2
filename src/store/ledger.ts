import type { Db } from "./tables.ts";

// Whole millionths of a dollar add up exactly.
const MICROS = 1e6;

export interface Cap {
  scope: string;
  usd: number;
}

async function add(tx: Db, scope: string, micros: number): Promise<number> {
  const row = await tx
    .insertInto("spend")
    .values({ scope, micros })
    .onConflict((conflict) =>
      conflict.column("scope").doUpdateSet((row) => ({ micros: row("spend.micros", "+", micros) })),
    )
    .returning("micros")
    .executeTakeFirstOrThrow();
  return row.micros;
}

/**
 * Holds as much as every cap allows, up to `mostUsd`, or names the first cap that has less than `leastUsd` left.
 * Callers list their caps in the same order, since each stays locked until `tx` ends.
 */
export async function reserve<C extends Cap>(
  tx: Db,
  id: string,
  caps: C[],
  [leastUsd, mostUsd]: [number, number],
): Promise<{ usd: number; tightest?: C } | { full: C }> {
  let micros = Math.ceil(mostUsd * MICROS);
  let tightest: C | undefined;
  for (const cap of caps) {
    const left = Math.floor(cap.usd * MICROS) - (await add(tx, cap.scope, 0));
    if (left < leastUsd * MICROS) return { full: cap };
    if (left < micros) [micros, tightest] = [left, cap];
  }
  const scopes = caps.map((cap) => cap.scope);
  await tx
    .updateTable("spend")
    .set((row) => ({ micros: row("micros", "+", micros) }))
    .where("scope", "in", scopes)
    .execute();
  await tx
    .insertInto("reservations")
    .values({ id, scopes: JSON.stringify(scopes), micros })
    .execute();
  return { usd: micros / MICROS, tightest };
}

/** Replaces a reservation with what was spent, once. One that a crash leaves unsettled stays charged in full. */
export async function settle(tx: Db, id: string, spentUsd: number): Promise<void> {
  const held = await tx.deleteFrom("reservations").where("id", "=", id).returningAll().executeTakeFirst();
  if (!held) return;
  const scopes: string[] = JSON.parse(held.scopes);
  for (const scope of scopes) await add(tx, scope, Math.round(spentUsd * MICROS) - held.micros);
}

export async function spentUsd(db: Db, scope: string): Promise<number> {
  const row = await db.selectFrom("spend").select("micros").where("scope", "=", scope).executeTakeFirst();
  return (row?.micros ?? 0) / MICROS;
}
