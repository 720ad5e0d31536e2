import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { changesOnly, runs, sendsTo } from "../../dev/eval/expectations.ts";
import { olderPrompt, recordPrompt } from "../../dev/eval/prompt-record.ts";
import { replay } from "../../dev/eval/replay.ts";
import { obstaclesTo } from "../../dev/eval/turn-on.ts";
import { agent, notify, on, recipeOf } from "../export/support.ts";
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

  it("says when replies answer another prompt", () => {
    const dir = mkdtempSync(join(tmpdir(), "replies-"));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    writeFileSync(join(dir, "first.txt"), "{}");
    expect(olderPrompt(dir)).toContain("older prompt (unrecorded)");
    recordPrompt(dir);
    expect(olderPrompt(dir)).toBeUndefined();
    writeFileSync(join(dir, "_prompt.sha256"), "0123abc");
    expect(olderPrompt(dir)).toContain("older prompt (0123abc)");
  });

  const uses = (tool, more?) => recipeOf([agent("a", "Do it.", { tools: [tool] })], more);
  const asked = {
    start: { kind: "event", on: "slack.message", channel: "{{inputs.c}}" },
    inputs: [{ name: "c", description: "Where" }],
  };
  it.each([
    ["a missing tool", uses("jira.read", { missingTools: ["jira.read"] }), [], []],
    ["a channel to be typed", recipeOf([notify("Hi")], asked), [], []],
    ["a question about the repository", uses("files.read"), ["Which repository?"], []],
    ["no repository", uses("files.read"), [], [/which repository/]],
    ["no channel", recipeOf([notify("Hi")], on("slack.message")), [], [/which channel/]],
    ["edits to files", uses("files.write"), [], [/needs a checkout/]],
  ])("tells whether a draft with %s can be turned on", async (_, recipe, questions, why) => {
    expect(await obstaclesTo(recipe, { questions }, "U012ABCDEF")).toEqual(
      why.map((one) => expect.stringMatching(one)),
    );
  });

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
