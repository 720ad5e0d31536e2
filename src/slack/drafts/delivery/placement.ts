import type { Progress } from "../../../drafter/contract.ts";
import type { ClaimedTurn } from "../../../drafts/claimed-turn.ts";
import type { Outcome, Thread } from "../../../store/records.ts";
import { askerOf } from "../../../store/records.ts";

export interface Placement {
  /** Whether the root message is drawn anew. */
  onCard: boolean;
  /** Where a message of its own goes, if there is one. */
  reply?: "thread" | "private";
}

/** The code of a turn that was not put to the model, since what it pointed at could not be read. */
export const NOT_READ = "NOT_READ";

export const isQuiet = ({ quiet, head }: Thread): boolean => quiet === true && head === 0;

/** The one rule for where a turn's progress or outcome shows. */
export function placementOf({ thread, turn }: ClaimedTurn, state: Progress | Outcome): Placement {
  const { request } = turn;
  // Typed replies and others' words go under the root.
  const ownsRoot =
    turn.number === 1 || request.kind !== "ask" || (!request.typed && askerOf(turn).id === thread.author);
  // Until there is a draft, the root shows the author's request and its answer.
  const rootAnswers = thread.head === 0 && ownsRoot;
  const onCard = thread.head > 0 || rootAnswers;
  if ("stage" in state) return { onCard };
  if (isQuiet(thread) || (state.kind === "failed" && state.code === NOT_READ))
    return { onCard: false, reply: "private" };
  if (request.kind === "decide") return { onCard, reply: state.kind === "too-late" ? "private" : "thread" };

  switch (state.kind) {
    case "revised":
      return { onCard, reply: state.revision === 1 && ownsRoot ? undefined : "thread" };
    case "unchanged":
    case "refused":
    case "failed":
      return { onCard, reply: !thread.channel ? "private" : rootAnswers ? undefined : "thread" };
    case "chatter":
      return { onCard, reply: rootAnswers ? undefined : "private" };
    case "blocked":
      return { onCard: false, reply: "private" };
    case "unconfirmed":
    case "changed":
      return { onCard, reply: "private" };
    case "refreshed":
      return { onCard };
    default:
      return { onCard, reply: "thread" };
  }
}
