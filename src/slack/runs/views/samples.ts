import type { View } from "@slack/types";
import type { Piece } from "../../../recipe/expand.ts";
import type { Recipe } from "../../../recipe/schema.ts";
import type { Team } from "../../../recipe/team.ts";
import type { Happening, Run } from "../../../store/run-records.ts";
import { timestamp } from "../../../store/tables.ts";
import type { Message } from "../../blocks/blocks.ts";
import { modal } from "../../blocks/modal.ts";
import { approvalMessages } from "./approval.ts";
import { runsScreen } from "./history.ts";
import { inMessages } from "./long.ts";
import { byline, messagePages, resultPieces } from "./message.ts";
import { endedNotice } from "./notices.ts";
import { stateMessages } from "./report.ts";
import { reachBlocks } from "./start-summary.ts";
/** The views of runs, filled with made-up data, for `recipebot doctor`. */
export async function sampleRunViews(
  team: Team,
  recipe: Recipe,
  markdown: string,
): Promise<[string, Message | View][]> {
  const [owner, at] = ["U012ABCDEF", timestamp()];
  const counters = { costUsd: 0.02, activeMs: 1, retries: 0, retryable: true };
  const ending = { why: "fault", code: "WRITE_IN_DOUBT", text: "A failure." } as const;
  const run: Run = {
    id: "sample",
    name: recipe.name,
    version: 1,
    kind: "test",
    owner,
    state: "failed",
    setup: "sample",
    ending,
    endedAt: at,
    at,
    ...counters,
  };
  const pieces: Piece[] = [
    { text: "*Hi* :wave: <!here> <@U012ABCDEF> <#C012ABCDEF>\n\n", origin: "recipe" },
    ...resultPieces(markdown),
  ];
  const happenings: Happening[] = [{ kind: "message", step: "a", title: "A step", to: [owner], pieces }];
  const request = { title: "A step", question: pieces, approvers: [owner], askedAt: 0, until: Date.now() };
  const setup = { recipe, called: [], inputs: {}, timezone: "UTC", channels: [], repos: [] };
  return [
    ["a run's message", inMessages("Sample", (await messagePages(pieces, { pings: true })).flat(), byline(run))[0]],
    ["test run", (await stateMessages(run, { happenings, sources: [] }, { mayShare: true }))[0]],
    ["a run's approval", (await approvalMessages(run, { runId: run.id, step: "a", approver: owner, request }))[0]],
    ["a run's failure", endedNotice(run, happenings, true)],
    ["runs", runsScreen({ do: "runs" }, owner, [run], [])],
    ["turn on", modal("Turn on", reachBlocks({ setup, named: [] }, team))],
  ];
}
