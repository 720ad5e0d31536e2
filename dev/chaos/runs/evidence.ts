// What runs leave behind: in Slack, at the model, and in the store.
import type { Run } from "../../../src/store/run-records.ts";
import type { Tables } from "../../../src/store/tables.ts";
import type { FakeModel } from "../../loopback/model.ts";
import { type Message, textOf } from "../../loopback/slack.ts";
import type { Call } from "../../loopback/web-api.ts";
import type { Plan } from "../plan.ts";
import { billOf } from "../verdicts.ts";
import { answersIn, type StepCall } from "./model.ts";
import type { createPeople, Draft } from "./people.ts";
import { budgetOf, CAPS, type Job, markIn } from "./recipes.ts";

export interface Kill {
  model: FakeModel;
  at: number;
  /** When its replacement was ready. */
  back: number;
  /** The answers that were in the store when it died. */
  stored: Set<string>;
  /** How many runs were queued or running then. */
  busy: number;
}

export interface Evidence extends Pick<ReturnType<typeof createPeople>, "answers" | "turnedOff"> {
  plan: Plan;
  jobs: Job[];
  dueTimes: number[];
  calls: StepCall[];
  kills: Kill[];
  crashes: string[];
  idleDrafts: Draft[];
  busyDrafts: Draft[];
  slackCalls: Call[];
  slackFaults: number;
  /** All that is in the recipes' channel. */
  posts: Message[];
  runs: Run[];
  ledger: Tables["spend"][];
}

const timeOf = ({ ts }: Message): number => Number(ts) * 1000;

/** As its marks have it. */
export const labelOf = ({ name, startedAt = "" }: Run): string => `${name} ${startedAt.slice(11, 16)}`;

export const marked = (messages: Message[]) =>
  messages.flatMap((message) => {
    const mark = markIn(textOf(message));
    return mark ? { ...mark, at: timeOf(message) } : [];
  });

export const dmsOf = ({ owner }: Job): Message[] => owner.sees(owner.appDm).filter(({ visibleTo }) => !visibleTo);

/** Every call that was followed by another for the same step, with what excuses that. */
export function repeats({ calls, kills, slackCalls }: Evidence) {
  const passedOn = [...calls.map(({ request }) => request.user), ...slackCalls.map(({ args }) => String(args.text))];
  const used = new Set(passedOn.flatMap(answersIn));
  return calls.flatMap(({ whole, model, answer, fault }, at) => {
    const next = calls.find((call, later) => later > at && call.whole === whole);
    if (!next) return [];
    const diedFirst = kills.some((kill) => kill.model === model && !kill.stored.has(answer));
    return {
      whole,
      excuse: fault ? "fault" : diedFirst && next.model !== model && !used.has(answer) ? "kill" : undefined,
    };
  });
}

/** What the model billed against each cap. The trial is taken to lie within one day. */
export function bills({ calls, jobs }: Evidence) {
  const totals = new Map<string, { usd: number; cap: number }>();
  for (const { name, run, request } of calls) {
    const add = (payer: string, cap: number) =>
      totals.set(payer, { usd: billOf(request) + (totals.get(payer)?.usd ?? 0), cap });
    for (const job of jobs.filter((one) => one.name === name)) {
      add(run, budgetOf(job));
      add(job.owner.id, CAPS.perPersonDayUsd);
    }
    add("workspace", CAPS.perWorkspaceDayUsd);
  }
  return totals;
}

export const chargedUsd = ({ ledger }: Evidence): number =>
  ledger.reduce((sum, { scope, micros }) => sum + (scope.startsWith("runs:workspace:") ? micros / 1e6 : 0), 0);

/** For each recipe that someone stopped: whether Slack showed that confirmed, and what it sent after that. */
export function stops({ jobs, runs, slackCalls }: Evidence) {
  const carriedOut = slackCalls
    .filter(({ error }) => !error || error.startsWith("done-then"))
    .map(({ method, args }) => ({ method, text: JSON.stringify(args) }));
  const isCancelled = ({ name }: Job) => runs.some((run) => run.name === name && run.state === "cancelled");
  return jobs
    .filter((job) => job.kind === "chatty" || (job.kind === "by-hand" && isCancelled(job)))
    .map((job) => {
      const { name } = job;
      const about = carriedOut.filter(({ text }) => new RegExp(`${name}\\b`).test(text));
      const at = about.findIndex(({ text }) => /will send nothing more|Nothing more will be sent/.test(text));
      const late = about.slice(at + 1).filter(({ method, text }) => method === "chat.postMessage" && markIn(text));
      return { name, wasBusy: isCancelled(job), isConfirmed: at >= 0, late: at >= 0 ? late.length : 0 };
    });
}

/** How long drafts took, quickest first. One that a kill met, or that had no server to go to, shows the kill. */
export const draftTimes = (drafts: Draft[], kills: Kill[] = []): number[] =>
  drafts
    .filter(({ began, ms }) => kills.every(({ at, back }) => began + ms < at || began > back))
    .map(({ ms }) => ms)
    .sort((one, other) => one - other);

export const median = (sorted: number[]): number => sorted[sorted.length >> 1] ?? Number.NaN;
