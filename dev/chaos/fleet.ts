// The real processes, and their deaths.
import type { Db } from "../../src/store/tables.ts";
import type { FakeModel } from "../loopback/model.ts";
import { type Server, startServer } from "../server.ts";
import { type ModelCall, upsetModel } from "./faults.ts";
import { type Plan, waitFor, wishIn } from "./plan.ts";

const MOST_STARTS = 5;

export interface Kill {
  model: FakeModel;
  /** The wishes that had no stored answer when the process died. */
  unanswered: Set<string | undefined>;
  /** How long each thread that it left stood still. */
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

  const turns = db.selectFrom("turns").innerJoin("threads", "threads.id", "turns.thread_id");
  const unfinished = turns.where("turns.state", "<>", "delivered");

  /** A thread is taken over when its claim changes. If its turn ends under the same claim, its worker was alive. */
  async function timeTakeover(turn: { id: string; number: number; claim: string | null }, since: number) {
    const query = turns.select(["claim", "turns.state"]).where("id", "=", turn.id).where("number", "=", turn.number);
    const moved = await waitFor(async () => {
      const { claim, state } = await query.executeTakeFirstOrThrow();
      return claim === turn.claim ? state === "delivered" && "alive" : "taken";
    }, plan.deadline);
    return moved === "alive" ? [] : [Date.now() - since];
  }

  return {
    models,
    calls,
    kills,
    crashes,
    start,
    async killAndRestart(replica: number): Promise<void> {
      const victim = running.get(replica);
      if (!victim) throw new Error(`Replica ${replica} is not running.`);
      const at = Date.now();
      await end(victim.server);
      const left = await unfinished
        .select(["id", "number", "claim", "request", "outcome"])
        .orderBy("number", "desc")
        .execute();
      const unanswered = new Set(left.filter((turn) => !turn.outcome).map((turn) => wishIn(turn.request)));
      const kill: Kill = { model: victim.model, unanswered, takeoversMs: [] };
      kills.push(kill);
      for (const oldest of new Map(left.map((turn) => [turn.id, turn])).values()) {
        watches.push(timeTakeover(oldest, at).then((ms) => kill.takeoversMs.push(...ms)));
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
