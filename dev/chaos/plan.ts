import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type FakeSlack, Unacknowledged } from "../loopback/slack.ts";

export interface Plan {
  seed: number;
  turns: number;
  threads: number;
  dueTimes: number;
  approvals: number;
  /** How many minutes the due times are spread over. */
  rounds: number;
  kills: number;
  /** The share of calls to each service that meet a fault. */
  faults: number;
  /** When people stop asking and waiting, in epoch milliseconds. */
  deadline: number;
}

/** Each purpose has its own sequence, so that timing does not change what a seed chooses. */
export function diceFor({ seed }: Plan, purpose: string) {
  let throws = 0;
  const next = () => createHash("sha256").update(`${seed} ${purpose} ${throws++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    chance: (share: number) => next() < share,
    pause: (mostMs: number) => sleep(next() * mostMs),
    pick: <T>(items: readonly [T, ...T[]]): T => items[Math.floor(next() * items.length)] ?? items[0],
  };
}

/** The first truthy value of `check`, or its last one at the deadline. */
export async function waitFor<T>(check: () => T | Promise<T>, deadline: number): Promise<T> {
  for (;;) {
    const value = await check();
    if (value || Date.now() > deadline) return value;
    await sleep(100);
  }
}

export type Actor = ReturnType<FakeSlack["as"]>;

export const several = <T>(count: number, make: (index: number) => T): [T, ...T[]] => [
  make(0),
  ...Array.from({ length: count - 1 }, (_, index) => make(index + 1)),
];

export function unacknowledged(error: unknown): false {
  if (error instanceof Unacknowledged) return false;
  throw error;
}
