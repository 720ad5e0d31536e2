import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { changesOnly, runs, sendsTo } from "../../dev/eval/expectations.ts";
import { replay } from "../../dev/eval/replay.ts";
import { ciDigest } from "../support/recipes.ts";
import { set, writes } from "./harness.ts";

describe("the eval", () => {
  const cases = [
    {
      id: "first",
      text: "CI digest for <@U012ABCDEF>",
      expect: [runs("* * MON", "09:00", "Europe/Berlin"), sendsTo("U012ABCDEF")],
    },
    {
      id: "later",
      base: "first",
      text: "at 8",
      expect: [runs("* * 1", "08:00", "Europe/Berlin"), changesOnly("start.cron")],
    },
  ];

  it("asks for replies in rounds, and scores them", async () => {
    const dir = mkdtempSync(join(tmpdir(), "replies-"));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    async function answer(expected, reply) {
      expect((await replay(cases, dir)).unanswered.map(({ file }) => file)).toEqual([expected]);
      writeFileSync(join(dir, expected), JSON.stringify(reply));
    }
    await answer("first.txt", writes({ ...ciDigest, project: "ghost" }));
    await answer("first.repair-1.txt", { edits: [{ op: "remove", path: "project" }] });
    await answer("later.txt", { edits: [set("start.cron", "0 8 * * *"), set("steps.send.to", "U099MADEUP")] });

    expect((await replay(cases, dir)).replayed).toMatchObject([
      { validAtOnce: false, unmet: [] },
      { validAtOnce: true, unmet: [expect.stringMatching(/^invents no/), ...cases[1].expect.map(({ name }) => name)] },
    ]);
  });
});
