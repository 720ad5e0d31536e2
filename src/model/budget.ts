import { randomUUID } from "node:crypto";
import { dollars } from "../dollars.ts";
import type { CallResult } from "./call.ts";

/** Money for calls to the model. A call may cost no more than was reserved for it. */
export interface Budget {
  /**
   * Holds as much as is unspent under the caps, up to `mostUsd`. Under `leastUsd` it holds nothing and says which cap
   * is full. It waits for money that other calls only hold, and throws a Fault if that takes too long.
   */
  reserve(leastUsd: number, mostUsd: number, waiting?: Waiting): Promise<Reservation | { refused: string }>;
  /** Called once for each reservation. It is given the result, so that one transaction can store that and its cost. */
  settle(reservation: Reservation, spentUsd: number, result: CallResult): Promise<void>;
}

interface Waiting {
  /** Aborting ends the wait, and rejects with the signal's reason. */
  signal?: AbortSignal;
  onWait?(): void;
}

interface Reservation {
  id: string;
  usd: number;
  /** When a cap allowed less than was asked for, what that cap says once it is full. */
  limit?: string;
}

export const capRefusal = (capUsd: number): string =>
  `This request may cost at most ${dollars(capUsd)}, which leaves too little for a call to the model. Raise the cap, or shorten the request.`;

/** A cap on one request, kept in memory. */
export function requestBudget(capUsd: number): Budget {
  // What each call holds, and once it is settled, what it spent.
  const taken = new Map<string, number>();
  const refused = capRefusal(capUsd);
  return {
    async reserve(leastUsd, mostUsd) {
      const left = [...taken.values()].reduce((rest, usd) => rest - usd, capUsd);
      if (left < leastUsd) return { refused };
      const reservation = {
        id: randomUUID(),
        usd: Math.min(left, mostUsd),
        limit: left < mostUsd ? refused : undefined,
      };
      taken.set(reservation.id, reservation.usd);
      return reservation;
    },
    async settle({ id }, spentUsd) {
      taken.set(id, spentUsd);
    },
  };
}
