// The two outside services on a bad day.
import type { Channel, FakeSlack } from "../loopback/slack.ts";
import type { Outage } from "../loopback/web-api.ts";
import { diceFor, type Plan } from "./plan.ts";

const SLACK_FAULTS: [Outage, ...Outage[]] = [
  { status: 429 },
  { status: 500 },
  { status: 503 },
  { error: "internal_error" },
  "reset",
  "done-then-reset",
  "done-then-reset",
];
export const MODEL_FAULTS = ["rate_limit", "overloaded", "server_error", "stream_error", "cut"] as const;

/** Returns the faults, as they are injected. Calls about the `spared` channels meet none. */
export function upsetSlack(slack: FakeSlack, plan: Plan, spared: Channel[] = []): Outage[] {
  const dice = diceFor(plan, "slack");
  const injected: Outage[] = [];
  slack.failWhen(({ args }) => {
    if (spared.some(({ id }) => id === args.channel) || !dice.chance(plan.faults)) return undefined;
    injected.push(dice.chance(0.08) ? dice.pick<Outage>(["hang", "done-then-hang"]) : dice.pick(SLACK_FAULTS));
    return injected.at(-1);
  });
  return injected;
}
