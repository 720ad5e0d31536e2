import { setTimeout as sleep } from "node:timers/promises";
import { turnOn } from "../../../src/store/activations.ts";
import { addVersion } from "../../../src/store/recipes.ts";
import { listRuns } from "../../../src/store/runs.ts";
import { insertSetup } from "../../../src/store/setups.ts";
import { isIdle } from "../../idle.ts";
import type { Channel } from "../../loopback/slack.ts";
import { upsetSlack } from "../faults.ts";
import { diceFor, type Plan, several, waitFor } from "../plan.ts";
import type { Stage } from "../stage.ts";
import { judge, type Verdict } from "../verdicts.ts";
import { CHECKS } from "./checks.ts";
import type { Evidence, Kill } from "./evidence.ts";
import { answersIn, type StepCall, upsetModel } from "./model.ts";
import { createPeople, type Draft } from "./people.ts";
import { CAPS, castJobs, isStoppedByHand, type Job, setupOf } from "./recipes.ts";
import { figures } from "./report.ts";

const MINUTE_MS = 60_000;
/** Allowed for turning each recipe on, before the first due time. */
const SET_UP_MS = 50;
const IDLE_DRAFTS = 12;
/** Runs count as busy while this many are queued or running. */
const BUSY_RUNS = 3;

const sleepUntil = (time: number) => sleep(Math.max(0, time - Date.now()));

export async function tryRuns(plan: Plan, stage: Stage): Promise<Verdict> {
  const { slack, store, db, processes, replicas } = stage;
  stage.writeTeamFile({ runs: CAPS, drafting: { perPersonDayUsd: 1000, perWorkspaceDayUsd: 1000 } });
  const channel = (name: string) => slack.addChannel({ name });
  const [lobby, news, desks] = [channel("lobby"), channel("news"), several(3, (at) => channel(`desk-${at}`))];
  const [jobs, author] = [castJobs(slack, plan), slack.as(slack.addPerson({ name: "Author" }))];
  const people = createPeople(slack, plan, jobs, lobby);
  const [calls, kills, busyDrafts, idleDrafts]: [StepCall[], Kill[], Draft[], Draft[]] = [[], [], [], []];
  const start = (replica: number) => processes.start(replica, () => upsetModel(plan, calls));
  const busyRuns = async () =>
    (await db.selectFrom("runs").select("id").where("state", "in", ["queued", "running"]).execute()).length;

  /** Saves the recipes, and turns them on. Resolves to the due times. */
  async function setUp(): Promise<number[]> {
    const first = Math.ceil((Date.now() + jobs.length * SET_UP_MS) / MINUTE_MS) * MINUTE_MS;
    const dueTimes = Array.from({ length: plan.rounds }, (_, round) => first + round * MINUTE_MS);
    await store.write(async (tx) => {
      for (const job of jobs) {
        const [setup, owner] = [setupOf(job, news, dueTimes), job.owner.id];
        await addVersion(tx, { recipe: setup.recipe, by: owner, editors: [] });
        if (job.kind !== "by-hand")
          await turnOn(tx, { name: job.name, version: 1, owner, setup: await insertSetup(tx, setup) });
      }
    });
    return dueTimes;
  }

  async function killAndRestart(replica: number): Promise<void> {
    const [at, model] = [Date.now(), await processes.kill(replica)];
    const unfinished = db.selectFrom("journal").innerJoin("runs", "runs.id", "run_id").where("ended_at", "is", null);
    const stored = (await unfinished.select("value").execute()).flatMap(({ value }) => answersIn(value));
    const busy = await busyRuns();
    await start(replica);
    kills.push({ model, at, back: Date.now(), stored: new Set(stored), busy });
  }

  /** The first of a round meets the due times as they are being stored. */
  async function kill(dueTimes: number[]): Promise<void> {
    const dice = diceFor(plan, "kills");
    for (let count = 0; count < plan.kills; count++) {
      const due = dueTimes[Math.floor((count * plan.rounds) / plan.kills)] ?? 0;
      await (Date.now() < due ? sleepUntil(due).then(() => dice.pause(600)) : sleep(2000).then(() => dice.pause(4000)));
      await killAndRestart(count % replicas);
    }
  }

  async function stop(job: Job, dueTimes: number[]): Promise<void> {
    await sleepUntil(dueTimes[job.round] ?? 0);
    await (job.kind === "chatty" ? people.turnOff(job) : people.runAndCancel(job));
  }

  let isOver = false;
  /** Several at once, so that one which a kill has held up does not leave a whole round untimed. */
  async function draftWhileBusy(desk: Channel): Promise<void> {
    while (!isOver) {
      if ((await busyRuns()) >= BUSY_RUNS) busyDrafts.push(await people.draft(author, desk));
      await sleep(800);
    }
  }

  for (let replica = 0; replica < replicas; replica++) await start(replica);
  for (let count = 0; count < IDLE_DRAFTS; count++) idleDrafts.push(await people.draft(author, lobby));
  const dueTimes = await setUp();
  const slackFaults = upsetSlack(slack, plan, desks);
  const drafters = Promise.all(desks.map(draftWhileBusy));
  await Promise.all([
    kill(dueTimes),
    sleepUntil(dueTimes.at(-1) ?? 0),
    ...jobs.filter(isStoppedByHand).map((job) => stop(job, dueTimes)),
  ]);
  // The last answer can wake a run, and the last run can ask for an answer.
  await waitFor(async () => (await isIdle(db)) && (await people.answered()) && isIdle(db), plan.deadline);
  isOver = true;
  await drafters;
  await processes.killAll();

  const evidence: Evidence = {
    ...people,
    plan,
    jobs,
    dueTimes,
    calls,
    kills,
    idleDrafts,
    busyDrafts,
    crashes: processes.crashes,
    slackCalls: slack.calls,
    slackFaults: slackFaults.length,
    posts: author.sees(news),
    runs: await listRuns(db, 2 ** 30),
    ledger: await db.selectFrom("spend").selectAll().execute(),
  };
  return judge(evidence, figures(evidence), CHECKS);
}
