import type { BlockAction } from "@slack/bolt";
import { LRUCache } from "lru-cache";
import type { Intent } from "../intents.ts";

const PERIOD_SECONDS = 10;
const DOUBLE_CLICK_SECONDS = 1;

/**
 * Gives a person's clicks on one control the same key within each period of the clock, on which replicas agree without
 * asking each other. A double click can fall across the end of a period, so each process also remembers the last click.
 */
export function clickKeys(): (body: BlockAction, intent: Intent) => string {
  const lastClicks = new LRUCache<string, { key: string; at: number }>({ max: 1000 });
  return ({ user, container, view, actions: [action] }, intent) => {
    const control = `${user.id}:${container.message_ts ?? view?.id}:${JSON.stringify(intent)}`;
    const [at, last] = [Number(action?.action_ts), lastClicks.get(control)];
    if (last && Math.abs(at - last.at) < DOUBLE_CLICK_SECONDS) return last.key;
    const key = `${control}:${Math.floor(at / PERIOD_SECONDS)}`;
    lastClicks.set(control, { key, at });
    return key;
  };
}
