import { sql } from "kysely";
import { fromKysely, type Job, PgBoss } from "pg-boss";
import type { Logger } from "pino";
import type { Db } from "../store/tables.ts";
import type { Queue, QueueOptions, Queues, Worker } from "./queue.ts";

const POLL_MS = 1000;
const HEARTBEAT_MS = 3000;
const RESCAN_MS = 60_000;

type Wake = { id?: string };

/**
 * pg-boss looks for dead jobs by the database's clock. Once that is set back, a dead replica's jobs would hold up
 * their work until it had caught up.
 */
async function forgetFutureTimes(db: Db, name: string): Promise<void> {
  await sql`update pgboss.queue set monitor_claim_on = now() where monitor_claim_on > clock_timestamp()`.execute(db);
  await sql`update pgboss.job set heartbeat_on = now()
    where name = ${name} and state = 'active' and heartbeat_on > clock_timestamp()`.execute(db);
}

/**
 * `singleton` lets one job of an id be active at a time, and a job whose heartbeat stops goes to another replica.
 * One fetch serves all free places, where pg-boss's own workers would each poll.
 */
async function sharedQueue(boss: PgBoss, db: Db, options: QueueOptions, log: Logger): Promise<Queue> {
  const { name, mostAtOnce, findUnfinished } = options;
  const warn = (err: unknown) => log.warn({ err }, "queue query failed");
  await boss.createQueue(name, {
    policy: "singleton",
    heartbeatSeconds: 10,
    retryLimit: 100,
    expireInSeconds: 6 * 3600,
    deleteAfterSeconds: 3600,
  });

  const busy = new Map<Job<Wake>, Promise<void>>();
  const timers: NodeJS.Timeout[] = [];
  let worker: Worker | undefined;
  let fetching: Promise<void> | undefined;
  let wanted = false;

  const send = (on: Db, id: string) => boss.send(name, { id }, { singletonKey: id, db: fromKysely(on) });

  async function workOn(job: Job<Wake>): Promise<void> {
    const { id } = job.data;
    // A job that an older release stored has no `id`, and the rescan at the start replaces it.
    const done = !id || (await worker?.(id).catch((err) => log.error({ queue: name, id, err }, "work stalled")));
    await (done ? boss.complete(name, job) : boss.fail(name, job)).catch(warn);
    busy.delete(job);
    if (done) wake();
  }

  async function fetchJobs(): Promise<void> {
    while (wanted && worker && busy.size < mostAtOnce) {
      wanted = false;
      // No job is meant for later, but each looks so after the clock is set back.
      const due = { batchSize: mostAtOnce - busy.size, ignoreStartAfter: true };
      for (const job of await boss.fetch<Wake>(name, due)) busy.set(job, workOn(job));
    }
  }

  function wake(): void {
    wanted = true;
    fetching ??= fetchJobs()
      .catch(warn)
      .finally(() => {
        fetching = undefined;
      });
  }

  async function rescan(ageMs: number): Promise<void> {
    await forgetFutureTimes(db, name);
    for (const id of await findUnfinished(ageMs)) await send(db, id);
  }

  const heartbeat = () => busy.size > 0 && boss.touch(name, [...busy.keys()]).catch(warn);

  return {
    enqueue: send,
    wake,
    start(given) {
      worker = given;
      timers.push(setInterval(wake, POLL_MS), setInterval(heartbeat, HEARTBEAT_MS));
      timers.push(setInterval(() => rescan(RESCAN_MS).catch(warn), RESCAN_MS));
      // After a restore there is work and no job.
      rescan(0).then(wake, warn);
    },
    async stop() {
      worker = undefined;
      await fetching;
      await Promise.all(busy.values());
      timers.forEach(clearInterval);
    },
  };
}

/** For replicas on PostgreSQL. */
export async function sharedQueues(connectionString: string, db: Db, log: Logger): Promise<Queues> {
  const intervals = { superviseIntervalSeconds: 5, monitorIntervalSeconds: 5 };
  const boss = new PgBoss({ connectionString, max: 4, schedule: false, ...intervals });
  await boss.on("error", (err) => log.warn({ err }, "queue query failed")).start();
  return { open: (options) => sharedQueue(boss, db, options, log), close: () => boss.stop({ graceful: false }) };
}
