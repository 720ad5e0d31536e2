// The recipes that are on, and all that follows from turning one on or off.

import { nextRuns } from "../recipe/schedule.ts";
import { insertNotice } from "./notices.ts";
import type { OffCause } from "./run-records.ts";
import { cancelRunsOf, endRetries } from "./runs.ts";
import { readSetup } from "./setups.ts";
import type { Db, Tables } from "./tables.ts";
import { fromJson, timestamp } from "./tables.ts";

interface ActivationState {
  /** When `nextDue` was worked out. */
  plannedAt: number;
  /** The entries that are pinned with it. */
  calls: string[];
  /** How far each repository's events have been read. */
  cursors?: [repo: string, cursor: unknown][];
  /** Since when it has not been able to listen. */
  failingSince?: number;
  /** Due times that are recorded as missed, and that the owner has not yet been told of. */
  missed?: { count: number; first: string; last: string };
}

export interface Activation extends ActivationState {
  name: string;
  version: number;
  owner: string;
  setup: string;
  nextDue?: number;
  /** For an event: what `listensTo` gives, and when to look at its source next. */
  listens?: string;
  pollAt?: number;
  /** When it was turned on. */
  at: string;
}

const toActivation = ({ next_due, listens, poll_at, state, ...row }: Tables["activations"]): Activation => ({
  ...fromJson<ActivationState>(state, "a recipe that is on"),
  ...row,
  nextDue: next_due ?? undefined,
  listens: listens ?? undefined,
  pollAt: poll_at ?? undefined,
});

const all = (db: Db) => db.selectFrom("activations").selectAll();
const read = async (query: ReturnType<typeof all>): Promise<Activation[]> => (await query.execute()).map(toActivation);

export const findActivation = async (db: Db, name: string): Promise<Activation | undefined> =>
  (await findActivations(db, [name]))[0];

export const findActivations = async (db: Db, names: string[]): Promise<Activation[]> =>
  names.length > 0 ? read(all(db).where("name", "in", names)) : [];

export const listActivations = (db: Db, limit = 2 ** 30, offset = 0): Promise<Activation[]> =>
  read(all(db).orderBy("name").limit(limit).offset(offset));

export const dueActivations = (db: Db, now: number): Promise<Activation[]> =>
  read(all(db).where("next_due", "<=", now).orderBy("next_due"));

export const listensTo = (on: string, channel = ""): string => `${on} ${channel}`;

export const listeningActivations = (db: Db, listens: string): Promise<Activation[]> =>
  read(all(db).where("listens", "=", listens));

/** A time further ahead than any that is ever set was set before the clock went back. */
export const activationsToPoll = (db: Db, now: number, longestMs: number): Promise<Activation[]> =>
  read(all(db).where((is) => is.or([is("poll_at", "<=", now), is("poll_at", ">", now + longestMs)])));

/** Reads it, and keeps others from changing it until `tx` ends. Lock it before any of its runs. */
export async function lockActivation(tx: Db, name: string): Promise<Activation | undefined> {
  const row = await tx
    .updateTable("activations")
    .set({ name })
    .where("name", "=", name)
    .returningAll()
    .executeTakeFirst();
  return row && toActivation(row);
}

export async function saveActivation(
  tx: Db,
  { name, version, owner, setup, nextDue, listens, pollAt, at, ...state }: Activation,
): Promise<void> {
  const row = {
    version,
    owner,
    setup,
    next_due: nextDue ?? null,
    listens: listens ?? null,
    poll_at: pollAt ?? null,
    state: JSON.stringify(state),
    at,
  };
  await tx
    .insertInto("activations")
    .values({ name, ...row })
    .onConflict((conflict) => conflict.column("name").doUpdateSet(row))
    .execute();
}

/** Makes this what runs. The caller holds the catalog's lock. */
export async function turnOn(tx: Db, on: Pick<Activation, "name" | "version" | "owner" | "setup">): Promise<void> {
  const { name, version, owner } = on;
  const {
    recipe: { start },
    called,
    channels,
    repos,
  } = await readSetup(tx, on.setup);
  const [before, now] = [await lockActivation(tx, name), Date.now()];
  // A due time that has come and has no record yet is kept for the new version.
  const overdue = before?.nextDue !== undefined && before.nextDue <= now && start.kind === "schedule";
  const nextDue = overdue ? before.nextDue : nextRuns(start, new Date(now), 1)[0]?.getTime();
  const watched = channels.find(({ roles }) => roles.includes("channel"));
  const listens = start.kind === "event" ? listensTo(start.on, watched?.id) : undefined;
  // A new version goes on where the last one had read to, so that no event falls between them.
  const isStillRead = ([repo]: [string, unknown]) => repos.some((one) => one.toLowerCase() === repo.toLowerCase());
  const cursors = before?.listens === listens ? before?.cursors?.filter(isStillRead) : undefined;
  await saveActivation(tx, {
    listens,
    cursors,
    pollAt: listens ? now : undefined,
    ...on,
    calls: called.map((entry) => entry.name),
    nextDue,
    plannedAt: now,
    at: timestamp(),
  });
  if (!before || before.owner === owner) return;
  await endRetries(tx, name);
  await insertNotice(tx, { kind: "new-owner", to: before.owner, name, by: owner, version });
}

/** Resolves to the runs that this cancels, or to nothing if the recipe was not on. */
export async function turnOff(tx: Db, name: string, cause: OffCause): Promise<string[] | undefined> {
  const was = await tx.deleteFrom("activations").where("name", "=", name).returningAll().executeTakeFirst();
  if (!was && cause.why !== "archived") return undefined;
  if (was)
    await insertNotice(tx, {
      kind: "turned-off",
      to: was.owner,
      name,
      version: was.version,
      setup: was.setup,
      ...cause,
    });
  return cancelRunsOf(tx, name, { why: "turned-off", by: "by" in cause ? cause.by : undefined });
}
