// Looks at the source of each recipe that waits for events: reads GitHub's lists, and sees that a Slack channel can
// still be heard. The owner of a recipe that cannot listen is told.

import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { HOUR_MS } from "../durations.ts";
import { Fault, Unavailable } from "../fault.ts";
import { matchesEvent } from "../recipe/events.ts";
import { reposOf } from "../recipe/team.ts";
import type { Activation } from "../store/activations.ts";
import { activationsToPoll, lockActivation, saveActivation } from "../store/activations.ts";
import { insertNotice } from "../store/notices.ts";
import { isOutage } from "../store/outage.ts";
import type { Setup } from "../store/run-records.ts";
import { readSetup } from "../store/setups.ts";
import { timestamp } from "../store/tables.ts";
import type { GitHubEventKind } from "../tools/github/events.ts";
import { fromGitHub, isGitHubEvent, startOnEvent } from "./events.ts";
import { inLanes } from "./lanes.ts";
import { obstacleText } from "./obstacles.ts";
import type { RunDependencies } from "./pass.ts";
import { obstacleIn } from "./prepare.ts";
import type { RunScheduler } from "./scheduler.ts";

const GITHUB_MS = 60_000;
const SLACK_MS = HOUR_MS;
const TICK_MS = 1000;
const AT_ONCE = 5;
/** A shorter outage loses nothing, since the next poll goes on from the same place. */
const TELL_AFTER_MS = 15 * 60_000;

/** GitHub may ban a token that goes on asking while it is told to wait. Its limits last an hour at most. */
const waitAskedBy = (error: unknown): number =>
  error instanceof Unavailable ? Math.min(error.retryAfterMs, HOUR_MS) : 0;

export function createPoller(
  { store, toolbox, directory, team }: RunDependencies,
  scheduler: RunScheduler,
  log: Logger,
  stopping: AbortSignal,
) {
  /** Changes the recipe's row, unless it has been turned off or on since it was read. */
  const change = (known: Activation, changes: (now: Activation) => Partial<Activation> | undefined) =>
    store.write(async (tx) => {
      const now = await lockActivation(tx, known.name);
      const changed = now?.at === known.at ? changes(now) : undefined;
      if (now && changed) await saveActivation(tx, { ...now, ...changed });
      return changed !== undefined;
    });

  async function pollGitHub(on: Activation, { recipe, repos }: Setup, kind: GitHubEventKind): Promise<void> {
    const refused = toolbox.whyNot("github.read", on.owner);
    if (refused) throw new Fault("NOT_SET_UP", refused);
    const github = await toolbox.github();
    const { cursorSchema, firstCursor } = await import("../tools/github/events.ts");
    const faults: unknown[] = [];
    async function pollOne(repo: string): Promise<void> {
      const from = cursorSchema.safeParse(new Map(on.cursors).get(repo)).data ?? firstCursor(new Date(on.at));
      const { events, cursor } = await github.poll(repo, kind, from, stopping);
      for (const event of events) {
        if (event.from === "recipebot" || !matchesEvent(recipe.start, { on: kind, from: event.from })) continue;
        await startOnEvent(scheduler, on, `${repo.toLowerCase()}:${event.key}`, fromGitHub(event, repo));
      }
      // After the runs: a crash in between only has the same keys stored again.
      if (cursor !== from) await change(on, ({ cursors }) => ({ cursors: [...new Map(cursors).set(repo, cursor)] }));
    }
    // A project can have gained a repository since Turn on, and that is not within reach.
    const pinned = reposOf(recipe, team).filter((repo) =>
      repos.some((one) => one.toLowerCase() === repo.toLowerCase()),
    );
    // One repository that is gone must not silence the others.
    for (const repo of pinned)
      await pollOne(repo).catch((error) => (waitAskedBy(error) > 0 ? Promise.reject(error) : faults.push(error)));
    if (faults.length > 0) throw faults[0];
  }

  async function checkChannel({ owner }: Activation, { channels }: Setup): Promise<void> {
    const id = channels.find(({ roles }) => roles.includes("channel"))?.id;
    if (!directory || !id) return;
    const channel = await directory.channel(id);
    const obstacle = await obstacleIn(directory, id, channel, owner);
    if (obstacle) throw new Fault("OUT_OF_REACH", obstacleText(obstacle));
    if (!channel?.hasBot) throw new Fault("OUT_OF_REACH", `Recipebot was removed from <#${id}>. Invite it again.`);
  }

  async function poll(on: Activation): Promise<void> {
    const setup = await readSetup(store.db, on.setup);
    const { start } = setup.recipe;
    const kind = start.kind === "event" && isGitHubEvent(start.on) ? start.on : undefined;
    const pollAt = Date.now() + (kind ? GITHUB_MS : SLACK_MS);
    // Every replica finds it, and the one that moves its time on does the polling.
    if (!(await change(on, (now) => (now.pollAt === on.pollAt ? { pollAt } : undefined)))) return;
    try {
      await (kind ? pollGitHub(on, setup, kind) : checkChannel(on, setup));
      if (on.failingSince) await change(on, () => ({ failingSince: undefined }));
    } catch (err) {
      if (stopping.aborted || isOutage(err)) throw err;
      log.warn({ recipe: on.name, err }, "could not listen for events");
      const { name, owner: to, failingSince = Date.now() } = on;
      const until = Date.now() + waitAskedBy(err);
      if (!on.failingSince || until > pollAt)
        await change(on, () => ({ failingSince, ...(until > pollAt && { pollAt: until }) }));
      if (!(err instanceof Fault) && until - failingSince < TELL_AFTER_MS) return;
      const text =
        err instanceof Fault || err instanceof Unavailable
          ? err.message
          : "Ask whoever runs Recipebot to look at its log.";
      await store.write((tx) =>
        insertNotice(
          tx,
          { kind: "not-listening", to, name, text },
          `not-listening:${name}:${to}:${timestamp().slice(0, 10)}`,
        ),
      );
    }
  }

  return async function pollUntilStopped(): Promise<void> {
    const warn = (err: unknown) => stopping.aborted || log.warn({ err }, "poll failed");
    do {
      const due = await activationsToPoll(store.db, Date.now(), 2 * SLACK_MS).catch((err) => void warn(err));
      await inLanes(due ?? [], AT_ONCE, async (on) => stopping.aborted || poll(on).catch(warn));
    } while (await sleep(TICK_MS, true, { signal: stopping }).catch(() => false));
  };
}
