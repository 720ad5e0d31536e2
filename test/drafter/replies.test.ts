import { expect, it } from "vitest";
import { cases } from "../../dev/eval/cases.ts";
import { olderPrompt } from "../../dev/eval/prompt-record.ts";
import { REPLIES, replay } from "../../dev/eval/replay.ts";
import { report, score } from "../../dev/eval/report.ts";

const older = olderPrompt(REPLIES);

it.skipIf(older)("meets the eval's targets with the model-written replies", { timeout: 60_000 }, async () => {
  const { replayed, unanswered } = await replay(cases, REPLIES);
  expect(unanswered.map(({ file }) => file)).toEqual([]);
  expect(score(replayed, cases.length).passed, report(replayed, cases.length)).toBe(true);
});

it.runIf(older)("still makes good drafts of the replies to an older prompt", { timeout: 60_000 }, async () => {
  const { replayed } = await replay(cases, REPLIES);
  const { validAtOnce, met } = score(replayed, replayed.length);
  expect([validAtOnce.passed, met.passed], report(replayed, replayed.length)).toEqual([true, true]);
});
