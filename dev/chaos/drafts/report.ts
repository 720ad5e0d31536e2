import { tally } from "../verdicts.ts";
import { bills, chargedUsd, privateAnswers, repeats } from "./checks.ts";
import type { Evidence } from "./evidence.ts";
import { SPENDER } from "./model.ts";

export function figures(evidence: Evidence): string[] {
  const { asked, threads, calls, kills, caps } = evidence;
  const outcomes = threads.flatMap(({ turns }) =>
    turns.map(({ outcome }) => (outcome?.kind === "failed" ? outcome.code : (outcome?.kind ?? "unanswered"))),
  );
  const takeovers = kills.flatMap(({ takeoversMs }) => takeoversMs);
  const longest = (Math.max(0, ...takeovers) / 1000).toFixed(1);
  const billed = (payer: string) => `$${(bills(evidence).get(payer)?.usd ?? 0).toFixed(2)}`;
  const twice = privateAnswers(evidence).flatMap(({ repeated }) => repeated).length;
  return [
    `Acknowledged: ${asked.length} requests (${tally(asked.map(({ how }) => how))})`,
    `Stored: ${outcomes.length} turns in ${threads.length} threads (${tally(outcomes)})`,
    `Slack: ${evidence.slackCalls} calls, ${evidence.slackFaults} faults`,
    `Model: ${calls.length} calls, ${calls.filter(({ fault }) => fault).length} faults`,
    `Model calls repeated, by cause: ${tally(repeats(evidence).map(({ excuse }) => excuse ?? "unexplained"))}`,
    `Kills: ${kills.length}, with ${takeovers.length} turns taken over, the slowest in ${longest} s`,
    `Spend: ${billed("workspace")} billed, $${chargedUsd(evidence).toFixed(2)} in the ledger; the big spender ${billed(SPENDER)} of $${caps.perPersonDayUsd}`,
    `Private notices shown twice: ${twice} (allowed, since Slack cannot be asked whether one arrived)`,
  ];
}
