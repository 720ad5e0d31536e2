import type { Outcome, Request } from "../store/records.ts";
import { isMember } from "../store/threads.ts";
import { decide, publish } from "./publish.ts";
import { applyHandEdits, applyPattern, goBack, openSaved, redo, undo } from "./revise.ts";
import { type Bench, blocked } from "./workshop.ts";

/** Answers any request that needs no model. */
export async function answer(bench: Bench, request: Exclude<Request, { kind: "ask" }>): Promise<Outcome> {
  switch (request.kind) {
    case "pattern":
      return applyPattern(bench, request.patternId, request.parameters);
    case "edit":
      return applyHandEdits(bench, request.edits);
    case "open":
      return openSaved(bench, request.name);
    case "undo":
      return undo(bench, request.revision);
    case "restore":
      return goBack(bench, request.revision);
    case "redo":
      return redo(bench);
    case "discard":
      return discard(bench);
    case "download":
      return { kind: "download", revision: request.revision };
    case "decide":
      return decide(bench, request.turn, request.accept);
    case "save":
    case "change":
      return publish(bench, request);
  }
}

async function discard({ tx, thread, turn }: Bench): Promise<Outcome> {
  if (thread.status !== "open") return blocked(`This draft is already ${thread.status}.`);
  if (!(await isMember(tx, thread.id, turn.by.id))) {
    return blocked("Only someone who wrote or refined this draft can discard it. Ask one of them in the thread.");
  }
  thread.status = "discarded";
  thread.awaiting = undefined;
  return { kind: "discarded" };
}
