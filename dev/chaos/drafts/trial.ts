import { setTimeout as sleep } from "node:timers/promises";
import { upsetSlack } from "../faults.ts";
import { diceFor, type Plan, waitFor } from "../plan.ts";
import type { Stage } from "../stage.ts";
import { judge, type Verdict } from "../verdicts.ts";
import { CHECKS } from "./checks.ts";
import { createCrowd } from "./crowd.ts";
import { type Evidence, readThreads } from "./evidence.ts";
import { createFleet } from "./fleet.ts";
import { figures } from "./report.ts";

/** Long enough for a progress update that was still queued to land on a finished card. */
const QUIET_MS = 5000;

export async function tryDrafts(plan: Plan, stage: Stage): Promise<Verdict> {
  const { slack, db, replicas } = stage;
  const caps = { perRequestUsd: 0.5, perPersonDayUsd: Math.max(1, plan.turns / 200), perWorkspaceDayUsd: 100 };
  stage.writeTeamFile({ drafting: caps });
  const fleet = createFleet(plan, stage);
  const crowd = createCrowd(slack, plan);

  /** Spread evenly over the finished turns, however fast the machine is. */
  async function kill(): Promise<void> {
    const dice = diceFor(plan, "kills");
    const finished = async () => crowd.asked.length - (await fleet.unfinished()).length;
    for (let count = 1; count <= plan.kills && Date.now() < plan.deadline; count++) {
      await waitFor(async () => (await finished()) >= (count * plan.turns) / (plan.kills + 1), plan.deadline);
      await dice.pause(300);
      await fleet.killAndRestart(count % replicas);
    }
  }

  for (let replica = 0; replica < replicas; replica++) await fleet.start(replica);
  const slackFaults = upsetSlack(slack, plan);
  await Promise.all([crowd.work(), kill()]);
  await waitFor(async () => (await fleet.unfinished()).length === 0, plan.deadline);
  await Promise.all([fleet.watched(), sleep(QUIET_MS)]);
  await stage.processes.killAll();
  const evidence: Evidence = {
    ...fleet,
    ...crowd,
    plan,
    caps,
    slackCalls: slack.calls.length,
    slackFaults: slackFaults.length,
    threads: await readThreads(db, crowd),
    versions: await db.selectFrom("versions").selectAll().execute(),
    ledger: await db.selectFrom("spend").selectAll().execute(),
  };
  return judge(evidence, figures(evidence), CHECKS);
}
