import { randomUUID } from "node:crypto";
import { dollars } from "../recipe/money.ts";
import type { Budget } from "./contract.ts";

/** A cap on one request, kept in memory. */
export function requestBudget(capUsd: number): Budget {
  // What each call holds, and once it is settled, what it spent.
  const taken = new Map<string, number>();
  const refused = `This request may cost at most ${dollars(capUsd)}, which leaves too little for a call to the model. Raise the cap, or shorten the request.`;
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
