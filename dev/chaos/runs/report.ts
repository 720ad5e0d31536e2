import { tally } from "../verdicts.ts";
import { bills, chargedUsd, draftTimes, type Evidence, marked, median, repeats, stops } from "./evidence.ts";

const spread = (sorted: number[]) => `median ${median(sorted)} ms, slowest ${sorted.at(-1)} ms, of ${sorted.length}`;

export function figures(evidence: Evidence): string[] {
  const { runs, answers, calls, kills, jobs } = evidence;
  const due = runs.filter(({ dueAt }) => dueAt);
  const states = due.map(({ state, ending }) => (ending?.why === "fault" ? ending.code : state));
  const totals = bills(evidence);
  const fullest = (payers: string[]) => {
    const [{ usd, cap } = { usd: 0, cap: 0 }] = payers
      .flatMap((payer) => totals.get(payer) ?? [])
      .sort((one, other) => other.usd / other.cap - one.usd / one.cap);
    return `$${usd.toFixed(2)} of $${cap}`;
  };
  const stopped = stops(evidence);
  return [
    `Due times: ${due.length} (${tally(states)}), with ${marked(evidence.posts).length} messages`,
    `Approvals: ${new Set(answers.map(({ run }) => run)).size}, with ${answers.length} answers, ${answers.filter(({ isRacing }) => isRacing).length} of them as the question appeared`,
    `Cancel and Turn off: ${stopped.length}, ${stopped.filter(({ wasBusy }) => wasBusy).length} of them of a run that had not ended`,
    `Slack: ${evidence.slackCalls.length} calls, ${evidence.slackFaults} faults`,
    `Model: ${calls.length} calls, ${calls.filter(({ fault }) => fault).length} faults, up to ${Math.max(0, ...calls.map(({ atOnce }) => atOnce))} at once in a run`,
    `Model calls repeated, by cause: ${tally(repeats(evidence).map(({ excuse }) => excuse ?? "unexplained"))}`,
    `Kills: ${kills.length}, ${kills.filter(({ busy }) => busy > 0).length} of them while runs were busy`,
    `Spend: $${(totals.get("workspace")?.usd ?? 0).toFixed(2)} billed, $${chargedUsd(evidence).toFixed(2)} in the ledger; the fullest run ${fullest(calls.map(({ run }) => run))}, the fullest day ${fullest(jobs.map(({ owner }) => owner.id))}`,
    `Drafts with no runs: ${spread(draftTimes(evidence.idleDrafts))}`,
    `Drafts while runs are busy: ${spread(draftTimes(evidence.busyDrafts, kills))}`,
  ];
}
