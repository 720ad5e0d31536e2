// One pass over a run: joins the interpreter to the model, the tools, the guard and, unless it is a test, to people.

import type { Scope } from "../recipe/expand.ts";
import { runFacts } from "../recipe/expand.ts";
import { readMemory } from "../store/journal.ts";
import type { Memory, Run, Setup } from "../store/run-records.ts";
import { lastDoneRun } from "../store/runs.ts";
import type { Db } from "../store/tables.ts";
import { timestamp } from "../store/tables.ts";
import { createAgent } from "./agent.ts";
import { awaitApproval } from "./approvals.ts";
import type { Effects } from "./effects.ts";
import { readReacted } from "./events.ts";
import { createGuard } from "./guard.ts";
import { Ended, faultEnding, Paused } from "./halts.ts";
import { awaitTurn } from "./hourly-limit.ts";
import { createInterpreter } from "./interpreter.ts";
import { RESULT } from "./journal.ts";
import { postName } from "./messenger.ts";
import { retryForAWhile } from "./outages.ts";
import type { Pass, PassResult, RunDependencies } from "./pass.ts";
import { referencesOf } from "./pin.ts";
import { timeLimit } from "./time-limit.ts";
import { usePlaybook } from "./use-playbook.ts";

const NO_MEMORY: Memory = { results: [], sources: [] };

/** What `{{run.previous}}` and `{{previous.ID}}` stand for. It is journalled, so that it stays the same all through a run. */
async function lookBack(db: Db, { run, setup, journal, signal }: Pass): Promise<{ previous?: string; memory: Memory }> {
  const paths = referencesOf(setup);
  const needsMemory = paths.some((path) => path.startsWith("previous."));
  if (!needsMemory && !paths.includes("run.previous")) return { memory: NO_MEMORY };
  return journal.once("", "start", () =>
    retryForAWhile(signal)(async () => ({
      previous: (await lastDoneRun(db, run.name))?.startedAt,
      memory: needsMemory ? await readMemory(db, run.name, run.owner) : NO_MEMORY,
    })),
  );
}

function factsOf(
  { event, owner, startedAt = timestamp() }: Run,
  { timezone }: Setup,
  previous?: string,
): Scope["facts"] {
  const facts = runFacts({
    startedAt: new Date(startedAt),
    timezone,
    user: owner,
    previous: previous ? new Date(previous) : undefined,
  });
  return {
    ...facts,
    "event.text": event?.text,
    "event.user": event?.user,
    "event.url": event?.url,
    "event.thread": event?.url,
  };
}

async function runSteps(dependencies: RunDependencies, pass: Pass): Promise<Partial<PassResult>> {
  const { run, setup, journal, people, onStep } = pass;
  const { store, team, toolbox } = dependencies;
  const { recipe } = setup;
  const { signal, clear } = timeLimit(pass.signal, recipe.name, recipe.budget?.minutes, run.activeMs);
  const guard = createGuard(dependencies, run, setup, journal);
  const agent = createAgent({ ...dependencies, run, setup, journal, guard, onStep });
  const before = await lookBack(store.db, pass);

  const effects: Effects = {
    ...agent,
    expect: guard.expect,
    async send(visit, to, message, onSent) {
      const retry = retryForAWhile(visit.signal);
      guard.expect(to);
      await journal.once(visit.path, RESULT, async () => {
        const addresses = await retry(() => guard.addressesOf(to));
        if (!people) return true;
        for (const [at, address] of addresses.entries()) {
          const name = postName(run, visit.path, address);
          await retry(() => people.messenger.send(people.claimed, name, address, message, visit.signal));
          onSent(at + 1);
        }
        return true;
      });
    },
    async approve(visit, approvers, question, hours) {
      const retry = retryForAWhile(visit.signal);
      const findApprovers = () => guard.approversOf(approvers);
      if (people) return awaitApproval({ ...people, journal, retry }, visit, { question, hours }, findApprovers);
      await retry(findApprovers);
      return { why: "approved" };
    },
    listFiles: (visit, glob) =>
      journal.once(visit.path, RESULT, () =>
        retryForAWhile(visit.signal)(async () => {
          const lists = visit.repos.map(async (name) => {
            await guard.allow({ kind: "repository", name }, "read", false);
            return (await (await toolbox.github()).listFiles(name, glob, visit.signal)).map((path) =>
              visit.repos.length > 1 ? `${name}: ${path}` : path,
            );
          });
          return (await Promise.all(lists)).flat();
        }),
      ),
  };

  const facts = factsOf(run, setup, before.previous);
  const interpreter = createInterpreter({ setup, team, facts, memory: before.memory.results, signal }, effects);
  // A pass that is refused access has walked no step, so the report of the last one stands.
  let hasAccess = false;
  const result = (more: Partial<PassResult> = {}): Partial<PassResult> => ({
    report: hasAccess ? { happenings: interpreter.happenings(), sources: guard.sources() } : undefined,
    memory: { results: interpreter.memory(), sources: guard.sources() },
    ...more,
  });
  try {
    await retryForAWhile(signal)(guard.checkAccess);
    for (const source of before.memory.sources) await guard.noteSource(source);
    const { event } = run;
    const target = event?.channel
      ? ({ kind: "channel", name: event.channel } as const)
      : event?.repo && ({ kind: "repository", name: event.repo } as const);
    if (target) await retryForAWhile(signal)(() => guard.allow(target, "read", false));
    hasAccess = true;
    const where = recipe.start.kind === "event" && recipe.start.where;
    if (where && !(await interpreter.matches(where))) return result({ ending: { why: "no-match" } });
    const wait =
      run.kind === "event" &&
      (await retryForAWhile(signal)(() => awaitTurn(store, run, journal, team.runs.perRecipeHour)));
    if (wait) return result(wait);
    await interpreter.walk();
    return result();
  } catch (error) {
    if (error instanceof Paused) return result({ pausedUntil: error.until });
    if (error instanceof Ended) return result({ ending: error.ending });
    return result({ ending: faultEnding(error) });
  } finally {
    clear();
  }
}

export async function execute(dependencies: RunDependencies, pass: Pass): Promise<Partial<PassResult>> {
  const { run, journal, signal } = pass;
  if (run.use) return usePlaybook(dependencies, pass, run.use);
  const unread = run.event?.unread;
  if (!unread) return runSteps(dependencies, pass);
  try {
    const event = await journal.once("", "event", () =>
      retryForAWhile(signal)(() => readReacted(dependencies.toolbox, unread, signal)),
    );
    return event ? await runSteps(dependencies, { ...pass, run: { ...run, event } }) : { ending: { why: "no-match" } };
  } catch (error) {
    return { ending: faultEnding(error) };
  }
}
