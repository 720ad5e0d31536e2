// The real processes, and their deaths.
import { sql } from "kysely";
import type { Db } from "../../src/store/tables.ts";
import type { FakeModel } from "../loopback/model.ts";
import { type Server, startServer } from "../server.ts";
import { type ModelCall, upsetModel } from "./faults.ts";
import { type Plan, waitFor, wishIn } from "./plan.ts";

const MOST_STARTS = 5;

interface Kill {
  model: FakeModel;
  /** The wishes that had no stored answer when the process died. */
  unanswered: Set<string | undefined>;
  /** How long each turn that it had taken to the model, and not finished, waited for another worker. */
  takeoversMs: number[];
}

export function createFleet(plan: Plan, env: Record<string, string | undefined>, db: Db, log: (line: string) => void) {
  const running = new Map<number, { server: Server; model: FakeModel }>();
  const models: FakeModel[] = [];
  const calls: ModelCall[] = [];
  const kills: Kill[] = [];
  const crashes: string[] = [];
  const watches: Promise<unknown>[] = [];

  /** A server exits if Slack fails it at start-up. It is started again, as a supervisor would do. */
  async function start(replica: number, attempt = 1): Promise<void> {
    const model = upsetModel(plan, calls);
    models.push(model);
    try {
      const server = await startServer({ ...env, ANTHROPIC_BASE_URL: await model.listen() }, log);
      running.set(replica, { server, model });
    } catch (error) {
      if (attempt === MOST_STARTS) throw error;
      await start(replica, attempt + 1);
    }
  }

  async function end(server: Server): Promise<void> {
    const code = await server.kill();
    if (code !== null) crashes.push(`Process ${server.pid} had exited by itself, with ${code}`);
  }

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
    models,
    calls,
    kills,
    crashes,
    unfinished,
    start,
    async killAndRestart(replica: number): Promise<void> {
      const victim = running.get(replica);
      if (!victim) throw new Error(`Replica ${replica} is not running.`);
      const at = Date.now();
      await end(victim.server);
      const left = await unfinished();
      const unanswered = new Set(left.filter((turn) => !turn.outcome).map((turn) => wishIn(turn.request)));
      const kill: Kill = { model: victim.model, unanswered, takeoversMs: [] };
      kills.push(kill);
      for (const turn of left) {
        const wasHeld = calls.findLast(({ wish }) => wish === wishIn(turn.request))?.model === victim.model;
        if (wasHeld) watches.push(takeover(turn, at).then(() => kill.takeoversMs.push(Date.now() - at)));
      }
      await start(replica);
    },
    async close(): Promise<void> {
      await Promise.all([...running.values()].map(({ server }) => end(server)));
      await Promise.all(models.map((model) => model.close()));
    },
    watched: () => Promise.all(watches),
  };
}
