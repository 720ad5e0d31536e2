import { expect, it } from "vitest";
import { cases } from "../../dev/eval/cases.ts";
import { REPLIES, replay } from "../../dev/eval/replay.ts";
import { report, score } from "../../dev/eval/report.ts";

it("meets the eval's targets with the model-written replies", async () => {
  const { replayed, unanswered } = await replay(cases, REPLIES);
  expect(unanswered.map(({ file }) => file)).toEqual([]);
  expect(score(replayed, cases.length).passed, report(replayed, cases.length)).toBe(true);
});
