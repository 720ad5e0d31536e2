import type { Drafted, DraftInput } from "../../src/drafter/contract.ts";
import type { Recipe } from "../../src/recipe/schema.ts";

export interface Seen {
  result: Drafted;
  /** The draft that the request was made under. */
  before?: Recipe;
  /** All that people wrote in the thread, and the requester's id. */
  said: string;
}

export interface Expectation {
  name: string;
  holds(seen: Seen): boolean;
}

export interface EvalCase {
  id: string;
  text: string;
  /** The earlier case that this one follows in a thread. */
  base?: string;
  /** The default is that of the base, or else `REQUESTER`. */
  requester?: DraftInput["requester"];
  expect: Expectation[];
}

export const REQUESTER = { id: "U04REQ7M2KD", timezone: "Europe/Amsterdam" };
