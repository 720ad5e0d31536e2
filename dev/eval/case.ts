import type { DraftContext, Drafted, DraftInput } from "../../src/drafter/contract.ts";
import type { Recipe } from "../../src/recipe/schema.ts";
import { DEFAULT_TEAM, type Team } from "../../src/recipe/team.ts";

export interface Seen {
  result: Drafted;
  /** The draft that the request was made under. */
  before?: Recipe;
  /** All that people wrote in the thread, what they pointed at, and the ids of the requester and the channel. */
  said: string;
}

export interface Expectation {
  name: string;
  holds(seen: Seen): boolean;
}

/** `channel` holds for the rest of the thread. */
export interface EvalCase extends Pick<DraftContext, "channel" | "material"> {
  id: string;
  text: string;
  /** The earlier case that this one follows in a thread. */
  base?: string;
  /** The default is that of the base, or else `REQUESTER`. */
  requester?: DraftInput["requester"];
  expect: Expectation[];
}

export const REQUESTER = { id: "U04REQ7M2KD", timezone: "Europe/Amsterdam" };

export const TEAM: Team = { ...DEFAULT_TEAM, connections: { github: { users: "everyone" } } };

/** A Monday. Replies count days from it, so it cannot be the real date. */
export const NOW = new Date("2027-01-04T06:00:00Z");

type Turn = [text: string, ...expect: Expectation[]];

/** A first request and those that follow it, which are numbered from 1. */
export const thread = (id: string, ...turns: Turn[]): EvalCase[] => {
  const idOf = (index: number) => (index === 0 ? id : `${id}-${index}`);
  return turns.map(([text, ...expect], index) => ({
    id: idOf(index),
    text,
    expect,
    ...(index > 0 && { base: idOf(index - 1) }),
  }));
};
