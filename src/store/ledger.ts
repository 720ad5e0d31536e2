// `spend` counts what is spent and what is held, and each hold has a row in `reservations` until it is settled.
// A row that is `waiting` is a call's place in line for that much, and is not in `spend`.
import { type Expression, sql } from "kysely";
import { type Db, timestamp } from "./tables.ts";

// Whole millionths of a dollar add up exactly.
export const MICROS = 1e6;

/**
 * How long a row lasts unless it is renewed. Then a place in line is lost, and a hold counts as spent, since a call
 * whose process died may have been billed in full.
 */
export const LEASE_MS = 30_000;

export interface Cap {
  scope: string;
  /** Infinite for a total that is only counted. */
  usd: number;
}

async function add(tx: Db, scope: string, micros: number): Promise<void> {
  const [, month] = /^use:([^:]+)/.exec(scope) ?? [];
  const at = /^(run|request):/.test(scope) ? timestamp() : undefined;
  await tx
    .insertInto("spend")
    .values({ scope, micros, month, at })
    .onConflict((conflict) =>
      conflict.column("scope").doUpdateSet((row) => ({ micros: row("spend.micros", "+", micros) })),
    )
    .execute();
}

const liveUnder = (db: Db, scope: string | Expression<unknown>) =>
  db
    .selectFrom("reservations")
    .select(sql<number>`coalesce(sum(reservations.micros), 0)`.as("sum"))
    .where("expires", ">", Date.now())
    // An exact search for a substring, which both databases have.
    .where(sql<boolean>`replace(scopes, '"' || ${scope} || '"', '') <> scopes`);

/** A subquery for the part of a scope's total that is only held. */
export const heldUnder = (db: Db, scope: string | Expression<unknown>) => liveUnder(db, scope).where("waiting", "=", 0);

/** What is spent under a scope, what is held, and what the calls in line before `id` wait for. */
async function balance(db: Db, scope: string, id = "") {
  // One statement, so that a hold is never seen in one table and not in the other.
  const row = await db
    .selectFrom("spend")
    .select("micros")
    .select(heldUnder(db, scope).as("held"))
    .select(liveUnder(db, scope).where("waiting", "=", 1).where("id", "<", id).as("awaited"))
    .where("scope", "=", scope)
    .executeTakeFirst();
  const held = row?.held ?? 0;
  return { spent: (row?.micros ?? 0) - held, held, awaited: row?.awaited ?? 0 };
}

function record(tx: Db, id: string, caps: Cap[], micros: number, state: "held" | "waiting") {
  const scopes = JSON.stringify(caps.map((cap) => cap.scope));
  const life = { expires: Date.now() + LEASE_MS, waiting: Number(state === "waiting") };
  return tx
    .insertInto("reservations")
    .values({ id, scopes, micros, ...life })
    .execute();
}

/**
 * Holds as much as is unspent under every cap, up to `mostUsd`, or names the first cap with less than `leastUsd`
 * unspent. If other calls have that money for now, the cap is `busy`: `id` gets a place in line, and should ask again.
 * Lower ids go first. Callers list their caps in the same order, since each stays locked until `tx` ends.
 */
export async function reserve<C extends Cap>(
  tx: Db,
  id: string,
  caps: C[],
  [leastUsd, mostUsd]: [number, number],
): Promise<{ usd: number; tightest?: C } | { full: C } | { busy: C }> {
  // Drops its place in line, or a hold whose commit it never heard of.
  await settle(tx, id, 0);
  let micros = Math.ceil(mostUsd * MICROS);
  let tightest: C | undefined;
  const rooms: { cap: C; free: number }[] = [];
  for (const cap of caps.filter(({ usd }) => Number.isFinite(usd))) {
    await add(tx, cap.scope, 0);
    const { spent, held, awaited } = await balance(tx, cap.scope, id);
    const left = Math.floor(cap.usd * MICROS) - spent;
    if (left < leastUsd * MICROS) return { full: cap };
    if (left < micros) [micros, tightest] = [left, cap];
    rooms.push({ cap, free: left - held - awaited });
  }

  const busy = rooms.find(({ free }) => free < micros)?.cap;
  if (busy) {
    // In line for that cap alone, so that one person's queue does not hold up the workspace.
    await record(tx, id, [busy], micros, "waiting");
    return { busy };
  }
  for (const { scope } of caps) await add(tx, scope, micros);
  await record(tx, id, caps, micros, "held");
  return { usd: micros / MICROS, tightest };
}

export async function renew(tx: Db, id: string): Promise<void> {
  await tx
    .updateTable("reservations")
    .set({ expires: Date.now() + LEASE_MS })
    .where("id", "=", id)
    .execute();
}

/** Ends every lease at once. A process that is still alive takes its own up again when it next renews it. */
export async function endLeases(tx: Db): Promise<void> {
  await tx.updateTable("reservations").set({ expires: 0 }).where("expires", ">", 0).execute();
}

/** Replaces a hold with what was spent, once, even after its lease has run out. Gives up a place in line. */
export async function settle(tx: Db, id: string, spentUsd: number): Promise<void> {
  const held = await tx.deleteFrom("reservations").where("id", "=", id).returningAll().executeTakeFirst();
  if (!held || held.waiting) return;
  const scopes: string[] = JSON.parse(held.scopes);
  for (const scope of scopes) await add(tx, scope, Math.round(spentUsd * MICROS) - held.micros);
}

export const spentUsd = async (db: Db, scope: string): Promise<number> => (await balance(db, scope)).spent / MICROS;

/** What is spent, and what is held. */
export async function takenUsd(db: Db, scope: string): Promise<number> {
  const { spent, held } = await balance(db, scope);
  return (spent + held) / MICROS;
}
