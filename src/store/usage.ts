// Who spent what on which recipe. The ledger keeps a total for each month, beside those that its caps are on.

import { sql } from "kysely";
import { heldUnder, MICROS } from "./ledger.ts";
import { FIRST_FORMAT_WITH_RUNS, readVersion } from "./migrations.ts";
import type { Db } from "./tables.ts";

export type SpendKind = "drafting" | "runs";

/** A draft is known only by its thread, so no private name is ever in the ledger. */
export type SpentOn = { recipe: string } | { thread: string } | undefined;

export interface Spend {
  draftingUsd: number;
  runsUsd: number;
}

export interface MonthSpend extends Spend {
  /** YYYY-MM, in UTC. */
  month: string;
  /** The largest first. */
  people: (Spend & { person: string })[];
  recipes: (Spend & { recipe: string })[];
  /** What belongs to no saved recipe. */
  other: Spend;
}

interface Total {
  kind: string;
  person: string;
  recipe?: string;
  thread?: string;
  micros: number;
}

const THREADS_AT_ONCE = 500;

export const MONTH = /^[1-9]\d{3}-(0[1-9]|1[0-2])$/;

export const monthOf = (time = new Date()): string => time.toISOString().slice(0, 7);

export function monthAfter(month: string, count = 1): string {
  const first = new Date(`${month}-01`);
  return monthOf(new Date(first.setUTCMonth(first.getUTCMonth() + count)));
}

export const totalUsd = ({ draftingUsd, runsUsd }: Spend): number => draftingUsd + runsUsd;

export const usageScope = (month: string, kind: SpendKind, person: string, on: SpentOn): string =>
  ["use", month, kind, person, ...Object.entries(on ?? {}).flat()].join(":");

async function totalsOf(db: Db, month: string): Promise<Total[]> {
  const rows = await db
    .selectFrom("spend")
    .select(["scope", sql<number>`micros - ${heldUnder(db, sql.ref("spend.scope"))}`.as("micros")])
    .where("month", "=", month)
    .execute();
  return rows.map(({ scope, micros }) => {
    const [, , kind = "", person = "", what, id] = scope.split(":");
    return { kind, person, micros, ...(what && { [what]: id }) };
  });
}

/** Before runs, the ledger had only each person's drafting on each day. */
async function olderTotalsOf(db: Db, month: string): Promise<Total[]> {
  const rows = await db.selectFrom("spend").selectAll().where("scope", "like", `person:${month}-%`).execute();
  return rows.map(({ scope, micros }) => ({ kind: "drafting", person: scope.split(":")[2] ?? "", micros }));
}

/** The recipe that each thread saved last. */
async function savedBy(db: Db, threads: string[]): Promise<Map<string | null | undefined, string>> {
  const names = new Map<string | null, string>();
  for (let at = 0; at < threads.length; at += THREADS_AT_ONCE) {
    const saves = db.selectFrom("versions").where("thread_id", "in", threads.slice(at, at + THREADS_AT_ONCE));
    for (const save of await saves.select(["thread_id", "name"]).orderBy("at").execute())
      names.set(save.thread_id, save.name);
  }
  return names;
}

function sumOf(totals: Total[]): Spend {
  const usd = (kind: SpendKind) => totals.reduce((sum, one) => sum + (one.kind === kind ? one.micros : 0), 0) / MICROS;
  return { draftingUsd: usd("drafting"), runsUsd: usd("runs") };
}

function sumsBy(totals: Total[], field: "person" | "recipe"): [string, Spend][] {
  const groups = new Map<string, Total[]>();
  for (const total of totals) {
    const key = total[field];
    if (key && !groups.get(key)?.push(total)) groups.set(key, [total]);
  }
  const sums = Array.from(groups, ([key, group]): [string, Spend] => [key, sumOf(group)]);
  return sums.sort(([one, its], [other, theirs]) => totalUsd(theirs) - totalUsd(its) || one.localeCompare(other));
}

async function namedTotals(db: Db, month: string): Promise<Total[]> {
  const read = (await readVersion(db)) < FIRST_FORMAT_WITH_RUNS ? olderTotalsOf : totalsOf;
  const totals = (await read(db, month)).filter(({ micros }) => micros > 0);
  const names = await savedBy(db, [...new Set(totals.flatMap(({ thread }) => thread ?? []))]);
  return totals.map((total) => ({ ...total, recipe: total.recipe ?? names.get(total.thread) }));
}

/** Reads only that month's totals. What a draft cost counts for its recipe once it is saved. Without a store, nothing. */
export async function spendIn(db: Db | undefined, month: string): Promise<MonthSpend> {
  const totals = db ? await namedTotals(db, month) : [];
  return {
    month,
    ...sumOf(totals),
    people: sumsBy(totals, "person").map(([person, spend]) => ({ person, ...spend })),
    recipes: sumsBy(totals, "recipe").map(([recipe, spend]) => ({ recipe, ...spend })),
    other: sumOf(totals.filter(({ recipe }) => !recipe)),
  };
}
