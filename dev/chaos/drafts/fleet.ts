// Kills, and what becomes of the turns that they interrupt.
import { sql } from "kysely";
import type { FakeModel } from "../../loopback/model.ts";
import { type Plan, waitFor } from "../plan.ts";
import type { Stage } from "../stage.ts";
import { type ModelCall, upsetModel } from "./model.ts";
import { wishIn } from "./wishes.ts";

interface Kill {
  model: FakeModel;
  /** The wishes that had no stored answer when the process died. */
  unanswered: Set<string | undefined>;
  /** How long each turn that it had taken to the model, and not finished, waited for another worker. */
  takeoversMs: number[];
}

export function createFleet(plan: Plan, { db, env, processes }: Stage) {
  const calls: ModelCall[] = [];
  const kills: Kill[] = [];
  const watches: Promise<unknown>[] = [];
  const start = (replica: number) => processes.start(replica, () => upsetModel(plan, calls));

  const unfinished = () =>
    db
      .selectFrom("turns")
      .innerJoin("threads", "threads.id", "turns.thread_id")
      .select(["id", "claim", "request", "outcome"])
      .where("turns.state", "<>", "delivered")
      .execute();

  /** A replica can fetch a thread's job and be killed before it claims the thread. That wait belongs to the later kill. */
  async function fetchedSince(id: string, since: number): Promise<boolean> {
    const jobs = sql`select 1 from pgboss.job
      where singleton_key = ${id} and state = 'active' and started_on > ${new Date(since)}`;
    return Boolean(env.DATABASE_URL) && (await jobs.execute(db)).rows.length > 0;
  }

  /** Resolves when another worker has the thread. */
  function takeover({ id, claim }: { id: string; claim: string | null }, since: number): Promise<unknown> {
    const query = db.selectFrom("threads").select("claim").where("id", "=", id);
    const isTaken = async () => (await query.executeTakeFirstOrThrow()).claim !== claim || fetchedSince(id, since);
    return waitFor(isTaken, plan.deadline);
  }

  return {
    models: processes.models,
    calls,
    kills,
    crashes: processes.crashes,
    unfinished,
    start,
    async killAndRestart(replica: number): Promise<void> {
      const at = Date.now();
      const model = await processes.kill(replica);
      const left = await unfinished();
      const unanswered = new Set(left.filter((turn) => !turn.outcome).map((turn) => wishIn(turn.request)));
      const kill: Kill = { model, unanswered, takeoversMs: [] };
      kills.push(kill);
      for (const turn of left) {
        const wasHeld = calls.findLast(({ wish }) => wish === wishIn(turn.request))?.model === model;
        if (wasHeld) watches.push(takeover(turn, at).then(() => kill.takeoversMs.push(Date.now() - at)));
      }
      await start(replica);
    },
    watched: () => Promise.all(watches),
  };
}
