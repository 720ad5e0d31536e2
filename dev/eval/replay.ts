import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { API_KEY, createFakeModel, type ModelRequest } from "../loopback/model.ts";
import type { EvalCase } from "./case.ts";
import { cases as ownCases } from "./cases.ts";
import { type Scored, scoreCases } from "./score.ts";

export const REPLIES = fileURLToPath(new URL("replies", import.meta.url));

export interface Replayed extends Scored {
  /** Each call as the loopback model saw it: `system`, `user`, `reply` and estimated `usage`. */
  calls: ModelRequest[];
}

/** A call that has no reply yet. `file` is the name that its reply must have. */
interface Unanswered {
  file: string;
  system: string;
  user: string;
}

export const replyFile = (id: string, call: number) => (call === 0 ? `${id}.txt` : `${id}.repair-${call}.txt`);

/** Plays stored replies through the real drafter. The cache is cold for the first call only. */
export async function replay(cases: EvalCase[], dir: string) {
  const model = createFakeModel();
  const calls = new Map<string, ModelRequest[]>();
  const unanswered: Unanswered[] = [];
  try {
    const scored = await scoreCases(
      cases,
      { apiKey: API_KEY, baseUrl: await model.listen() },
      async ({ id }, draft) => {
        const [first, waiting] = [model.requests.length, unanswered.length];
        model.respondWith((user) => {
          const file = replyFile(id, model.requests.length - first - 1);
          if (existsSync(join(dir, file))) return readFileSync(join(dir, file), "utf8").trim();
          unanswered.push({ file, system: model.requests[first]?.system ?? "", user });
          // A fault that is not retried ends the case.
          return { fault: "billing" };
        });
        const result = await draft();
        calls.set(id, model.requests.slice(first));
        return unanswered.length > waiting ? undefined : result;
      },
    );
    const replayed = scored.map((one): Replayed => ({ ...one, calls: calls.get(one.evalCase.id) ?? [] }));
    return { replayed, unanswered };
  } finally {
    await model.close();
  }
}

/** The eval's threads that made a recipe, from the model-written replies: each a draft, then what followed it. */
export async function replayThreads(): Promise<Replayed[][]> {
  const threads: Replayed[][] = [];
  for (const turn of (await replay(ownCases, REPLIES)).replayed) {
    const thread = threads.find((turns) => turns.at(-1)?.evalCase.id === turn.evalCase.base);
    if (thread) thread.push(turn);
    else if (turn.result.ok && turn.result.recipe) threads.push([turn]);
  }
  return threads;
}
