// Dollars from the bytes of the real drafter's requests and the eval's model-written replies.

import { costOf, DEFAULT_MODEL, priceOf, withHourCache } from "../../../src/model/prices.ts";
import { olderPrompt } from "../../eval/prompt-record.ts";
import { REPLIES, type Replayed, replayThreads } from "../../eval/replay.ts";
import { cacheLifeOf } from "../../loopback/model-request.ts";
import { BYTES_PER_TOKEN, estimateTokens } from "../../loopback/model-usage.ts";
import { sum } from "../measure.ts";
import { atMost, compared, limited, number, type Pair, type Row } from "../report.ts";

const price = priceOf(DEFAULT_MODEL);
const dollars = (usd: number) => `$${usd.toFixed(4)}`;
const mean = (values: number[]) => sum(values) / values.length;

/** All of a turn's calls. A repair follows within seconds, so it always finds the cache warm. */
function billed({ calls }: Replayed, warm: boolean): number {
  const costs = calls.map(({ usage }, index) => {
    const prefix = usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
    const cacheRead = warm || index > 0 ? prefix : 0;
    const tokens = {
      input: usage.input_tokens,
      output: usage.output_tokens,
      cacheRead,
      cacheWrite: prefix - cacheRead,
    };
    return costOf(tokens, withHourCache(price));
  });
  return sum(costs);
}

/** The shortest reply that holds the whole recipe: minified, and with notes only on the first draft. */
function rewritten({ input, result }: Replayed): number {
  if (!result.ok) throw new Error(`A replayed turn failed: ${result.error.message}`);
  const { recipe, reasoning: explanation, assumptions, questions } = result;
  const notes = Object.entries(input.existingDraft ? {} : { assumptions, questions }).filter(([, all]) => all.length);
  return estimateTokens(JSON.stringify({ source: "synthesized", recipe, explanation, ...Object.fromEntries(notes) }));
}

/** One uncached call with the same prompt. The baseline is spared our repairs. */
function baseline(turn: Replayed): number {
  const input = sum(turn.calls.slice(0, 1).map(({ system, user }) => estimateTokens(system + user)));
  return costOf({ input, output: rewritten(turn), cacheRead: 0, cacheWrite: 0 }, price);
}

/** Questions and chatter are cheap for any drafter, so they are left out. */
const changes = ({ input, result }: Replayed) =>
  result.ok && result.recipe && JSON.stringify(result.recipe) !== JSON.stringify(input.existingDraft);

export async function cost(): Promise<Row[]> {
  const threads = (await replayThreads()).map((turns) => turns.filter(changes));
  const sessions = threads.filter((turns) => turns.length >= 4).map((turns) => turns.slice(0, 4));
  if (sessions.length === 0) throw new Error("dev/eval/replies holds no draft with three edits.");

  const perSession = (price: (turn: Replayed, index: number) => number) =>
    mean(sessions.map((turns) => sum(turns.map(price))));
  const session = (cache: string, isWarm: (index: number) => boolean, target?: ReturnType<typeof atMost>) => {
    const pair: Pair = [perSession((turn, index) => billed(turn, isWarm(index))), perSession(baseline)];
    const what = `A draft and three edits, ${cache} (mean of ${sessions.length})`;
    return compared(what, "uncached, rewritten each turn", pair, dollars, target);
  };
  const outlastsPause = threads
    .flat()
    .flatMap(({ calls }) => calls)
    .every(({ body }) => body.system.some((block) => cacheLifeOf(block) === "1h"));
  const older = olderPrompt(REPLIES);
  const firsts = threads.flatMap((turns) => turns.slice(0, 1)).map((turn) => billed(turn, false));
  const quoted = "$0.05–0.15 (quoted for a similar drafter)";
  const edits = threads.flatMap((turns) => turns.slice(1));
  const written = edits.map(({ calls }) => sum(calls.map(({ usage }) => usage.output_tokens)));
  const output: Pair = [mean(written), mean(edits.map(rewritten))];
  return [
    {
      what: "Cost rule",
      figure: `${DEFAULT_MODEL}, model-written replies, ${BYTES_PER_TOKEN} bytes a token, thinking not counted`,
    },
    ...(older ? [{ what: "Replies", figure: older }] : []),
    session("warm cache", () => true, atMost(1 / 3, "1/3")),
    session("from cold", (index) => index > 0, atMost(1 / 2, "1/2")),
    session("from cold, with ten-minute pauses", (index) => index > 0 && outlastsPause, atMost(0.55, "0.55")),
    session("cache expired before each", () => false),
    limited(`First draft, cold cache (mean of ${firsts.length})`, mean(firsts), dollars, 0.025, quoted),
    limited("First draft, cold cache (dearest)", Math.max(...firsts), dollars, 0.025, quoted),
    compared(`Output tokens of an edit (mean of ${edits.length})`, "rewriting", output, number, atMost(1 / 8, "1/8")),
  ];
}
