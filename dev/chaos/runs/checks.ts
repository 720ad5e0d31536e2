// The promises about runs. Each check returns the cases that break it.
import type { Run } from "../../../src/store/run-records.ts";
import { textOf } from "../../loopback/slack.ts";
import { overspending, unless } from "../verdicts.ts";
import {
  bills,
  chargedUsd,
  dmsOf,
  draftTimes,
  type Evidence,
  labelOf,
  marked,
  median,
  repeats,
  stops,
} from "./evidence.ts";
import { isStoppedByHand, type Job, partsSent } from "./recipes.ts";

/** How much longer the usual draft may take while runs keep the processors busy. */
const SLOWER_MS = 1000;

const runsOf = ({ runs }: Evidence, { name }: Job) => runs.filter((run) => run.name === name);
const codeOf = ({ ending }: Run) => (ending?.why === "fault" ? ending.code : undefined);
const twice = (keys: string[]) => keys.filter((key, at) => keys.indexOf(key) < at);
const dmsWith = (job: Job, words: string) =>
  dmsOf(job).filter((message) => textOf(message).includes(words) && textOf(message).includes(job.name));

function wrongRecords(evidence: Evidence): string[] {
  const { jobs, dueTimes, turnedOff } = evidence;
  return jobs.flatMap((job) => {
    const recorded = runsOf(evidence, job).map(({ dueAt }) => dueAt && Date.parse(dueAt));
    if (job.kind === "by-hand")
      return unless(recorded.length === 1, `${job.name} was started once, and has ${recorded.length} records`);
    const { asked = Infinity, acknowledged = Infinity } = turnedOff.get(job.name) ?? {};
    const hasFailedThrice = dmsWith(job, "three times in a row").length > 0;
    return dueTimes.flatMap((due, round) => {
      const count = recorded.filter((time) => time === due).length;
      const [least, most] = [due < asked && !(hasFailedThrice && round >= 3) ? 1 : 0, due <= acknowledged ? 1 : 0];
      return unless(
        count >= least && count <= most,
        `${job.name} has ${count} records of ${new Date(due).toISOString()}`,
      );
    });
  });
}

/** Passing faults and kills are no reason for a run to fail. A kill can use up a cap, since its calls count in full. */
function wrongEndings(evidence: Evidence): string[] {
  return evidence.jobs.flatMap((job) =>
    runsOf(evidence, job).flatMap((run) => {
      const own = job.kind === "asking" ? "stopped" : isStoppedByHand(job) && "cancelled";
      const metCap = /_CAP$/.test(codeOf(run) ?? "") && ["costly", "wide"].includes(job.kind);
      return unless(
        metCap || ["done", "skipped", own].includes(run.state),
        `${labelOf(run)} is ${run.state} ${codeOf(run) ?? ""}`,
      );
    }),
  );
}

function lostMessages(evidence: Evidence): string[] {
  const sent = new Set(marked(evidence.posts).map(({ whole }) => whole));
  const owed = (job: Job, { state }: Run) =>
    state === "done" ? partsSent(job) : state === "stopped" ? ["refused"] : [];
  return evidence.jobs.flatMap((job) => [
    ...runsOf(evidence, job).flatMap((run) =>
      owed(job, run).flatMap((part) =>
        unless(sent.has(`${labelOf(run)} ${part}`), `Nobody saw ${labelOf(run)} ${part}`),
      ),
    ),
    ...unless(untold(evidence, job) <= 0, `The owner of ${job.name} was not told of a run`),
  ]);
}

/** A run by hand has one message in its owner's DM, and so has one that met its own cap. Below 0, there are too many. */
function untold(evidence: Evidence, job: Job): number {
  const runs = runsOf(evidence, job);
  if (job.kind === "by-hand") return runs.length - dmsWith(job, "Run of").length;
  return runs.filter((run) => codeOf(run) === "RUN_CAP").length - dmsWith(job, "Raise its limit").length;
}

const doubledMessages = (evidence: Evidence): string[] =>
  [
    ...twice(marked(evidence.posts).map(({ whole }) => whole)),
    ...twice(evidence.answers.map(({ run, by }) => `The question of ${run} to ${by}`)),
    ...evidence.jobs.flatMap((job) => unless(untold(evidence, job) >= 0, `A DM about ${job.name}`)),
  ].map((what) => `${what} was sent again`);

/** A run must end as each approver's first answer says, and go on only after the last of them. */
function wrongApprovals(evidence: Evidence): string[] {
  const posts = marked(evidence.posts);
  return evidence.jobs.flatMap((job) =>
    runsOf(evidence, job).flatMap((run) => {
      if (job.kind !== "asking" || run.state === "skipped") return [];
      const label = labelOf(run);
      const answers = evidence.answers.filter((answer) => answer.run === label);
      const isRejected = answers.some((answer) => answer.label === "Reject");
      const went = posts.find(({ whole }) => whole === `${label} sent`);
      const allAgreed =
        !isRejected &&
        job.approvers.every(({ id }) => answers.some(({ by, at }) => by === id && went && at <= went.at));
      return [
        ...unless(
          run.state === (isRejected ? "stopped" : "done"),
          `${label} is ${run.state} after ${answers.map((one) => one.label)}`,
        ),
        ...unless(!went || allAgreed, `${label} went on before all had approved`),
        ...answers.flatMap(({ question, label: first, by }) => {
          const untrue = new RegExp(`\\[Approve\\]|You ${first === "Approve" ? "rejected" : "approved"}`);
          return unless(
            !untrue.test(textOf(question)),
            `The question of ${label} does not show that ${by} chose ${first}`,
          );
        }),
      ];
    }),
  );
}

function slowDrafts({ idleDrafts, busyDrafts, kills }: Evidence): string[] {
  const [idle, busy] = [median(draftTimes(idleDrafts)), median(draftTimes(busyDrafts, kills))];
  return unless(busy <= idle + SLOWER_MS, `The usual draft took ${busy} ms, and ${idle} ms with no runs`);
}

function tooSmall({ plan, runs, answers }: Evidence): string[] {
  const [due, approvals] = [runs.filter(({ dueAt }) => dueAt).length, new Set(answers.map(({ run }) => run)).size];
  return [
    ...unless(due >= plan.dueTimes, `There were only ${due} due times`),
    ...unless(approvals >= plan.approvals, `There were only ${approvals} approvals`),
  ];
}

export const CHECKS: Record<string, (evidence: Evidence) => string[]> = {
  "due times without exactly one record": wrongRecords,
  "runs that failed or never ended": wrongEndings,
  "messages lost": lostMessages,
  "messages doubled": doubledMessages,
  "finished model calls bought again": (evidence) =>
    repeats(evidence).flatMap(({ whole, excuse }) => unless(excuse, `${whole} was paid for again`)),
  "spend caps broken": (evidence) => overspending(bills(evidence), chargedUsd(evidence), evidence.calls.length),
  "approvals lost or counted twice": wrongApprovals,
  "Cancel or Turn off unconfirmed, or followed by a message": (evidence) =>
    stops(evidence).flatMap(({ name, isConfirmed, late }) => [
      ...unless(isConfirmed, `Stopping ${name} was never confirmed`),
      ...unless(late === 0, `${name} sent ${late} after the confirmation`),
    ]),
  "drafting slowed by over a second": slowDrafts,
  "crashes of its own": ({ crashes }) => crashes,
  "sizes not reached": tooSmall,
};
