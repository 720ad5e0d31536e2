import { setMaxListeners } from "node:events";
import { Fault } from "../fault.ts";
import { counted } from "../recipe/words.ts";

/** A signal that also aborts, with a `Fault`, once `minutes` less the `usedMs` have passed. */
export function timeLimit(outer: AbortSignal, name: string, minutes?: number, usedMs = 0) {
  if (!minutes) return { signal: outer, clear() {} };
  const limit = new AbortController();
  const fault = new Fault(
    "TIME_LIMIT",
    `\`${name}\` may take ${counted(minutes, "minute")}, and they are used up. Raise its limit, or give it less to do.`,
  );
  // Node takes a longer wait for none at all.
  const timer = setTimeout(() => limit.abort(fault), Math.min(minutes * 60_000 - usedMs, 2 ** 31 - 1));
  const signal = AbortSignal.any([outer, limit.signal]);
  setMaxListeners(0, signal);
  return { signal, clear: () => clearTimeout(timer) };
}
